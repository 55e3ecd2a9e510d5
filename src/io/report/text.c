/* Plain text. libsmartcols aligns the tables that are not streamed. */
#include "io/report/format.h"

#include "core/memory.h"

#include <libsmartcols.h>
#include <stdlib.h>

enum { STREAMED_WIDTH = 7 };

struct grid {
    struct libscols_table *table;
    struct libscols_line *line;
};

static void put_line(struct report *report, enum line_kind kind, const char *text)
{
    (void)kind;
    buffer_format(&report->out, "%s\n", text);
}

static void begin_table(struct report *report)
{
    struct grid *grid = report->state = mem_alloc(1, sizeof *grid);
    struct libscols_table *table = grid->table = scols_new_table();

    if (!table)
        abort();
    /* The same text on a terminal as in a file. */
    scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(table, report->style & TABLE_TIGHT ? " " : "  ");
    scols_table_enable_noheadings(table, 1);
}

static void put_streamed(struct buffer *out, const struct report_cell *cell, const char *text)
{
    size_t least = cell->width ? cell->width : STREAMED_WIDTH, heading = strlen(cell->name);

    if (cell->type == CELL_TEXT) {
        /* A number has left a space after itself, and a text has not. */
        bool follows_text = out->length > 0 && out->data[out->length - 1] != ' ';
        buffer_text(out, !follows_text ? " " : *text ? "  " : "");
        buffer_text(out, text);
        return;
    }
    size_t length = 0;
    for (const char *c = text; *c; c++)
        length += (*c & 0xc0) != 0x80;
    for (; length < least || length < heading; length++)
        buffer_char(out, ' ');
    buffer_text(out, text);
    buffer_char(out, ' ');
}

static void put_cell(struct report *report, const struct report_cell *cell)
{
    struct grid *grid = report->state;
    struct libscols_table *table = grid->table;

    if (report->style & TABLE_STREAMED) {
        if (report->rows == 0)
            put_streamed(&report->heading, cell, cell->name);
        put_streamed(&report->out, cell, cell->text);
        return;
    }
    if (report->rows == 0)
        scols_table_new_column(table, cell->name, 0, cell->type == CELL_TEXT ? 0 : SCOLS_FL_RIGHT);
    if (report->rows == 0 && *cell->name)
        scols_table_enable_noheadings(table, 0);
    if (report->cells == 0)
        grid->line = scols_table_new_line(table, NULL);
    if (scols_line_set_data(grid->line, report->cells, cell->text) != 0)
        abort();
}

static void end_row(struct report *report)
{
    if (!(report->style & TABLE_STREAMED))
        return;
    if (report->rows == 0)
        buffer_char(&report->heading, '\n');
    buffer_char(&report->out, '\n');
}

static void end_table(struct report *report)
{
    struct grid *grid = report->state;
    char *text = NULL;

    if (report->rows > 0 && (report->style & TABLE_SPACED))
        buffer_char(&report->out, '\n');
    scols_print_table_to_string(grid->table, &text);
    for (const char *line = text; line && *line;) {
        size_t length = strcspn(line, "\n"), kept = length;
        while (kept > 0 && line[kept - 1] == ' ')
            kept--;
        buffer_format(&report->out, "%s%.*s\n",
                      kept && (report->style & TABLE_INDENTED) ? "  " : "", (int)kept, line);
        line += length + (line[length] != '\0');
    }
    free(text);
    scols_unref_table(grid->table);
    free(grid);
}

const struct format format_text = {
    .names = {"text"},
    .for_people = true,
    .line = put_line,
    .begin_table = begin_table,
    .cell = put_cell,
    .end_row = end_row,
    .end_table = end_table,
};
