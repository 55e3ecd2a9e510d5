#include "core/text.h"
#include "io/recording/reader_rows.h"

#include <string.h>
#include <strings.h>

bool cell_number(const struct reader *reader, enum field field, uint64_t most, uint64_t *number,
                 struct error *error)
{
    const char *text = reader->csv.cells[field], *rest = text;
    bool overflow = false;

    for (*number = 0; *rest >= '0' && *rest <= '9'; rest++)
        overflow |= __builtin_mul_overflow(*number, 10, number) ||
                    __builtin_add_overflow(*number, *rest - '0', number);
    /* A program that holds a column as floating point writes 12.0; 12.000 may be thousands. */
    if (rest > text && (*rest == '.' || *rest == ',') && strspn(rest + 1, "0") - 1 < 2)
        rest += 1 + strspn(rest + 1, "0");
    if (!*rest && !overflow && *number <= most)
        return true;
    if (!*rest)
        return error_set(error, ERROR_USAGE, "%s is %.40s, over the limit of %llu",
                         recording_fields[field], text, (unsigned long long)most);
    bool rounded = rest > text && strpbrk(rest, "eE") && !rest[strspn(rest, "0123456789.,eE+")];
    return error_set(error, ERROR_USAGE, "%s is '%.40s', %s", recording_fields[field], text,
                     rounded ? "which has lost digits, as in a spreadsheet that rounds long numbers"
                             : "not a whole number in plain digits");
}

char *cell_text(const struct reader *reader, enum field field)
{
    char *text = reader->csv.cells[field];
    size_t length = strlen(text);

    if (length >= 2 && *text == '\'' && text[length - 1] == '\'') {
        text[length - 1] = '\0';
        text++;
    }
    text_clean(text);
    return text;
}

static bool unknown(const char *word, const char *what, struct error *error)
{
    return error_set(error, ERROR_USAGE, "'%.40s' is no %s that this version of pptop knows", word,
                     what);
}

int cell_choose(const char *word, const char *const *names, const char *what, struct error *error)
{
    for (int i = 0; names[i]; i++)
        if (strcasecmp(word, names[i]) == 0)
            return i;
    unknown(word, what, error);
    return -1;
}

bool cell_state(const char *word, enum value_state *state, struct error *error)
{
    for (enum value_state candidate = 0; candidate < VALUE_STATES; candidate++) {
        if (strcasecmp(word, value_state_name(candidate)) == 0) {
            *state = candidate;
            return true;
        }
    }
    return unknown(word, "state", error);
}

int reader_find_event(const struct reader *reader, const char *label, struct error *error)
{
    int event = schema_find_label(reader->schema, label);

    if (event >= 0 && (size_t)event < reader->at.event_count)
        return event;
    error_set(error, ERROR_USAGE, "no earlier row defines the event '%.80s'", label);
    return -1;
}
