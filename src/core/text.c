#include "core/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void text_copy(char *to, size_t size, const char *from)
{
    size_t length = strnlen(from, size - 1);

    memmove(to, from, length);
    to[length] = '\0';
}

/* The length of the well-formed character at `text`, or 0. Independent of the locale. */
static size_t decode(const unsigned char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;

    *code = length < 2 ? *text : *text & (0xffU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void text_clean(char *text)
{
    char *to = text;

    while (*text) {
        uint32_t code;
        size_t length = decode((const unsigned char *)text, &code);
        if (length == 0 || is_control(code)) {
            text += length ? length : 1;
            *to++ = '?';
        } else {
            while (length-- > 0)
                *to++ = *text++;
        }
    }
    *to = '\0';
}

char *text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

bool text_to_count(const char *text, uint64_t least, uint64_t most, uint64_t *count)
{
    char *end;

    if (!isdigit((unsigned char)*text))
        return false;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return errno == 0 && *end == '\0' && *count >= least && *count <= most;
}

bool text_to_duration(const char *text, uint64_t bare_ns, uint64_t *ns)
{
    const struct {
        const char *suffix;
        double ns;
    } units[] = {{"", (double)bare_ns}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
    char *end;
    double number = strtod(text, &end);

    if (end == text || !(number >= 0))
        return false;
    end += strspn(end, " ");
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strcasecmp(end, units[i].suffix) == 0 && number * units[i].ns < 1e18) {
            *ns = (uint64_t)(number * units[i].ns + 0.5);
            return true;
        }
    }
    return false;
}

enum { COMPARED_MAX = 64 };

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Swapping two neighbours counts as one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows[3][COMPARED_MAX + 1], *row = rows[0];
    size_t length = strnlen(b, COMPARED_MAX);

    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 1; a[i - 1] && i <= COMPARED_MAX; i++) {
        const size_t *above = row, *two_above = rows[(i + 1) % 3];
        row = rows[i % 3];
        row[0] = i;
        for (size_t j = 1; j <= length; j++) {
            row[j] = least_of(above[j - 1] + !same_letter(a[i - 1], b[j - 1]),
                              least_of(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = least_of(row[j], two_above[j - 2] + 1);
        }
    }
    return row[length];
}

void nearest_offer(struct nearest *nearest, const char *name)
{
    size_t distance = edit_distance(nearest->wanted, name);
    size_t length = strlen(nearest->wanted);
    bool contained = length >= 3 && strcasestr(name, nearest->wanted);
    size_t at = 0;

    if (!contained && (distance > 1 + length / 4 || distance >= length))
        return;
    for (; at < nearest->count && nearest->best[at].distance <= distance; at++)
        if (strcasecmp(nearest->best[at].name, name) == 0)
            return;
    if (at == NEAREST_MAX)
        return;
    nearest->count = least_of(nearest->count + 1, NEAREST_MAX);
    for (size_t i = nearest->count - 1; i > at; i--)
        nearest->best[i] = nearest->best[i - 1];
    text_copy(nearest->best[at].name, sizeof nearest->best[at].name, name);
    nearest->best[at].distance = distance;
}

const char *nearest_hint(struct nearest *nearest)
{
    size_t used = 0;

    nearest->hint[0] = '\0';
    for (size_t i = 0; i < nearest->count; i++)
        used += (size_t)snprintf(nearest->hint + used, sizeof nearest->hint - used, "%s%s%s",
                                 i == 0 ? " (did you mean " : ", ", nearest->best[i].name,
                                 i + 1 == nearest->count ? "?)" : "");
    return nearest->hint;
}
