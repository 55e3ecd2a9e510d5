#include "io/export/trace.h"

#include "core/memory.h"
#include "core/text.h"
#include "io/report/format.h"

#include <stdlib.h>

/* The process that holds the rows which have none. It is above any real pid. */
enum { PID_OF_TOTALS = 1 << 23 };

struct trace_row {
    enum row_kind kind;
    int pid, tid;
    char name[TASK_NAME_MAX];  /* the latest */
    char track[TASK_NAME_MAX]; /* the name when it first ran, which its counters keep; or "" */
    uint64_t start_ns, end_ns;
    bool is_idle, goes_on;
};

/* A row without a tid gets its pid, since tid 0 is the idle task to Perfetto. */
static void begin_event(struct trace *trace, char phase, const char *name,
                        const struct trace_row *row, uint64_t ns)
{
    buffer_text(trace->out, trace->has_events ? ",\n" : "{\"traceEvents\":[\n");
    trace->has_events = true;
    buffer_format(trace->out, "{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d,\"ts\":%llu,\"name\":", phase,
                  row->pid, row->tid ? row->tid : row->pid, (unsigned long long)ns / 1000);
    trace->name.length = 0;
    buffer_text(&trace->name, name);
    text_clean(buffer_string(&trace->name));
    json_text(trace->out, trace->name.data);
}

static void put_name(struct trace *trace, const char *what, const struct trace_row *row)
{
    begin_event(trace, 'M', what, row, 0);
    buffer_text(trace->out, ",\"args\":{\"name\":");
    json_text(trace->out, row->name);
    buffer_text(trace->out, "}}");
}

/* Times are in whole microseconds. */
static void put_life(struct trace *trace, const struct trace_row *row)
{
    if (row->kind != ROW_THREAD && row->kind != ROW_PROCESS)
        return;
    begin_event(trace, 'X', row->name, row, row->start_ns);
    buffer_format(trace->out, ",\"cat\":\"%s\",\"dur\":%llu}", row_kind_name(row->kind),
                  (unsigned long long)(row->end_ns / 1000 - row->start_ns / 1000));
}

/* The value holds from `ns` on. Its state is the event's category. */
static void put_counter(struct trace *trace, const struct trace_row *row, const char *measure,
                        bool is_rate, struct value value, uint64_t ns)
{
    struct buffer name = {0};

    if (!value_known(&value) || !isfinite(value.amount))
        return;
    buffer_format(&name, "%s%s", row->kind == ROW_REGION ? "region " : "", row->track);
    if (row->tid)
        buffer_format(&name, " %d", row->tid);
    buffer_format(&name, ": %s%s", measure, is_rate ? "_per_s" : "");
    begin_event(trace, 'C', buffer_string(&name), row, ns);
    buffer_format(trace->out,
                  ",\"cat\":\"%s\",\"args\":{\"value\":", value_state_name(value.state));
    buffer_number(trace->out, value.amount);
    buffer_text(trace->out, "}}");
    buffer_free(&name);
}

static void put_column(struct trace *trace, const struct trace_row *traced, const struct row *row,
                       const struct column *column, uint64_t ns)
{
    bool is_rate = column_has_rate(column, trace->columns->schema);
    struct value value = row_value(row, column);

    value.amount /= is_rate ? row->seconds : 1;
    put_counter(trace, traced, column->name, is_rate, value, ns);
}

static void put_counters(struct trace *trace, const struct trace_row *traced, const struct row *row,
                         uint64_t ns)
{
    static const char *const of_calls[] = {"calls", "real-time"};
    const struct columns *columns = trace->columns;

    for (size_t i = 0; i < columns->count; i++)
        put_column(trace, traced, row, &columns->items[i], ns);
    for (size_t i = 0; row_kinds[row->kind].has_calls && i < COUNT_OF(of_calls); i++) {
        const struct column column = {.name = of_calls[i],
                                      .event = schema_find(columns->schema, of_calls[i], 0)};
        if (column.event >= 0 && columns_find(columns, column.name) < 0)
            put_column(trace, traced, row, &column, ns);
    }
}

static void add_row(struct trace *trace, struct trace_rows *rows, const struct table *table,
                    const struct row *row)
{
    const struct interval *interval = table->interval;
    uint64_t key = row->key * ROW_KINDS + row->kind;
    uint32_t place = key_map_get(&trace->rows.by_key, key);
    struct trace_row *traced = LIST_PUSH(rows);

    key_map_set(&rows->by_key, key, (uint32_t)rows->count);
    if (place) {
        *traced = trace->rows.items[place - 1];
        trace->rows.items[place - 1].goes_on = true;
    } else {
        *traced = (struct trace_row){
            row->kind, row->pid ? row->pid : PID_OF_TOTALS, row->tid, .is_idle = true,
            .start_ns = row->start_ns > trace->start_ns ? row->start_ns : trace->start_ns};
    }
    traced->end_ns = row->flags & TASK_EXITED ? row->end_ns : interval->end_ns;
    if (traced->end_ns < traced->start_ns)
        traced->end_ns = traced->start_ns;
    if (strcmp(traced->name, row->name) != 0) {
        text_copy(traced->name, sizeof traced->name, row->name);
        if (row->kind == ROW_THREAD)
            put_name(trace, "thread_name", traced);
        if (row->kind == ROW_THREAD ? row->tid == row->pid
                                    : row->kind == ROW_PROCESS || row->kind == ROW_TOTAL)
            put_name(trace, "process_name", traced);
    }
    bool is_idle = row->values == table->idle || table == &trace->threads;
    if (!is_idle && !*traced->track)
        text_copy(traced->track, sizeof traced->track, *row->name ? row->name : "?");
    if (!is_idle || !traced->is_idle)
        put_counters(trace, traced, row, interval->end_ns - interval->length_ns);
    traced->is_idle = is_idle;
    if (row->kind == ROW_TOTAL && interval->marked) {
        begin_event(trace, 'i', "mark", traced, interval->end_ns);
        buffer_text(trace->out, ",\"s\":\"g\"}");
    }
}

static void free_rows(struct trace_rows *rows)
{
    free(rows->items);
    key_map_free(&rows->by_key);
}

/* A viewer draws a counter's last value for ever, so those of a row that has gone go to 0. */
static void end_row(struct trace *trace, const struct trace_row *traced, const struct table *table)
{
    put_life(trace, traced);
    if (!traced->is_idle)
        put_counters(trace, traced,
                     &(struct row){.kind = traced->kind, .values = table->idle, .seconds = 1},
                     trace->end_ns);
}

/* Pools, programs and cgroups have no lives of their own, so their threads' lives are traced. */
static void add_thread_lives(struct trace *trace, struct trace_rows *rows,
                             const struct model *model, const struct interval *interval)
{
    table_build(&trace->threads, model, interval, (struct table_options){.by = ROW_THREAD});
    for (size_t i = 0; i < trace->threads.count; i++)
        if (trace->threads.items[i].kind == ROW_THREAD)
            add_row(trace, rows, &trace->threads, &trace->threads.items[i]);
}

void trace_add(struct trace *trace, struct buffer *out, const struct model *model,
               const struct table *table)
{
    struct trace_rows rows = {0};

    trace->out = out;
    if (trace->rows.count == 0)
        trace->start_ns = table->interval->end_ns - table->interval->length_ns;
    for (size_t i = 0; i < table->count; i++)
        add_row(trace, &rows, table, &table->items[i]);
    if (table->options.by != ROW_THREAD && table->options.by != ROW_PROCESS)
        add_thread_lives(trace, &rows, model, table->interval);
    for (size_t i = 0; i < trace->rows.count; i++)
        if (!trace->rows.items[i].goes_on)
            end_row(trace, &trace->rows.items[i], table);
    free_rows(&trace->rows);
    trace->rows = rows;
    trace->end_ns = table->interval->end_ns;
}

void trace_finish(struct trace *trace, struct buffer *out)
{
    trace->out = out;
    for (size_t i = 0; i < trace->rows.count; i++)
        put_life(trace, &trace->rows.items[i]);
    buffer_text(out, "\n],\"displayTimeUnit\":\"ms\"}\n");
}

void trace_free(struct trace *trace)
{
    free_rows(&trace->rows);
    table_free(&trace->threads);
    buffer_free(&trace->name);
}
