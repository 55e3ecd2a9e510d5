#include "ui/figures.h"

#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>

static void add_event(struct figures *figures, const struct columns *columns, int event)
{
    const struct event *source = &columns->schema->events[event];
    int index = columns_find(columns, source->label);

    for (size_t i = 0; i < figures->count; i++)
        if (!figures->items[i].column.metric && figures->items[i].column.event == event)
            return;
    if (event != EVENT_TASK_CLOCK || index >= 0)
        *LIST_PUSH(figures) = (struct figure){.column = {.name = source->label, .event = event},
                                              .index = index,
                                              .group = columns->schema->plans[event].group};
}

static void add_operands(struct figures *figures, const struct columns *columns, int group)
{
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        for (size_t i = 0; i < column->formula.count; i++) {
            const struct step *step = &column->formula.items[i];
            if (step->kind == STEP_EVENT && columns->schema->plans[step->event].group == group)
                add_event(figures, columns, step->event);
        }
    }
}

void figures_list(struct figures *figures, const struct columns *columns)
{
    int groups = 0;

    if (figures->valid)
        return;
    figures->count = 0;
    for (size_t i = 0; i < columns->count; i++)
        if (columns->items[i].metric)
            *LIST_PUSH(figures) = (struct figure){.column = columns->items[i], .index = (int)i};
    for (size_t i = 0; i < columns->schema->count; i++)
        if (columns->schema->plans[i].group > groups)
            groups = columns->schema->plans[i].group;
    for (int group = 1; group <= groups; group++)
        add_operands(figures, columns, group);
    add_operands(figures, columns, 0);
}

static void take_samples(struct figures *figures, const struct track *track, size_t first,
                         size_t end)
{
    struct value values[EVENTS_MAX];
    struct row row;

    for (size_t position = first; position < end; position++) {
        if (!track_row(track, position, &row, values))
            continue;
        for (struct figure *figure = figures->items; figure < figures->items + figures->count;
             figure++) {
            struct value value =
                present_value(&row, &figure->column, track->model->schema, track->rate);
            if (!value_known(&value))
                continue;
            figure->samples[figure->all.n++] = value.amount;
            figure->unbounded = value.unbounded;
            figure->worst = value.state > figure->worst ? value.state : figure->worst;
        }
    }
}

static void compute(struct figures *figures, const struct track *track, uint64_t since, size_t last)
{
    struct interval *const *intervals = track->history->items;
    struct figure *end = figures->items + figures->count;
    size_t first = 0, mark = last + 1;

    while (first <= last && intervals[first]->index < since)
        first++;
    for (size_t position = first; position <= last; position++)
        mark = intervals[position]->marked ? position : mark;
    figures->mark_ns = mark <= last ? intervals[mark]->end_ns : 0;
    figures->storage = mem_reserve(figures->storage, &figures->storage_capacity,
                                   figures->count * (last + 1), sizeof(double));
    for (struct figure *figure = figures->items; figure < end; figure++) {
        figure->samples = figures->storage + (figure - figures->items) * (last + 1);
        figure->all.n = 0;
        figure->worst = VALUE_EXACT;
    }
    take_samples(figures, track, first, mark);
    for (struct figure *figure = figures->items; figure < end; figure++)
        figure->all = figure->before = statistics_summary(figure->samples, figure->all.n);
    if (!figures->mark_ns)
        return;
    take_samples(figures, track, mark + 1, last + 1);
    for (struct figure *figure = figures->items; figure < end; figure++) {
        figure->after = statistics_summary(figure->samples + figure->before.n,
                                           figure->all.n - figure->before.n);
        figure->all = statistics_summary(figure->samples, figure->all.n);
    }
}

void figures_update(struct figures *figures, const struct track *track, uint64_t since, size_t last)
{
    enum { FEW_SAMPLES = 50 };
    const struct interval *interval = track->history->items[last];
    struct value values[EVENTS_MAX];
    struct row row;
    bool present = track_row(track, last, &row, values);
    /* One sample more hardly moves the statistics of many: once a second is enough for those. */
    bool stale = !figures->valid || !row_id_equal(figures->row, row_id_of(track->row)) ||
                 interval->marked || figures->items->all.n < FEW_SAMPLES ||
                 interval->end_ns - figures->end_ns > 950 * NS_PER_MS;

    for (struct figure *figure = figures->items; figure < figures->items + figures->count;
         figure++) {
        figure->now = present
                          ? present_value(&row, &figure->column, track->model->schema, track->rate)
                          : (struct value){.state = VALUE_UNDEFINED};
        stale |= value_known(&figure->now) &&
                 !(figure->now.amount >= figure->all.min && figure->now.amount <= figure->all.max);
    }
    if (!stale)
        return;
    compute(figures, track, since, last);
    figures->valid = true;
    figures->row = row_id_of(track->row);
    figures->end_ns = interval->end_ns;
}

double figure_change_pct(const struct figure *figure, bool *clear)
{
    const struct summary *before = &figure->before, *after = &figure->after;
    double change = after->mean - before->mean;

    *clear = fabs(change) > 2 * hypot(before->stddev / sqrt((double)before->n),
                                      after->stddev / sqrt((double)after->n));
    return before->mean != 0 ? 100 * change / fabs(before->mean) : NAN;
}

double figure_spread_pct(const struct summary *summary)
{
    return summary->mean != 0 ? 100 * summary->stddev / fabs(summary->mean) : NAN;
}

void figure_histogram(const struct figure *figure, double *bins, int count)
{
    double range = figure->all.max - figure->all.min;

    for (int i = 0; i < count; i++)
        bins[i] = 0;
    for (size_t i = 0; i < figure->all.n && count > 0; i++)
        bins[range > 0
                 ? (int)fmin((figure->samples[i] - figure->all.min) / range * count, count - 1)
                 : 0]++;
}

void figures_free(struct figures *figures)
{
    free(figures->items);
    free(figures->storage);
}
