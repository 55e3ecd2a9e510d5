#include "io/export/prometheus.h"

#include "core/text.h"

#include <math.h>

enum {
    POOLS_MAX = 256, /* further names are added to "(other)" */
    ROWS_MAX = 10000,
    LINGER_S = 300, /* an ended thread or process stays until it has been scraped */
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
    if (row->kind != ROW_POOL && !row_kinds[row->kind].of_processes && row->pid > 0)
        buffer_format(labels, ",pid=\"%d\"", row->pid);
    if (row->tid > 0)
        buffer_format(labels, ",tid=\"%d\"", row->tid);
    return buffer_string(labels);
}

/* It stays for at least one interval after its last, however long that is. */
static bool has_lingered(const struct row_stats_line *line, void *context)
{
    const struct interval *interval = context;

    return line->row.pid > 0 && (line->row.kind == ROW_THREAD || line->row.kind == ROW_PROCESS) &&
           line->seen_ns < interval->end_ns - interval->length_ns &&
           interval->end_ns - line->seen_ns >= LINGER_S * NS_PER_S;
}

void prometheus_add(struct row_stats *stats, const struct table *table)
{
    struct buffer labels = {0};

    row_stats_begin(stats, table);
    row_stats_remove(stats, has_lingered, (void *)table->interval);
    for (const struct row *row = table->items; row < table->items + table->count; row++) {
        /* The total has a line too, once the first table is in. */
        bool is_by_name =
            table->options.by == ROW_POOL || row_kinds[table->options.by].of_processes;
        size_t most = (is_by_name ? POOLS_MAX : ROWS_MAX) + (stats->intervals > 1);
        if (row_stats_add_row(stats, row, labels_of(&labels, row),
                              row_kinds[row->kind].groups_threads ? most : SIZE_MAX))
            continue;
        struct row other = *row;
        other.name = "(other)";
        other.pid = other.tid = 0;
        row_stats_add_row(stats, &other, labels_of(&labels, &other), SIZE_MAX);
    }
    buffer_free(&labels);
}

enum family {
    CPU,
    COUNTS,
    TIMES,
    RUNNING,
    PARTIAL,
    LEVELS,
    METRICS,
    THREADS,
    CALLS,
    INSIDE,
    FAMILIES
};

static const struct {
    const char *name, *type, *help;
} families[FAMILIES] = {
    {"pptop_cpu_seconds_total", "counter", "CPU time since measuring began."},
    {"pptop_events_total", "counter", "Events since measuring began, scaled if multiplexed."},
    {"pptop_event_seconds_total", "counter", "Events that are times, since measuring began."},
    {"pptop_event_running_ratio", "gauge",
     "Share of the last interval's enabled time in which a hardware event was counted."},
    {"pptop_event_partial", "gauge", "Present where some work is missing from an event's total."},
    {"pptop_event_level", "gauge", "Events that are sizes, at the end of the last interval."},
    {"pptop_metric", "gauge", "A derived value, over the last interval."},
    {"pptop_threads", "gauge", "Threads that lived in the last interval."},
    {"pptop_calls_total", "counter", "Finished calls of a region, or collections."},
    {"pptop_real_seconds_total", "counter", "Wall time inside a region, or in collections."},
};

/* NAN if there is none. An event that came after the export began is not in its totals. */
static double sample_of_line(enum family family, const struct row_stats *stats,
                             const struct row_stats_line *line)
{
    const struct row_kind_info *kind = &row_kinds[line->row.kind];

    if (family == CPU)
        return value_amount(&line->row.values[EVENT_TASK_CLOCK]) / 1e9;
    if (family == THREADS)
        return !kind->groups_threads            ? NAN
               : line->seen_ns == stats->end_ns ? (double)line->latest.members
                                                : 0;
    int event = kind->has_calls ? schema_find(stats->columns->schema,
                                              family == CALLS ? "calls" : "real-time", 0)
                                : -1;
    if (event < 0 || (size_t)event >= stats->event_count)
        return NAN;
    return value_amount(&line->row.values[event]) / (family == CALLS ? 1 : 1e9);
}

static double sample_of_column(enum family family, const struct row_stats *stats,
                               const struct row_stats_line *line, const struct column *column)
{
    const struct schema *schema = stats->columns->schema;
    double pct;

    if ((family == METRICS) != (column->metric != NULL))
        return NAN;
    if (family == METRICS || family == RUNNING || family == LEVELS) {
        struct value latest = row_value(&line->latest, column);
        if (line->seen_ns != stats->end_ns)
            return NAN;
        if (family != RUNNING)
            return column_has_rate(column, schema) ? NAN : value_amount(&latest);
        return schema->plans[column->event].group && value_running_pct(&latest, &pct) ? pct / 100
                                                                                      : NAN;
    }
    const struct value *total = &line->row.values[column->event];
    if (family == PARTIAL)
        return total->state == VALUE_PARTIAL ? 1 : NAN;
    if (!column_has_rate(column, schema) ||
        event_is_time(&schema->events[column->event]) != (family == TIMES))
        return NAN;
    return value_amount(total) / (family == TIMES ? 1e9 : 1);
}

static void put_family(struct buffer *out, enum family family, const struct row_stats *stats,
                       const char *common)
{
    const char *name = families[family].name;
    bool by_column = family != CPU && family < THREADS, begun = false;

    for (size_t l = 0; l < stats->count; l++) {
        const struct row_stats_line *line = &stats->items[l];
        /* A total beside its parts would be counted twice by sum(). */
        for (size_t c = 0;
             line->row.kind != ROW_TOTAL && c < (by_column ? stats->columns->count : 1); c++) {
            const struct column *column = &stats->columns->items[c];
            double number = by_column ? sample_of_column(family, stats, line, column)
                                      : sample_of_line(family, stats, line);
            if (isnan(number))
                continue;
            if (!begun)
                buffer_format(out, "# HELP %s %s\n# TYPE %s %s\n", name, families[family].help,
                              name, families[family].type);
            begun = true;
            buffer_format(out, "%s{%s%s", name, line->label, common);
            if (by_column)
                put_label(out, column->metric ? "metric" : "event", column->name);
            buffer_format(out, "} %.15g\n", number);
        }
    }
}

void prometheus_write(struct buffer *out, const struct row_stats *stats, const char *path)
{
    struct buffer common = {0};

    if (path)
        put_label(&common, "file", strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    for (enum family family = 0; family < FAMILIES; family++)
        put_family(out, family, stats, buffer_string(&common));
    buffer_free(&common);
}
