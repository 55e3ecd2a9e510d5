/* The recent intervals, within a bound on their number and their memory. */
#ifndef PPTOP_CORE_ROWS_HISTORY_H
#define PPTOP_CORE_ROWS_HISTORY_H

#include "core/rows/present.h"

enum { HISTORY_MAX = 1200, HISTORY_BYTES_MAX = 32 << 20 };

/* Start from all zeroes. */
struct history {
    struct interval *items[HISTORY_MAX + 1]; /* oldest first */
    size_t count, bytes;
};

/*
 * Takes over the interval, and frees older ones to make room. `held`, unless NULL, is the position
 * of one that must stay; it is kept up to date.
 */
void history_add(struct history *history, struct interval *interval, size_t *held);
/* Frees all but the newest, which it hands back; NULL if there is none. */
struct interval *history_drain(struct history *history);

/*
 * The values that rows had in any interval, row by row for all the schema's events, and whether
 * each row was there. Many sets cost little more than one.
 */
void rows_values_in(const struct model *model, const struct interval *interval,
                    const struct row *rows, size_t count, struct value *values, bool *were_there);

/* One row through time. */
struct track {
    const struct history *history;
    const struct model *model;
    const struct row *row;
    enum rate rate;
};

/* The row as it was at a position, in `values` for all events. False if it was not there. */
bool track_row(const struct track *track, size_t position, struct row *row, struct value *values);
/* As track_amounts for each of `row_count` rows, of which the track's is the first. */
void tracks_amounts(const struct track *track, size_t row_count, const struct column *column,
                    size_t last, double *amounts, size_t count);

/* A column's `count` amounts up to and with position `last`; NAN where there is none. */
static inline void track_amounts(const struct track *track, const struct column *column,
                                 size_t last, double *amounts, size_t count)
{
    tracks_amounts(track, 1, column, last, amounts, count);
}

#endif
