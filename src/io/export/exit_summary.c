#include "io/export/exit_summary.h"

#include "core/memory.h"
#include "core/rows/present.h"
#include "io/grid.h"

enum { THREADS_SHOWN = 10 };

static const char *const shown_events[] = {"user-time",          "system-time",
                                           "voluntary-switches", "involuntary-switches",
                                           "minor-faults",       "major-faults"};

bool exit_summary_want(struct schema *schema, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(shown_events); i++)
        if (!schema_want_unseen(schema, shown_events[i], error))
            return false;
    return true;
}

static void add_row(struct grid *grid, const struct schema *schema, const struct row *row)
{
    const struct value *cpu = &row->values[EVENT_TASK_CLOCK];
    struct buffer name = {0};
    char text[CELL_MAX];

    grid_row(grid);
    grid_cell(grid, "%.0d", row->tid);
    present_name(&name, row);
    grid_cell(grid, "%s%s", buffer_string(&name), row->flags & TASK_PARTIAL ? " (partial)" : "");
    buffer_free(&name);
    present_duration(row->seconds * 1e9, text);
    grid_cell(grid, "%s", text);
    if (value_known(cpu))
        grid_cell(grid, "%s%.1f", cpu->state == VALUE_PARTIAL ? ">" : "",
                  cpu->amount / (row->seconds * 1e7));
    else
        grid_cell(grid, "?");
    for (size_t i = 0; i < COUNT_OF(shown_events); i++) {
        const struct column column = {.event = schema_find(schema, shown_events[i], 0)};
        present_cell(&row->values[column.event], &column, schema, RATE_NONE, text);
        grid_cell(grid, "%s", text);
    }
}

void exit_summary_write(struct buffer *out, const struct model *model, const struct interval *last)
{
    struct grid *grid = grid_create();
    struct table table = {0};
    size_t threads = model->live + model->exited, shown = 0;

    table_build(&table, model, last, (struct table_options){.cumulative = true});
    table_sort_by_cpu(&table);
    buffer_format(out, "pptop: %zu thread%s in all, %zu spawned%s\n", threads,
                  threads == 1 ? "" : "s", model->spawned,
                  threads > THREADS_SHOWN ? "; the busiest:" : "");
    grid_tighten(grid);
    grid_column(grid, "TID", true);
    grid_column(grid, "THREAD", false);
    grid_column(grid, "REAL", true);
    grid_column(grid, "CPU%", true);
    for (size_t i = 0; i < COUNT_OF(shown_events); i++)
        grid_column(grid, generic_find(shown_events[i])->heading, true);
    for (const struct row *row = table.items; row < table.items + table.count; row++)
        if (!row_kinds[row->kind].groups_threads || shown++ < THREADS_SHOWN)
            add_row(grid, model->schema, row);
    grid_finish(grid, out);
    table_free(&table);
}
