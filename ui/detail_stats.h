/* The statistics of the selected row, for each of its events and metrics. */
#ifndef PPTOP_UI_DETAIL_STATS_H
#define PPTOP_UI_DETAIL_STATS_H

#include "core/rows/history.h"
#include "core/series.h"

struct column_stats {
    struct column column; /* borrows its formula */
    int index;            /* among the columns; -1 for an event that is only an operand */
    int group;            /* on the PMU, or 0 */
    struct value now;
    struct series samples; /* sorted */
    struct summary all, before, after;
};

/* Start from all zeroes. */
struct detail_stats {
    struct column_stats *items;
    size_t count, capacity;
    uint64_t mark_ns; /* the end of the latest marked interval, which is on neither side; or 0 */
    /* What the statistics are of. Clear `valid` when the columns or the state change. */
    bool valid;
    struct row_id row;
    uint64_t end_ns;
};

/* Lists the metrics, the events of each PMU group, and the rest, unless `valid` is set. */
void detail_stats_list(struct detail_stats *stats, const struct columns *columns);
/* Takes the samples from the interval with the index `since` to the position `last`. */
void detail_stats_update(struct detail_stats *stats, const struct track *track, uint64_t since,
                         size_t last);
/* The change of the mean at the mark, or NAN; `clear` if it exceeds twice its standard error. */
double column_stats_change_pct(const struct column_stats *entry, bool *clear);
/* Counts the samples in equal bins from the least to the greatest. */
void column_stats_histogram(const struct column_stats *entry, double *bins, int count);
void detail_stats_free(struct detail_stats *stats);

#endif
