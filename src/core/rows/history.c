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

    table_rows_values(track->model, interval, track->row, 1, values, &was_there);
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
        table_rows_values(track->model, interval, track->row, row_count, values, were_there);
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
