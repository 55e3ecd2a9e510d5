#include "cli/option_values.h"

#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool option_flag(void *field, const char *value, struct error *error)
{
    (void)value, (void)error;
    *(bool *)field = true;
    return true;
}

bool option_string(void *field, const char *value, struct error *error)
{
    *(const char **)field = value;
    return *value ||
           error_set(error, ERROR_USAGE,
                     "the value is empty; if a variable was to give it, check that it is set");
}

bool option_append(void *field, const char *value, struct error *error)
{
    struct option_list *list = field;

    if (list->count == OPTION_LIST_MAX)
        return error_set(error, ERROR_USAGE, "it is given more than %d times; give fewer",
                         OPTION_LIST_MAX);
    list->items[list->count++] = value;
    return true;
}

bool option_count(void *field, const char *value, struct error *error)
{
    return text_to_count(value, 1, UINT64_MAX, field) ||
           error_set(error, ERROR_USAGE, "'%s' is not valid; give a whole number from 1 up", value);
}

bool option_ids(void *field, const char *value, struct error *error)
{
    struct option_ids *ids = field;
    size_t before = ids->count;
    uint64_t id = 0;
    bool ok = true;

    if (!value[strspn(value, " \t\r\n")])
        return error_set(error, ERROR_USAGE,
                         "the list of ids is empty; if pidof or pgrep was to give it, that found "
                         "no process, so check the name");
    char *words = mem_string(value), *rest = words;
    for (const char *word; ok && (word = strsep(&rest, ", \t\r\n"));) {
        ok = !*word || (text_to_count(word, 1, INT_MAX, &id) && ids->count < COUNT_OF(ids->items));
        if (ok && *word)
            ids->items[ids->count++] = (int)id;
    }
    free(words);
    return (ok && ids->count > before) ||
           error_set(error, ERROR_USAGE,
                     "'%.200s' is not a list of up to %zu ids, such as 123,456; find them with "
                     "pgrep, or use --name NAME",
                     value, COUNT_OF(ids->items));
}

bool option_duration(void *field, const char *value, struct error *error)
{
    uint64_t *ns = field;

    if (!text_to_duration(value, NS_PER_MS, ns))
        return error_set(error, ERROR_USAGE, "'%s' is not a time; write 250, 250ms, 0.5s or 2s",
                         value);
    return *ns >= 10 * NS_PER_MS || error_set(error, ERROR_USAGE,
                                              "'%s' is under the minimum of 10 ms; a bare number "
                                              "is milliseconds, so write 5s for 5 seconds",
                                              value);
}

bool option_size(const char *text, size_t length, double *size, struct error *error)
{
    static const char prefixes[] = "kmgt";
    char *end;
    double number = strtod(text, &end);
    const char *prefix = *end ? strchr(prefixes, tolower((unsigned char)*end)) : NULL;

    if (prefix) {
        bool binary = end[1] == 'i';
        number *= pow(binary ? 1024 : 1000, (double)(prefix - prefixes + 1));
        end += 1 + binary;
    }
    *size = round(number);
    return (end == text + length && *size >= 1 && *size <= 0x1p53 &&
            fabs(number - *size) <= 1e-12 * *size) ||
           error_set(error, ERROR_USAGE,
                     "'%.*s' is not a whole number from 1 up, such as 4096, 10k or 64Mi",
                     (int)length, text);
}

int option_choose(const char *value, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (strcasecmp(value, names[i]) == 0)
            return i;
    return -1;
}

void option_list_add_all(struct option_list *list, const char *const *names)
{
    while (*names)
        list->items[list->count++] = *names++;
}

const char *option_list_join(const struct option_list *list, struct buffer *text)
{
    for (size_t i = 0; i < list->count; i++)
        buffer_format(text, "%s%s",
                      i == 0                ? ""
                      : i + 1 < list->count ? ", "
                                            : " or ",
                      list->items[i]);
    return buffer_string(text);
}
