/* RFC 4180, with LF line ends. */
#include "io/report/format.h"

#include <csv.h>
#include <math.h>

static bool is_plain(char c)
{
    return (c >= '-' && c <= ':') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z') || c == '_' ||
           c == ' ' || c == '#' || c == '(' || c == ')';
}

void csv_text(struct buffer *out, const char *text)
{
    const char *start = text;
    struct buffer inert = {0};
    size_t length = 0;

    while (*start == ' ')
        start++;
    bool is_formula = *start == '=' || *start == '+' || *start == '-' || *start == '@';
    while (is_plain(text[length]))
        length++;
    if (!text[length] && !is_formula && start == text && (length == 0 || text[length - 1] != ' ')) {
        buffer_bytes(out, text, length);
        return;
    }
    buffer_text(&inert, is_formula ? "'" : "");
    buffer_text(&inert, text);
    size_t room = 2 * inert.length + 2;
    out->length += csv_write(buffer_reserve(out, room), room, buffer_string(&inert), inert.length);
    buffer_free(&inert);
}

static void put_cell(struct report *report, const struct report_cell *cell)
{
    if (report->rows == 0) {
        buffer_text(&report->heading, report->cells ? "," : "");
        csv_text(&report->heading, cell->name);
    }
    if (report->cells > 0)
        buffer_char(&report->out, ',');
    if (cell->type == CELL_TEXT)
        csv_text(&report->out, cell->text ? cell->text : "");
    else if (cell->type == CELL_SECONDS)
        buffer_fixed(&report->out, cell->number, 9);
    else if (isfinite(cell->number))
        buffer_number(&report->out, cell->number);
}

static void end_row(struct report *report)
{
    if (report->rows == 0)
        buffer_char(&report->heading, '\n');
    buffer_char(&report->out, '\n');
}

const struct format format_csv = {.names = {"csv"}, .cell = put_cell, .end_row = end_row};
