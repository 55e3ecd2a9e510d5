#include "io/export/interval_report.h"

#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct row_identity {
    uint64_t key;
    uint32_t name_version;
    int tid;
    struct cell_cache cells;
};

struct builder {
    struct report *report;
    const struct columns *columns;
    struct interval_report *intervals;
    const struct table *table;
    struct {
        int *items;
        size_t count, capacity;
    } region_events;
    /* Most rows are idle, and start and end alike, so those cells are formatted once. */
    struct cell_cache start, idle_values, timestamp;
    const struct row *last_idle;
};

void report_flags(struct report *report, unsigned flags)
{
    struct buffer names = {0};

    if (!report->format->nested) {
        row_write_flags(&names, flags);
        report_text(report, "flags", names.data ? buffer_string(&names) : "");
        buffer_free(&names);
        return;
    }
    report_nest(report, CELL_LIST, "flags");
    for (; flags; flags &= flags - 1)
        report_text(report, NULL, row_flag_name(flags & -flags));
    report_nest(report, CELL_LIST_END, NULL);
}

/* The column "NAME_KEY", or in a nested format just the key. */
static void put_part(struct report *report, const char *name, const char *key, double number)
{
    char joined[HEADING_MAX];
    /* Only the first row names the columns. */
    bool is_named = !report->format->nested && report->rows == 0;

    if (is_named)
        snprintf(joined, sizeof joined, "%s_%s", name, key);
    report_number(report, is_named ? joined : key, number);
}

static void put_value(struct report *report, const struct schema *schema,
                      const struct column *column, const struct row *row)
{
    struct value value = row_value(row, column);
    bool nested = report->format->nested;
    double pct = NAN;

    report_nest(report, CELL_OBJECT, column->name);
    report_number(report, nested ? "value" : column->name, value_amount(&value));
    if (nested)
        report_text(report, "state", value_state_name(value.state));
    if (!column->metric) {
        /* Three decimals would round a share just below 100 up to it. */
        if (value_running_pct(&value, &pct) && !nested && pct < 100)
            pct = fmin(pct, 99.999);
        put_part(report, column->name, "per_s",
                 column_has_rate(column, schema) ? value_amount(&value) / row->seconds : NAN);
        put_part(report, column->name, "running_pct", pct);
    }
    report_nest(report, CELL_OBJECT_END, NULL);
}

static void put_values(struct report *report, const struct columns *columns, const struct row *row)
{
    for (int metrics = 0; metrics < 2; metrics++) {
        report_nest(report, CELL_OBJECT, metrics ? "metrics" : "events");
        for (size_t i = 0; i < columns->count; i++)
            if ((columns->items[i].metric != NULL) == metrics)
                put_value(report, columns->schema, &columns->items[i], row);
        report_nest(report, CELL_OBJECT_END, NULL);
    }
}

/* The events of regions (calls, real-time, ...) that no column shows. */
static void find_region_events(struct builder *builder)
{
    const struct schema *schema = builder->columns->schema;

    for (const struct generic_event *generic = generic_events; generic->name; generic++) {
        int event = generic->kind == GENERIC_REGION ? schema_find(schema, generic->name, 0) : -1;
        if (event >= 0 && (size_t)event < builder->intervals->event_count &&
            columns_find(builder->columns, schema->events[event].label) < 0)
            *LIST_PUSH(&builder->region_events) = event;
    }
}

static void put_region_events(const struct builder *builder, const struct row *row)
{
    for (size_t i = 0; i < builder->region_events.count; i++) {
        int event = builder->region_events.items[i];
        report_number(builder->report, builder->columns->schema->events[event].generic->name,
                      value_amount(&row->values[event]));
    }
}

/* CSV has the flags last, and JSON the values. */
static void put_data(const struct builder *builder, const struct row *row)
{
    struct report *report = builder->report;
    bool nested = report->format->nested;

    if (nested)
        report_flags(report, row_flags(row, builder->columns));
    else
        put_values(report, builder->columns, row);
    if (builder->table->options.by != ROW_THREAD) {
        report_positive(report, "members", (double)row->members);
        report_number(report, "busiest_pct", row->busiest_pct);
    }
    if (!nested || row_kinds[row->kind].has_calls)
        put_region_events(builder, row);
    if (nested && row->kind == ROW_TOTAL && builder->table->interval->marked)
        report_nest(report, CELL_TRUE, "marked");
    if (nested)
        put_values(report, builder->columns, row);
    else
        report_flags(report, row_flags(row, builder->columns));
}

static void put_rates(const struct builder *builder, const struct row *row)
{
    const struct columns *columns = builder->columns;
    char heading[HEADING_MAX];

    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        struct value value = present_value(row, column, columns->schema, RATE_WALL);
        present_heading(column, columns->schema, RATE_WALL, heading);
        report_amount(builder->report, heading,
                      amount_of_column(value, column, columns->schema, RATE_WALL));
    }
    if (columns_use_pmu(columns)) {
        struct report_amount running = {.width = 4};
        struct value pct = present_running(row, columns, running.text);
        running.number = value_amount(&pct);
        report_amount(builder->report, "RUN%", running);
    }
    if (builder->table->options.by != ROW_THREAD)
        report_amount(builder->report, "BUSIEST%",
                      isnan(row->busiest_pct)
                          ? amount_text(NAN, "-")
                          : amount_text(row->busiest_pct, "%.0f", row->busiest_pct));
}

/* ": 12 calls of 33.3ms; per unit: 191k cycles" */
static void describe_calls(struct buffer *out, const struct columns *columns, const struct row *row)
{
    const struct schema *schema = columns->schema;
    const struct column real_time = {.event = schema_find(schema, "real-time", 0)};
    int calls = schema_find(schema, "calls", 0);
    double count = calls < 0 ? NAN : value_amount(&row->values[calls]);

    if (!(count > 0))
        return;
    buffer_format(out, ": %.0f call%s", count, plural(count));
    if (real_time.event >= 0 && value_known(&row->values[real_time.event]))
        buffer_format(out, " of %s",
                      amount_duration(row->values[real_time.event].amount / count).text);
    for (size_t i = 0, shown = 0; i < columns->count; i++) {
        const struct column *column = &columns->items[i];
        struct value each = present_value(row, column, schema, RATE_UNIT);
        if (column_has_rate(column, schema) && value_known(&each))
            buffer_format(out, "%s%s %s", shown++ ? ", " : "; per unit: ",
                          amount_of_column(each, column, schema, RATE_NONE).text, column->name);
    }
}

/* For people the name comes last, where its width cannot upset the columns. */
static void put_description(const struct builder *builder, const struct row *row)
{
    struct buffer *text = &builder->intervals->text;

    text->length = 0;
    buffer_text(text, row->kind == ROW_REGION ? "region " : "");
    present_name(text, row);
    if (row_kinds[row->kind].has_calls)
        describe_calls(text, builder->columns, row);
    for (unsigned flags = row->flags; flags; flags &= flags - 1)
        buffer_format(text, " (%s)", row_flag_name(flags & -flags));
    report_text(builder->report, row_kinds[builder->table->options.by].heading,
                buffer_string(text));
}

static void put_start(struct report *report, const struct interval *interval, const struct row *row)
{
    if (!report->format->for_people) {
        report_cell(report, &(struct report_cell){CELL_SECONDS, "time",
                                                  .number = (double)interval->end_ns / 1e9});
        report_cell(report,
                    &(struct report_cell){CELL_SECONDS, "interval", .number = row->seconds});
        report_text(report, "kind", row_kind_name(row->kind));
    }
    report_positive(report, report_name(report, "pid", "PID"), row->pid);
}

static void put_identity(const struct builder *builder, const struct row *row)
{
    struct report *report = builder->report;
    size_t place = (size_t)(row - builder->table->items);

    if (place == builder->intervals->count)
        *LIST_PUSH(builder->intervals) = (struct row_identity){0};
    struct row_identity *known = &builder->intervals->items[place];
    if (place + 8 < builder->intervals->count)
        __builtin_prefetch(known[8].cells.bytes.data);
    /* The name itself is not compared, since an idle thread's has left the processor's cache. */
    if (known->key != row->key || known->tid != row->tid ||
        known->name_version != row->name_version || !row->name_version) {
        known->key = row->key;
        known->name_version = row->name_version;
        known->tid = row->tid;
        known->cells.bytes.length = 0;
    }
    if (report_repeat(report, &known->cells))
        return;
    report_positive(report, "tid", row->tid);
    report_text(report, "name", row->name);
    report_remember(report, &known->cells);
}

static void put_timestamp(struct builder *builder)
{
    char text[WALL_TEXT_MAX];

    if (report_repeat(builder->report, &builder->timestamp))
        return;
    bool is_known =
        wall_clock_utc(builder->intervals->clock, builder->table->interval->end_ns, text);
    report_text(builder->report, "timestamp", is_known ? text : NULL);
    report_remember(builder->report, &builder->timestamp);
}

/* All that follows the row's identity and does not name it. */
static void put_figures(struct builder *builder, const struct row *row)
{
    if (builder->report->format->for_people) {
        put_rates(builder, row);
        return;
    }
    put_data(builder, row);
    if (row_kinds[builder->table->options.by].of_processes)
        report_positive(builder->report, "processes", row->processes);
    put_timestamp(builder);
}

static void put_idle_figures(struct builder *builder, const struct row *row)
{
    const struct row *last = builder->last_idle;

    if (last &&
        (row->seconds != last->seconds || row->flags != last->flags ||
         row->members != last->members ||
         (row->processes != last->processes && row_kinds[builder->table->options.by].of_processes)))
        builder->idle_values.bytes.length = 0;
    builder->last_idle = row;
    if (report_repeat(builder->report, &builder->idle_values))
        return;
    put_figures(builder, row);
    report_remember(builder->report, &builder->idle_values);
}

static void put_rows(struct builder *builder)
{
    struct report *report = builder->report;
    const struct table *table = builder->table;
    bool for_people = report->format->for_people;

    find_region_events(builder);
    for (const struct row *row = table->items; row < table->items + table->count; row++) {
        report_row(report);
        if (row > table->items && (row->seconds != row[-1].seconds || row->kind != row[-1].kind ||
                                   row->pid != row[-1].pid))
            builder->start.bytes.length = 0;
        if (!report_repeat(report, &builder->start)) {
            put_start(report, table->interval, row);
            report_remember(report, &builder->start);
        }
        if (!for_people)
            put_identity(builder, row);
        else if (table->options.by == ROW_THREAD)
            report_positive(report, "TID", row->tid);
        if (row->values == table->idle)
            put_idle_figures(builder, row);
        else
            put_figures(builder, row);
        if (for_people)
            put_description(builder, row);
        if (builder->intervals->with_cmdline)
            report_text(report, report_name(report, "cmdline", "COMMAND"), row_cmdline(row));
    }
    report_end_row(report);
    buffer_free(&builder->start.bytes);
    buffer_free(&builder->idle_values.bytes);
    buffer_free(&builder->timestamp.bytes);
    free(builder->region_events.items);
}

void interval_report_add(struct interval_report *intervals, struct report *report,
                         const struct table *table)
{
    const struct interval *interval = table->interval;

    if (intervals->event_count == 0)
        intervals->event_count = table->event_count;
    intervals->text.length = 0;
    if (interval->uncounted > 0)
        buffer_format(&intervals->text, ", %zu without counters", interval->uncounted);
    report_line(report, LINE_TITLE, "%.3f s: %zu thread%s, %zu active, %zu exited%s%s",
                (double)interval->end_ns / 1e9, interval->live, plural(interval->live),
                interval->active, interval->exited, buffer_string(&intervals->text),
                interval->marked ? " (marked)" : "");
    report_table(report, TABLE_STREAMED);
    put_rows(&(struct builder){
        .report = report, .columns = intervals->columns, .intervals = intervals, .table = table});
    report_empty_line(report);
}

void interval_report_free(struct interval_report *intervals)
{
    for (size_t i = 0; i < intervals->count; i++)
        buffer_free(&intervals->items[i].cells.bytes);
    free(intervals->items);
    buffer_free(&intervals->text);
}
