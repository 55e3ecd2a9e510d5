/* JSON Lines, or one document. Rows are written one by one: a tree of them could take gigabytes. */
#include "io/report/format.h"

#include <jansson.h>
#include <math.h>

static int append(const char *bytes, size_t size, void *out)
{
    buffer_bytes(out, bytes, size);
    return 0;
}

/* Releases `json`; NULL is written as null. */
static void dump(struct buffer *out, json_t *json)
{
    json_dump_callback(json ? json : json_null(), append, out,
                       JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(json);
}

/* Most strings need no escaping, and the library's would be most of an export's cost. */
void json_text(struct buffer *out, const char *text)
{
    size_t length = 0;

    while (text[length] >= ' ' && text[length] <= '~' && text[length] != '"' &&
           text[length] != '\\')
        length++;
    if (text[length]) {
        dump(out, json_string(text));
        return;
    }
    buffer_char(out, '"');
    buffer_bytes(out, text, length);
    buffer_char(out, '"');
}

static void put_value(struct report *report, const struct report_cell *cell)
{
    static const char *const words[] = {"{", "}", "[", "]", "true"};
    bool is_whole = cell->number == floor(cell->number) && fabs(cell->number) < 0x1p63;
    bool empty_is_null = report->notices && report->in_row;

    if (cell->type >= CELL_OBJECT)
        buffer_text(&report->out, words[cell->type - CELL_OBJECT]);
    else if (cell->type == CELL_TEXT && cell->text && (*cell->text || !empty_is_null))
        json_text(&report->out, cell->text);
    else if (cell->type == CELL_TEXT || !isfinite(cell->number))
        buffer_text(&report->out, "null");
    else if (cell->type == CELL_NUMBER && (is_whole || report->notices))
        buffer_number(&report->out, cell->number);
    else
        dump(&report->out, json_real(cell->number));
}

static void put_cell(struct report *report, const struct report_cell *cell)
{
    struct buffer *out = &report->out;
    bool is_end = cell->type == CELL_OBJECT_END || cell->type == CELL_LIST_END;

    if (!report->in_row && !report->notices)
        return;
    if (report->cells == 0)
        buffer_text(out, !report->notices || !report->in_row ? "{" : report->rows ? ",\n{" : "\n{");
    else if (!is_end && out->data[out->length - 1] != '{' && out->data[out->length - 1] != '[')
        buffer_text(out, report->notices ? ", " : ",");
    if (cell->name) {
        json_text(out, cell->name);
        buffer_text(out, report->notices ? ": " : ":");
    }
    put_value(report, cell);
}

static void begin_table(struct report *report)
{
    report_nest(report, CELL_LIST, "notices");
    for (size_t i = 0; report->notices && i < report->notices->count; i++)
        report_text(report, NULL, report->notices->items[i]);
    report_nest(report, CELL_LIST_END, NULL);
    report_nest(report, CELL_LIST, "rows");
}

static void end_row(struct report *report)
{
    buffer_text(&report->out, report->notices ? "}" : "}\n");
}

static void end_table(struct report *report)
{
    buffer_text(&report->out, report->notices ? "\n]}\n" : "");
}

const struct format format_json = {
    .names = {"json", "jsonl", "ndjson"},
    .nested = true,
    .begin_table = begin_table,
    .cell = put_cell,
    .end_row = end_row,
    .end_table = end_table,
};
