#include "ui/detail_stats.h"

#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>

static void add_event(struct detail_stats *stats, const struct columns *columns, int event)
{
    const struct event *source = &columns->schema->events[event];
    int index = columns_find(columns, source->label);

    for (size_t i = 0; i < stats->count; i++)
        if (!stats->items[i].column.metric && stats->items[i].column.event == event)
            return;
    if (event != EVENT_TASK_CLOCK || index >= 0)
        *LIST_PUSH(stats) = (struct column_stats){.column = {.name = source->label, .event = event},
                                                  .index = index,
                                                  .group = columns->schema->plans[event].group};
}

static void add_operands(struct detail_stats *stats, const struct columns *columns, int group)
{
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        for (size_t i = 0; i < column->formula.count; i++) {
            const struct step *step = &column->formula.items[i];
            if (step->kind == STEP_EVENT && columns->schema->plans[step->event].group == group)
                add_event(stats, columns, step->event);
        }
    }
}

static void remove_all(struct detail_stats *stats)
{
    while (stats->count > 0)
        series_free(&stats->items[--stats->count].samples);
}

void detail_stats_list(struct detail_stats *stats, const struct columns *columns)
{
    int groups = 0;

    if (stats->valid)
        return;
    remove_all(stats);
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].metric)
            *LIST_PUSH(stats) = (struct column_stats){.column = columns->items[i], .index = (int)i};
    for (size_t i = 0; i < columns->schema->count; i++)
        if (columns->schema->plans[i].group > groups)
            groups = columns->schema->plans[i].group;
    for (int group = 1; group <= groups; group++)
        add_operands(stats, columns, group);
    add_operands(stats, columns, 0);
}

static void take_samples(struct detail_stats *stats, const struct track *track, size_t first,
                         size_t end)
{
    struct value values[track->model->schema->count];
    struct row row;

    for (size_t position = first; position < end; position++) {
        if (!track_row(track, position, &row, values))
            continue;
        for (struct column_stats *entry = stats->items; entry < stats->items + stats->count;
             entry++) {
            struct value value =
                present_value(&row, &entry->column, track->model->schema, track->rate);
            series_add(&entry->samples, &value);
        }
    }
}

static void compute(struct detail_stats *stats, const struct track *track, uint64_t since,
                    size_t last)
{
    struct interval *const *intervals = track->history->items;
    struct column_stats *end = stats->items + stats->count;
    size_t first = 0, mark = last + 1;

    while (first <= last && intervals[first]->index < since)
        first++;
    for (size_t position = first; position <= last; position++)
        mark = intervals[position]->marked ? position : mark;
    stats->mark_ns = mark <= last ? intervals[mark]->end_ns : 0;
    for (struct column_stats *entry = stats->items; entry < end; entry++)
        entry->samples = (struct series){entry->samples.items, .capacity = entry->samples.capacity};
    take_samples(stats, track, first, mark);
    for (struct column_stats *entry = stats->items; entry < end; entry++)
        entry->all = entry->before = series_summary(&entry->samples);
    if (!stats->mark_ns)
        return;
    take_samples(stats, track, mark + 1, last + 1);
    for (struct column_stats *entry = stats->items; entry < end; entry++) {
        entry->after = statistics_summary(entry->samples.items + entry->before.n,
                                          entry->samples.count - entry->before.n);
        entry->all = series_summary(&entry->samples);
    }
}

void detail_stats_update(struct detail_stats *stats, const struct track *track, uint64_t since,
                         size_t last)
{
    enum { FEW_SAMPLES = 50 };
    const struct interval *interval = track->history->items[last];
    struct value values[track->model->schema->count];
    struct row row;
    bool present = track_row(track, last, &row, values);
    /* One sample more hardly moves the statistics of many: once a second is enough for those. */
    bool stale = !stats->valid || !row_id_equal(stats->row, row_id_of(track->row)) ||
                 interval->marked || stats->items->all.n < FEW_SAMPLES ||
                 interval->end_ns - stats->end_ns > 950 * NS_PER_MS;

    for (struct column_stats *entry = stats->items; entry < stats->items + stats->count; entry++) {
        entry->now = present
                         ? present_value(&row, &entry->column, track->model->schema, track->rate)
                         : (struct value){.state = VALUE_UNDEFINED};
        stale |= value_known(&entry->now) &&
                 !(entry->now.amount >= entry->all.min && entry->now.amount <= entry->all.max);
    }
    if (!stale)
        return;
    compute(stats, track, since, last);
    stats->valid = true;
    stats->row = row_id_of(track->row);
    stats->end_ns = interval->end_ns;
}

double column_stats_change_pct(const struct column_stats *entry, bool *clear)
{
    const struct summary *before = &entry->before, *after = &entry->after;
    double change = after->mean - before->mean;

    *clear = fabs(change) > 2 * hypot(before->stddev / sqrt((double)before->n),
                                      after->stddev / sqrt((double)after->n));
    return statistics_part_pct(change, before->mean);
}

void column_stats_histogram(const struct column_stats *entry, double *bins, int count)
{
    double range = entry->all.max - entry->all.min;

    for (int i = 0; i < count; i++)
        bins[i] = 0;
    for (size_t i = 0; i < entry->all.n && count > 0; i++)
        bins[range > 0
                 ? (int)fmin((entry->samples.items[i] - entry->all.min) / range * count, count - 1)
                 : 0]++;
}

void detail_stats_free(struct detail_stats *stats)
{
    remove_all(stats);
    free(stats->items);
}
