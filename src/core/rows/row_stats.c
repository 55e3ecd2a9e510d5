#include "core/rows/row_stats.h"

#include "core/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OLDER_KEY UINT64_MAX

static double three_digits(double number)
{
    if (fabs(number) < FLT_MIN)
        return 0;
    double step = pow(10, floor(log10(fabs(number))) - 2);
    return round(number / step) * step;
}

static void series_add(struct series *series, double number)
{
    struct histogram *histogram = &series->histogram;
    float rounded = (float)three_digits(fmax(fmin(number, 1e38), -1e38));
    size_t low = 0, high = histogram->count;

    moments_add(&series->moments, number, 1);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (histogram->items[middle].number < rounded)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == histogram->count || histogram->items[low].number != rounded) {
        (void)LIST_PUSH(histogram);
        memmove(&histogram->items[low + 1], &histogram->items[low],
                (histogram->count - 1 - low) * sizeof *histogram->items);
        histogram->items[low] = (struct bucket){rounded, 0};
    }
    histogram->items[low].count++;
}

static double at_rank(const struct histogram *histogram, size_t rank)
{
    const struct bucket *bucket = histogram->items;

    for (; rank >= bucket->count && bucket + 1 < histogram->items + histogram->count; bucket++)
        rank -= bucket->count;
    return bucket->number;
}

static double quantile(const struct series *series, double share)
{
    double position = share * (double)(series->moments.n - 1);
    const double pair[] = {at_rank(&series->histogram, (size_t)position),
                           at_rank(&series->histogram, (size_t)position + 1)};
    double number = three_digits(statistics_quantile(pair, 2, position - floor(position)));

    return fmin(fmax(number, series->moments.min), series->moments.max);
}

struct summary series_summary(const struct series *series)
{
    struct summary summary = moments_summary(&series->moments);

    if (summary.n > 0) {
        summary.median = quantile(series, 0.5);
        summary.p95 = quantile(series, 0.95);
    }
    return summary;
}

/* Lines are kept by kind and key until the end. */
static struct row_stats_line *line_of(struct row_stats *stats, enum row_kind kind, uint64_t key)
{
    size_t low = 0, high = stats->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct row *row = &stats->items[middle].row;
        if (row->kind == kind && row->key == key)
            return &stats->items[middle];
        if (row->kind < kind || (row->kind == kind && row->key < key))
            low = middle + 1;
        else
            high = middle;
    }
    (void)LIST_PUSH(stats);
    struct row_stats_line *line = &stats->items[low];
    memmove(line + 1, line, (stats->count - 1 - low) * sizeof *line);
    *line = (struct row_stats_line){
        .row = {.kind = kind,
                .key = key,
                .name = mem_string("(older)"),
                .values = mem_alloc(stats->event_count, sizeof(struct value)),
                .busiest_pct = NAN},
        .series = mem_alloc(stats->columns->count, sizeof(struct series)),
    };
    return line;
}

static void add_values(const struct row_stats *stats, struct row *sum, const struct row *row)
{
    for (size_t i = 0; i < stats->event_count; i++)
        value_add((struct value *)&sum->values[i], &row->values[i]);
}

/* A thread's time runs from its birth to its exit, also inside an interval. */
static double seconds_present(const struct row *row, const struct interval *interval)
{
    uint64_t start_ns = interval->end_ns - interval->length_ns, end_ns = interval->end_ns;

    if (row->kind != ROW_THREAD)
        return row->seconds;
    const struct task_info *info = &row->task->info;
    if (info->born_ns > start_ns)
        start_ns = info->born_ns;
    if ((row->flags & TASK_EXITED) && info->exit_ns < end_ns)
        end_ns = info->exit_ns;
    return (double)(end_ns > start_ns ? end_ns - start_ns : 1) / 1e9;
}

static void add_row(struct row_stats *stats, const struct table *table, const struct row *row)
{
    struct row_stats_line *line = line_of(stats, row->kind, row->key);

    if (strcmp(line->row.name, row->name) != 0) {
        free((char *)line->row.name);
        line->row.name = mem_string(row->name);
    }
    line->row.pid = row->pid;
    line->row.tid = row->tid;
    line->row.flags = row->flags | (line->row.flags & ~TASK_EXITED);
    line->row.members = row->members > line->row.members ? row->members : line->row.members;
    line->row.seconds += seconds_present(row, table->interval);
    line->seen_ns = table->interval->end_ns;
    add_values(stats, &line->row, row);
    for (size_t i = 0; i < stats->columns->count; i++) {
        const struct column *column = &stats->columns->items[i];
        struct value value = row_value(row, column);
        if (!value_known(&value))
            continue;
        series_add(&line->series[i], value.amount / (column->metric ? 1 : row->seconds));
        if (value.state > line->series[i].state)
            line->series[i].state = value.state;
    }
}

static void free_line(const struct row_stats *stats, struct row_stats_line *line)
{
    for (size_t i = 0; i < stats->columns->count; i++)
        free(line->series[i].histogram.items);
    free(line->series);
    free((char *)line->row.name);
    free((struct value *)line->row.values);
}

static bool has_ended(const struct row_stats *stats, const struct row_stats_line *line)
{
    return line->seen_ns < stats->end_ns && line->row.key != OLDER_KEY;
}

static void fold_oldest(struct row_stats *stats, size_t excess)
{
    struct row older = line_of(stats, ROW_POOL, OLDER_KEY)->row;
    size_t kept = 0;

    for (struct row_stats_line *line = stats->items; line < stats->items + stats->count; line++) {
        if (excess == 0 || !has_ended(stats, line)) {
            stats->items[kept++] = *line;
            continue;
        }
        excess--;
        add_values(stats, &older, &line->row);
        older.members += line->row.members;
        older.flags |= line->row.flags;
        free_line(stats, line);
    }
    stats->count = kept;
    line_of(stats, ROW_POOL, OLDER_KEY)->row = older;
}

void row_stats_add(struct row_stats *stats, const struct table *table)
{
    const struct interval *interval = table->interval;

    if (stats->intervals++ == 0) {
        stats->event_count = table->event_count;
        stats->start_ns = interval->end_ns - interval->length_ns;
    }
    stats->end_ns = interval->end_ns;
    for (size_t i = 0; i < table->count; i++)
        add_row(stats, table, &table->items[i]);
    if (stats->count > table->count + MODEL_EXITED_MAX + 1)
        fold_oldest(stats, stats->count - table->count - MODEL_EXITED_MAX);
}

static int compare_lines(const void *a, const void *b)
{
    const struct row *first = a, *second = b;
    double more = second->values[EVENT_TASK_CLOCK].amount - first->values[EVENT_TASK_CLOCK].amount;

    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    if (first->kind == ROW_REGION)
        return strcmp(first->name, second->name);
    if (more != 0)
        return more > 0 ? 1 : -1;
    return (first->key > second->key) - (first->key < second->key);
}

void row_stats_finish(struct row_stats *stats, bool active_only)
{
    size_t kept = 0;

    for (struct row_stats_line *line = stats->items; line < stats->items + stats->count; line++) {
        struct row *row = &line->row;
        if (!row_kinds[row->kind].groups_threads || row->key == OLDER_KEY)
            row->seconds = (double)(stats->end_ns - stats->start_ns) / 1e9;
        if (active_only && row->kind != ROW_TOTAL && row->values[EVENT_TASK_CLOCK].amount == 0)
            free_line(stats, line);
        else
            stats->items[kept++] = *line;
    }
    stats->count = kept;
    if (kept > 1)
        qsort(stats->items, kept, sizeof *stats->items, compare_lines);
}

void row_stats_free(struct row_stats *stats)
{
    for (size_t i = 0; i < stats->count; i++)
        free_line(stats, &stats->items[i]);
    free(stats->items);
    *stats = (struct row_stats){0};
}
