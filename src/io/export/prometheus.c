#include "io/export/prometheus.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

struct prometheus_row {
    char *labels;
    struct value *totals, *latest; /* by event, in one block */
    double seconds;                /* of `latest` */
    size_t threads;
    uint64_t seen_ns;
    enum row_kind kind;
    bool lasting;
};

static void put_label(struct buffer *out, const char *name, const char *raw)
{
    char text[EVENT_TEXT_MAX];

    text_copy(text, sizeof text, raw);
    text_clean(text);
    buffer_format(out, ",%s=\"", name);
    for (const char *c = text; *c; c++) {
        if (*c == '"' || *c == '\\')
            buffer_char(out, '\\');
        buffer_char(out, *c);
    }
    buffer_char(out, '"');
}

static const char *labels_of(struct buffer *labels, const struct row *row)
{
    labels->length = 0;
    buffer_format(labels, "kind=\"%s\"", row_kind_name(row->kind));
    put_label(labels, "name", row->name);
    if (row->kind != ROW_POOL && row->pid > 0)
        buffer_format(labels, ",pid=\"%d\"", row->pid);
    if (row->tid > 0)
        buffer_format(labels, ",tid=\"%d\"", row->tid);
    return buffer_string(labels);
}

/* NULL if it is new, and there are `most` already. */
static struct prometheus_row *find_or_add(struct prometheus *prometheus, const char *labels,
                                          size_t most)
{
    size_t low = 0, high = prometheus->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(prometheus->items[middle].labels, labels);
        if (order == 0)
            return &prometheus->items[middle];
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    if (prometheus->count >= most)
        return NULL;
    (void)LIST_PUSH(prometheus);
    struct prometheus_row *added = &prometheus->items[low];
    memmove(added + 1, added, (prometheus->count - 1 - low) * sizeof *added);
    struct value *values = mem_alloc(2 * prometheus->event_count, sizeof *values);
    *added = (struct prometheus_row){
        .labels = mem_string(labels), .totals = values, .latest = values + prometheus->event_count};
    return added;
}

static void free_row(struct prometheus_row *row)
{
    free(row->labels);
    free(row->totals);
}

static void start_interval(struct prometheus *prometheus, const struct table *table)
{
    size_t kept = 0;

    if (prometheus->event_count == 0)
        prometheus->event_count = table->event_count;
    prometheus->end_ns = table->interval->end_ns;
    for (size_t i = 0; i < prometheus->count; i++) {
        struct prometheus_row *row = &prometheus->items[i];
        memset(row->latest, 0, prometheus->event_count * sizeof *row->latest);
        row->threads = 0;
        bool was_gone = row->seconds == 0;
        row->seconds = 0;
        if (row->lasting || !was_gone ||
            prometheus->end_ns - row->seen_ns < PROMETHEUS_LINGER_S * NS_PER_S)
            prometheus->items[kept++] = *row;
        else
            free_row(row);
    }
    prometheus->count = kept;
}

void prometheus_add(struct prometheus *prometheus, const struct table *table)
{
    struct buffer labels = {0};

    start_interval(prometheus, table);
    for (const struct row *row = table->items; row < table->items + table->count; row++) {
        /* A total beside its parts would be counted twice by sum(). */
        if (row->kind == ROW_TOTAL)
            continue;
        size_t most = !row_kinds[row->kind].groups_threads ? SIZE_MAX
                      : table->options.by == ROW_POOL      ? PROMETHEUS_POOLS_MAX
                                                           : PROMETHEUS_ROWS_MAX;
        struct prometheus_row *sum = find_or_add(prometheus, labels_of(&labels, row), most);
        bool lasting = !sum || row->kind == ROW_POOL || !row_kinds[row->kind].groups_threads;
        if (!sum)
            sum = find_or_add(
                prometheus, labels_of(&labels, &(struct row){.kind = row->kind, .name = "(other)"}),
                SIZE_MAX);
        sum->kind = row->kind;
        sum->lasting = lasting;
        sum->seen_ns = prometheus->end_ns;
        sum->seconds = row->seconds;
        sum->threads += row->members;
        for (size_t i = 0; i < prometheus->event_count; i++) {
            value_add(&sum->totals[i], &row->values[i]);
            value_add(&sum->latest[i], &row->values[i]);
        }
    }
    buffer_free(&labels);
}

enum family { CPU, COUNTS, TIMES, RUNNING, PARTIAL, METRICS, THREADS, CALLS, INSIDE, FAMILIES };

static const struct {
    const char *name, *type, *help;
} families[FAMILIES] = {
    {"pptop_cpu_seconds_total", "counter", "CPU time since measuring began."},
    {"pptop_events_total", "counter", "Events since measuring began, scaled if multiplexed."},
    {"pptop_event_seconds_total", "counter", "Events that are times, since measuring began."},
    {"pptop_event_running_ratio", "gauge",
     "Share of the last interval's enabled time in which a hardware event was counted."},
    {"pptop_event_partial", "gauge", "Present where some work is missing from an event's total."},
    {"pptop_metric", "gauge", "A derived value, over the last interval."},
    {"pptop_threads", "gauge", "Threads that lived in the last interval."},
    {"pptop_calls_total", "counter", "Finished calls of a region, or collections."},
    {"pptop_real_seconds_total", "counter", "Wall time inside a region, or in collections."},
};

/* False if the family has no sample for this column, or its value is not known. */
static bool sample_of(enum family family, const struct prometheus_row *row,
                      const struct column *column, const struct schema *schema, double *number)
{
    if (family == CPU || family == THREADS) {
        const struct value *cpu = &row->totals[EVENT_TASK_CLOCK];
        *number = family == CPU ? cpu->amount / 1e9 : (double)row->threads;
        return family == THREADS ? row_kinds[row->kind].groups_threads : value_known(cpu);
    }
    if (family >= CALLS) {
        bool has_calls = row_kinds[row->kind].has_calls;
        int event =
            has_calls ? schema_find(schema, family == CALLS ? "calls" : "real-time", 0) : -1;
        *number = event < 0 ? 0 : row->totals[event].amount / (family == CALLS ? 1 : 1e9);
        return event >= 0 && value_known(&row->totals[event]);
    }
    if ((family == METRICS) != (column->metric != NULL))
        return false;
    if (family == METRICS) {
        struct value value = formula_evaluate(&column->formula, row->latest, row->seconds);
        *number = value.amount;
        return row->seconds > 0 && value_known(&value);
    }
    const struct event *event = &schema->events[column->event];
    const struct event_plan *planned = &schema->plans[column->event];
    const struct value *total = &row->totals[column->event];
    if (family == RUNNING) {
        bool known = planned->group && row->seconds > 0 &&
                     value_running_pct(&row->latest[column->event], number);
        *number /= 100;
        return known;
    }
    *number = family == PARTIAL ? 1 : total->amount / (family == TIMES ? 1e9 : 1);
    if (family == PARTIAL)
        return total->state == VALUE_PARTIAL;
    return value_known(total) && event_is_time(event) == (family == TIMES);
}

static void put_family(struct buffer *out, enum family family, const struct prometheus *prometheus,
                       const struct columns *columns, const char *common)
{
    const char *name = families[family].name;
    bool by_column = family != CPU && family < THREADS, begun = false;

    for (size_t r = 0; r < prometheus->count; r++) {
        for (size_t c = 0; c < (by_column ? columns->count : 1); c++) {
            const struct column *column = &columns->items[c];
            double number = 0;
            if (!sample_of(family, &prometheus->items[r], column, columns->schema, &number))
                continue;
            if (!begun)
                buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, families[family].help,
                              name, families[family].type);
            begun = true;
            buffer_format(out, "%s{%s%s", name, prometheus->items[r].labels, common);
            if (by_column)
                put_label(out, column->metric ? "metric" : "event", column->name);
            buffer_format(out, "} %.15g\n", number);
        }
    }
}

void prometheus_write(struct buffer *out, const struct prometheus *prometheus,
                      const struct columns *columns, const char *path)
{
    struct buffer common = {0};

    if (path)
        put_label(&common, "file", strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    for (enum family family = 0; family < FAMILIES; family++)
        put_family(out, family, prometheus, columns, buffer_string(&common));
    buffer_free(&common);
}

void prometheus_free(struct prometheus *prometheus)
{
    for (size_t i = 0; i < prometheus->count; i++)
        free_row(&prometheus->items[i]);
    free(prometheus->items);
    *prometheus = (struct prometheus){0};
}
