#include "core/rows/history.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The oldest; but an old held interval keeps those before it, so the one after it goes. */
static size_t least_needed(const struct history *history, const size_t *held)
{
    return held && *held < history->count / 2 && *held + 2 < history->count ? *held + 1 : 0;
}

void history_add(struct history *history, struct interval *interval, size_t *held)
{
    history->items[history->count++] = interval;
    history->bytes += interval->size;
    while (history->count > HISTORY_MAX ||
           (history->bytes > HISTORY_BYTES_MAX && history->count > 2)) {
        size_t at = least_needed(history, held);
        history->bytes -= history->items[at]->size;
        interval_free(history->items[at]);
        history->count--;
        memmove(&history->items[at], &history->items[at + 1],
                (history->count - at) * sizeof *history->items);
        if (held && at < *held)
            --*held;
    }
}

struct interval *history_drain(struct history *history)
{
    struct interval *newest = history->count ? history->items[--history->count] : NULL;

    while (history->count > 0)
        interval_free(history->items[--history->count]);
    history->bytes = 0;
    return newest;
}

static void sum_sets(const struct interval *interval, enum row_kind kind, const struct row *rows,
                     size_t count, struct value *values, size_t event_count)
{
    for (size_t s = 0; s < interval->sample_count; s++) {
        const struct sample *sample = &interval->samples[s];
        const struct thread_group *group = sample->values ? task_group(sample->task, kind) : NULL;
        size_t at = group ? 0 : count;
        while (at < count && (rows[at].key != group->id || rows[at].kind != kind))
            at++;
        for (size_t i = 0; at < count && i < interval->event_count; i++)
            value_add(&values[at * event_count + i], &sample->values[i]);
    }
}

static bool had_members(const struct row *set, uint64_t interval)
{
    const struct thread_group *group = task_group(set->task, set->kind);

    return group && group->first_interval <= interval &&
           (group->live > 0 || interval <= group->last_interval);
}

/* A set's values are still to be summed. */
static bool find_values(const struct model *model, const struct interval *interval,
                        const struct row *row, struct value *values)
{
    bool is_set = row_kinds[row->kind].is_set;
    const struct sample *sample =
        is_set || row_kinds[row->kind].is_unique ? NULL : interval_find(interval, row->key);
    const struct value *found = row->kind == ROW_TOTAL     ? interval->total
                                : row->kind == ROW_GC      ? interval->gc
                                : row->kind == ROW_MUTATOR ? interval->mutator
                                : sample                   ? sample->values
                                                           : NULL;

    row_values_pad(values, model->schema->count, found ? found : interval->idle,
                   interval->event_count);
    if (is_set)
        return had_members(row, interval->index);
    if (row->kind == ROW_REGION && !found)
        row_values_of_idle_region(model, row->task, values);
    if (row->kind == ROW_GC || row->kind == ROW_MUTATOR)
        return found != NULL;
    return row->kind == ROW_TOTAL || (row->task->first_interval <= interval->index &&
                                      interval->index <= row->task->last_interval);
}

void rows_values_in(const struct model *model, const struct interval *interval,
                    const struct row *rows, size_t count, struct value *values, bool *were_there)
{
    bool has_kind[ROW_KINDS] = {false};

    for (size_t i = 0; i < count; i++) {
        were_there[i] = find_values(model, interval, &rows[i], values + i * model->schema->count);
        has_kind[rows[i].kind] = true;
    }
    for (enum row_kind kind = 0; kind < ROW_KINDS; kind++)
        if (has_kind[kind] && row_kinds[kind].is_set)
            sum_sets(interval, kind, rows, count, values, model->schema->count);
}

static struct row row_in(const struct interval *interval, struct row row,
                         const struct value *values)
{
    row.values = values;
    row.seconds = (double)interval->length_ns / 1e9;
    return row;
}

bool track_row(const struct track *track, size_t position, struct row *row, struct value *values)
{
    const struct interval *interval = track->history->items[position];
    bool was_there;

    rows_values_in(track->model, interval, track->row, 1, values, &was_there);
    *row = row_in(interval, *track->row, values);
    return was_there;
}

void tracks_amounts(const struct track *track, size_t row_count, const struct column *column,
                    size_t last, double *amounts, size_t count)
{
    const struct schema *schema = track->model->schema;
    struct value *values = mem_alloc(row_count * schema->count, sizeof *values);
    bool *were_there = mem_alloc(row_count, sizeof *were_there);

    for (size_t i = 0; i < row_count * count; i++)
        amounts[i] = NAN;
    for (size_t age = 0; age < count && age <= last; age++) {
        const struct interval *interval = track->history->items[last - age];
        rows_values_in(track->model, interval, track->row, row_count, values, were_there);
        for (size_t i = 0; i < row_count; i++) {
            if (!were_there[i])
                continue;
            const struct row row = row_in(interval, track->row[i], values + i * schema->count);
            const struct value value = present_value(&row, column, schema, track->rate);
            amounts[(i + 1) * count - 1 - age] = value_amount(&value);
        }
    }
    free(values);
    free(were_there);
}
