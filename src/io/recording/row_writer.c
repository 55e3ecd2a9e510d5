#include "io/recording/row_writer.h"

#include "core/text.h"
#include "io/report/format.h"

#include <stdlib.h>
#include <strings.h>

/* Whether a spreadsheet would make a number, a date, a time or a truth value of it. */
static bool looks_like_value(const char *text)
{
    char *end;

    (void)strtod(text, &end);
    return !*end || !text[strspn(text, "0123456789-/:.,% ")] || strcasecmp(text, "true") == 0 ||
           strcasecmp(text, "false") == 0;
}

void put_text(struct buffer *out, const char *raw)
{
    char guarded[RECORDING_TEXT_MAX + 2], *text = guarded + 1;

    text_copy(text, RECORDING_TEXT_MAX, raw);
    text_clean(text);
    size_t length = strlen(text);
    if (length > 0 &&
        (strchr("=+-@' ", *text) || text[length - 1] == ' ' || looks_like_value(text))) {
        text[length] = guarded[0] = '\'';
        text[length + 1] = '\0';
        text = guarded;
    }
    csv_text(out, text);
}

void put_number(struct buffer *out, bool known, uint64_t number)
{
    buffer_char(out, ',');
    if (known)
        buffer_integer(out, number);
}

void put_start(struct buffer *out, const char *record, uint64_t time_ns, uint64_t id)
{
    buffer_text(out, record);
    put_number(out, true, time_ns);
    put_number(out, id > 0, id);
    buffer_char(out, ',');
}
