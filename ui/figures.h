/* The statistics of the selected row, for each of its events and metrics. */
#ifndef PPTOP_UI_FIGURES_H
#define PPTOP_UI_FIGURES_H

#include "core/rows/history.h"
#include "core/statistics.h"

struct figure {
    struct column column; /* borrows its formula */
    int index;            /* among the columns; -1 for an event that is only an operand */
    int group;            /* on the PMU, or 0 */
    struct value now;
    enum value_state worst; /* of its samples */
    bool unbounded;         /* as in `struct value` */
    double *samples;        /* `all.n` of them, sorted */
    struct summary all, before, after;
};

/* Start from all zeroes. */
struct figures {
    struct figure *items;
    size_t count, capacity;
    double *storage;
    size_t storage_capacity;
    uint64_t mark_ns; /* the end of the latest marked interval, which is on neither side; or 0 */
    /* What the statistics are of. Clear `valid` when the columns or the state change. */
    bool valid;
    struct row_id row;
    uint64_t end_ns;
};

/* Lists the metrics, the events of each PMU group, and the rest. Does nothing while they are valid.
 */
void figures_list(struct figures *figures, const struct columns *columns);
/* Takes the samples from the interval with the index `since` to the position `last`. */
void figures_update(struct figures *figures, const struct track *track, uint64_t since,
                    size_t last);
/* The change of the mean at the mark, or NAN; `clear` if it exceeds twice its standard error. */
double figure_change_pct(const struct figure *figure, bool *clear);
/* The standard deviation as a share of the mean, or NAN. */
double figure_spread_pct(const struct summary *summary);
/* Counts the samples in equal bins from the least to the greatest. */
void figure_histogram(const struct figure *figure, double *bins, int count);
void figures_free(struct figures *figures);

#endif
