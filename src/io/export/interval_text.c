#include "io/export/interval_text.h"

#include "core/rows/present.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct layout {
    const struct columns *columns;
    size_t widths[COLUMNS_MAX];
    bool with_running, with_busiest;
};

static void put_right(struct buffer *out, const char *text, size_t width)
{
    for (size_t length = strlen(text); length < width; length++)
        buffer_char(out, ' ');
    buffer_text(out, text);
    buffer_char(out, ' ');
}

/* The name comes last, where its width cannot upset the columns. */
static void put_headings(struct buffer *out, struct layout *layout, enum row_kind by)
{
    const struct columns *columns = layout->columns;
    char heading[HEADING_MAX];

    put_right(out, "PID", 7);
    if (by == ROW_THREAD)
        put_right(out, "TID", 7);
    for (size_t i = 0; i < columns->count; i++) {
        present_heading(&columns->items[i], columns->schema, RATE_WALL, heading);
        layout->widths[i] = strlen(heading) > 7 ? strlen(heading) : 7;
        put_right(out, heading, layout->widths[i]);
    }
    if (layout->with_running)
        put_right(out, "RUN%", 4);
    if (layout->with_busiest)
        put_right(out, "BUSIEST%", 8);
    buffer_text(out, by == ROW_THREAD ? " THREAD\n" : by == ROW_POOL ? " POOL\n" : " PROCESS\n");
}

static void put_id(struct buffer *out, int id)
{
    char text[CELL_MAX] = "";

    if (id > 0)
        snprintf(text, sizeof text, "%d", id);
    put_right(out, text, 7);
}

static void put_cells(struct buffer *out, const struct layout *layout, const struct row *row)
{
    const struct columns *columns = layout->columns;
    char text[CELL_MAX];

    for (size_t i = 0; i < columns->count; i++) {
        struct value value = present_value(row, &columns->items[i], columns->schema, RATE_WALL);
        present_cell(&value, &columns->items[i], columns->schema, RATE_WALL, text);
        put_right(out, text, layout->widths[i]);
    }
    if (layout->with_running) {
        present_running(row, columns, text);
        put_right(out, text, 4);
    }
    if (layout->with_busiest) {
        snprintf(text, sizeof text, "%.0f", row->busiest_pct);
        put_right(out, isnan(row->busiest_pct) ? "-" : text, 8);
    }
}

/* NAN unless both are known, and there is something to divide by. */
static double per(const struct row *row, int event, int divisor)
{
    const struct step steps[] = {{.kind = STEP_EVENT, .event = event},
                                 {.kind = STEP_EVENT, .event = divisor},
                                 {.kind = STEP_DIVIDE}};
    const struct formula ratio = {.items = (struct step *)steps, .count = 3};

    if (event < 0 || divisor < 0)
        return NAN;
    struct value value = formula_evaluate(&ratio, row->values, row->seconds);
    return value_known(&value) ? value.amount : NAN;
}

static void put_calls(struct buffer *out, const struct columns *columns, const struct row *row)
{
    const struct schema *schema = columns->schema;
    int calls = schema_find(schema, "calls", 0), units = schema_find(schema, "units", 0);
    double each_ns = per(row, schema_find(schema, "real-time", 0), calls);
    char text[CELL_MAX];

    if (calls < 0 || !value_known(&row->values[calls]) || row->values[calls].amount == 0)
        return;
    buffer_format(out, ": %.0f call%s", row->values[calls].amount,
                  row->values[calls].amount == 1 ? "" : "s");
    present_duration(each_ns, text);
    if (!isnan(each_ns))
        buffer_format(out, " of %s", text);
    for (size_t i = 0, shown = 0; i < columns->count; i++) {
        const struct column *column = &columns->items[i];
        double amount = column->metric ? NAN : per(row, column->event, units);
        if (isnan(amount))
            continue;
        present_cell(&(struct value){.amount = amount, .state = row->values[column->event].state},
                     column, schema, RATE_NONE, text);
        buffer_format(out, "%s%s %s", shown++ ? ", " : "; per unit: ", text, column->name);
    }
}

void interval_text(struct buffer *out, const struct columns *columns, struct table *table)
{
    const struct interval *interval = table->interval;
    enum row_kind by = table->options.by;
    struct layout layout = {columns, {0}, columns_use_pmu(columns), by != ROW_THREAD};
    struct buffer idle = {0};

    buffer_format(out, "%.3f s: %zu thread%s, %zu active, %zu exited",
                  (double)interval->end_ns / 1e9, interval->live, interval->live == 1 ? "" : "s",
                  interval->active, interval->exited);
    if (interval->uncounted > 0)
        buffer_format(out, ", %zu without counters", interval->uncounted);
    buffer_text(out, interval->marked ? " (marked)\n" : "\n");
    put_headings(out, &layout, by);
    table_sort_by_cpu(table);
    for (const struct row *row = table->items; row < table->items + table->count; row++) {
        put_id(out, row->pid);
        if (by == ROW_THREAD)
            put_id(out, row->tid);
        if (row->values == table->idle && idle.length == 0)
            put_cells(&idle, &layout, row);
        if (row->values == table->idle)
            buffer_bytes(out, idle.data, idle.length);
        else
            put_cells(out, &layout, row);
        buffer_char(out, ' ');
        buffer_text(out, row->kind == ROW_REGION ? "region " : "");
        present_name(out, row);
        if (row_kinds[row->kind].has_calls)
            put_calls(out, columns, row);
        for (unsigned flag = 1; flag <= row->flags; flag <<= 1)
            if (row->flags & flag)
                buffer_format(out, " (%s)", row_flag_name(flag));
        buffer_char(out, '\n');
    }
    buffer_char(out, '\n');
    buffer_free(&idle);
}
