#include "io/grid.h"

#include "core/memory.h"

#include <libsmartcols.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct grid {
    struct libscols_table *table;
    struct libscols_line *line;
    size_t next_cell;
};

struct grid *grid_create(void)
{
    struct grid *grid = mem_alloc(1, sizeof *grid);

    grid->table = scols_new_table();
    if (!grid->table)
        abort();
    /* The same text on a terminal as in a file. */
    scols_table_set_termforce(grid->table, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(grid->table, "  ");
    scols_table_enable_noheadings(grid->table, 1);
    return grid;
}

void grid_tighten(struct grid *grid)
{
    scols_table_set_column_separator(grid->table, " ");
}

void grid_column(struct grid *grid, const char *heading, bool right_aligned)
{
    if (*heading)
        scols_table_enable_noheadings(grid->table, 0);
    scols_table_new_column(grid->table, heading, 0, right_aligned ? SCOLS_FL_RIGHT : 0);
}

struct grid *grid_create_with(const char *layout)
{
    struct grid *grid = grid_create();
    char *copy = mem_string(layout), *rest = copy;

    for (const char *column; (column = strsep(&rest, "|"));)
        grid_column(grid, column + 1, *column == '>');
    free(copy);
    return grid;
}

void grid_row(struct grid *grid)
{
    grid->line = scols_table_new_line(grid->table, NULL);
    grid->next_cell = 0;
}

void grid_cell(struct grid *grid, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0 || scols_line_refer_data(grid->line, grid->next_cell++, text) != 0)
        abort();
}

void grid_finish(struct grid *grid, struct buffer *out)
{
    char *text = NULL;

    scols_print_table_to_string(grid->table, &text);
    for (const char *line = text; line && *line;) {
        size_t length = strcspn(line, "\n"), kept = length;
        while (kept > 0 && line[kept - 1] == ' ')
            kept--;
        buffer_bytes(out, line, kept);
        buffer_char(out, '\n');
        line += length + (line[length] != '\0');
    }
    free(text);
    scols_unref_table(grid->table);
    free(grid);
}
