#include "core/rows/history.h"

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

bool track_row(const struct track *track, size_t position, struct row *row, struct value *values)
{
    const struct interval *interval = track->history->items[position];

    *row = *track->row;
    row->values = values;
    row->seconds = (double)interval->length_ns / 1e9;
    return table_row_values(track->model, interval, track->row, values);
}

void track_amounts(const struct track *track, const struct column *column, size_t last,
                   double *amounts, size_t count)
{
    struct value values[track->model->schema->count];
    struct row row;

    for (size_t age = 0; age < count; age++) {
        struct value value = {.state = VALUE_UNDEFINED};
        if (age <= last && track_row(track, last - age, &row, values))
            value = present_value(&row, column, track->model->schema, track->rate);
        amounts[count - 1 - age] = value_amount(&value);
    }
}
