#include "core/rows/row_stats.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct row older_row = {.kind = ROW_POOL, .key = UINT64_MAX, .name = "(older)"};

static int compare_identity(const struct row *a, const struct row *b)
{
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->key > b->key) - (a->key < b->key);
}

static struct row_stats_line *find_line(struct row_stats *stats, const struct row *row,
                                        const char *label, size_t most)
{
    size_t low = 0, high = stats->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;
        struct row_stats_line *line = &stats->items[middle];
        int order = label ? strcmp(line->label, label) : compare_identity(&line->row, row);
        if (order == 0)
            return line;
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    if (stats->count >= most)
        return NULL;
    /* A thread that existed before, under another name or before the span, counts from here. */
    const struct interval *interval = stats->interval;
    bool was_there = row->task && row->task->first_interval < interval->index;
    struct row_stats_line *line = LIST_INSERT(stats, low);
    struct value *values = mem_alloc((label ? 2 : 1) * stats->event_count, sizeof *values);
    *line = (struct row_stats_line){
        .row = {.kind = row->kind,
                .key = row->key,
                .name = mem_string(row->name),
                .values = values,
                .start_ns = was_there ? interval->end_ns - interval->length_ns : row->start_ns},
        .label = label ? mem_string(label) : NULL,
        .latest.values = values + stats->event_count,
        .samples = label ? NULL : mem_alloc(stats->columns->count, sizeof(struct series)),
    };
    return line;
}

static void add_values(const struct row_stats *stats, struct row *sum, const struct row *row)
{
    for (size_t i = 0; i < stats->event_count; i++)
        event_accumulate(&stats->columns->schema->events[i], (struct value *)&sum->values[i],
                         &row->values[i]);
}

static void add_latest(const struct row_stats *stats, struct row_stats_line *line,
                       const struct row *row)
{
    if (line->seen_ns != stats->end_ns) {
        memset((struct value *)line->latest.values, 0, stats->event_count * sizeof(struct value));
        line->latest.members = 0;
    }
    for (size_t i = 0; i < stats->event_count; i++)
        value_add((struct value *)&line->latest.values[i], &row->values[i]);
    line->latest.members += row->members;
    line->latest.seconds = row->seconds;
}

static void add_samples(const struct row_stats *stats, struct row_stats_line *line,
                        const struct row *row)
{
    for (size_t i = 0; i < stats->columns->count; i++) {
        const struct column *column = &stats->columns->items[i];
        struct value value = row_value(row, column);
        value.amount /= column_has_rate(column, stats->columns->schema) ? row->seconds : 1;
        series_add_rounded(&line->samples[i], &value);
    }
    line->sampled_seconds += row->seconds;
}

struct row_stats_line *row_stats_add_row(struct row_stats *stats, const struct row *row,
                                         const char *label, size_t most)
{
    struct row_stats_line *line = find_line(stats, row, label, most);

    if (!line)
        return NULL;
    if (strcmp(line->row.name, row->name) != 0) {
        free((char *)line->row.name);
        line->row.name = mem_string(row->name);
    }
    if (stats->with_cmdline && *row_cmdline(row) &&
        (!line->cmdline || strcmp(line->cmdline, row_cmdline(row)) != 0)) {
        free(line->cmdline);
        line->cmdline = mem_string(row_cmdline(row));
    }
    line->row.processes = line->row.ended + row->processes;
    line->row.ended += row->ended;
    line->row.pid = row->pid;
    line->row.tid = row->tid;
    line->row.flags = row->flags | (line->row.flags & ~TASK_EXITED);
    line->row.members = row->members > line->row.members ? row->members : line->row.members;
    line->row.end_ns = row->end_ns;
    add_values(stats, &line->row, row);
    (label ? add_latest : add_samples)(stats, line, row);
    line->seen_ns = stats->end_ns;
    if (row->kind == ROW_GC || row->kind == ROW_MUTATOR)
        *(row->kind == ROW_GC ? &stats->gc : &stats->mutator) = (struct value *)line->row.values;
    /* The mutator also has the work from before the first collection, when it had no row. */
    for (size_t i = 0; row->kind == ROW_TOTAL && stats->mutator && i < stats->event_count; i++)
        stats->mutator[i] = gc_mutator(&line->row.values[i], &stats->gc[i]);
    return line;
}

static void free_line(const struct row_stats *stats, struct row_stats_line *line)
{
    for (size_t i = 0; line->samples && i < stats->columns->count; i++)
        series_free(&line->samples[i]);
    free(line->samples);
    free(line->totals);
    free(line->label);
    free(line->cmdline);
    free((char *)line->row.name);
    free((struct value *)line->row.values);
}

void row_stats_remove(struct row_stats *stats,
                      bool (*goes)(const struct row_stats_line *line, void *context), void *context)
{
    size_t kept = 0;

    for (size_t i = 0; i < stats->count; i++) {
        if (goes(&stats->items[i], context))
            free_line(stats, &stats->items[i]);
        else
            stats->items[kept++] = stats->items[i];
    }
    stats->count = kept;
}

struct merging {
    const struct row_stats *stats;
    struct row older;
    size_t excess;
};

static bool merge_if_ended(const struct row_stats_line *line, void *context)
{
    struct merging *merging = context;

    if (merging->excess == 0 || line->seen_ns == merging->stats->end_ns ||
        line->row.key == older_row.key)
        return false;
    merging->excess--;
    add_values(merging->stats, &merging->older, &line->row);
    merging->older.members += line->row.members;
    merging->older.flags |= line->row.flags;
    return true;
}

void row_stats_begin(struct row_stats *stats, const struct table *table)
{
    if (stats->intervals++ == 0) {
        stats->by = table->options.by;
        stats->event_count = table->event_count;
        stats->start_ns = table->interval->end_ns - table->interval->length_ns;
    }
    stats->interval = table->interval;
    stats->end_ns = table->interval->end_ns;
}

void row_stats_add(struct row_stats *stats, const struct table *table)
{
    row_stats_begin(stats, table);
    for (size_t i = 0; i < table->count; i++)
        row_stats_add_row(stats, &table->items[i], NULL, SIZE_MAX);
    if (stats->count <= table->count + MODEL_EXITED_MAX + 1)
        return;
    struct merging merging = {stats, .excess = stats->count - table->count - MODEL_EXITED_MAX};
    merging.older = find_line(stats, &older_row, NULL, SIZE_MAX)->row;
    row_stats_remove(stats, merge_if_ended, &merging);
    find_line(stats, &older_row, NULL, SIZE_MAX)->row = merging.older;
}

static int compare_lines(const void *a, const void *b)
{
    const struct row *first = a, *second = b;

    if (first->kind != second->kind)
        return compare_identity(first, second);
    return first->kind == ROW_REGION ? strcmp(first->name, second->name) : row_compare_cpu(a, b);
}

static bool is_idle(const struct row_stats_line *line, void *context)
{
    (void)context;
    return line->row.kind != ROW_TOTAL && line->row.values[EVENT_TASK_CLOCK].amount == 0;
}

void row_stats_finish(struct row_stats *stats, bool active_only)
{
    const struct columns *columns = stats->columns;

    for (size_t l = 0; l < stats->count; l++) {
        struct row *row = &stats->items[l].row;
        if (!row_kinds[row->kind].groups_threads || row->key == older_row.key) {
            row->start_ns = stats->start_ns;
            row->end_ns = stats->end_ns;
        }
        row_use_own_time(row, stats->gc, columns->schema, stats->event_count);
        row->flags = row_flags(row, columns);
        stats->items[l].totals = mem_alloc(columns->count, sizeof(struct value));
        for (size_t i = 0; i < columns->count; i++)
            stats->items[l].totals[i] = row_value(row, &columns->items[i]);
    }
    if (active_only)
        row_stats_remove(stats, is_idle, NULL);
    if (stats->count > 1)
        qsort(stats->items, stats->count, sizeof *stats->items, compare_lines);
}

void row_stats_take_total(struct row_stats *stats, struct row_stats *from, const char *name)
{
    const struct row_stats_line *total = &from->items[from->count - 1];
    const struct row row = {.kind = ROW_TOTAL, .key = stats->count, .name = name};

    stats->event_count = 1;
    struct row_stats_line *line = find_line(stats, &row, NULL, SIZE_MAX);
    line->row.flags = total->row.flags;
    line->row.seconds = total->row.seconds;
    line->sampled_seconds = total->sampled_seconds;
    line->totals = mem_alloc(stats->columns->count, sizeof *line->totals);
    for (size_t i = 0; i < stats->columns->count; i++) {
        int own = columns_find(from->columns, stats->columns->items[i].name);
        line->totals[i] = own < 0 ? (struct value){.state = VALUE_NOT_COUNTED} : total->totals[own];
        if (own >= 0) {
            line->samples[i] = total->samples[own];
            total->samples[own] = (struct series){0};
        }
    }
}

void row_stats_free(struct row_stats *stats)
{
    for (size_t i = 0; i < stats->count; i++)
        free_line(stats, &stats->items[i]);
    free(stats->items);
    *stats = (struct row_stats){0};
}
