/* What --summary reports: a line for each row of a digest, or for each of several recordings. */
#ifndef PPTOP_CORE_RECAP_H
#define PPTOP_CORE_RECAP_H

#include "core/digest.h"

struct recap_cell {
    struct value total; /* an event's count, or a metric of the totals */
    double per_s;       /* NAN for a metric, or an unknown count */
    struct summary samples;
    enum value_state samples_state; /* the worst of them */
};

struct recap_line {
    const char *kind;
    char *name;
    int pid, tid;
    unsigned flags;
    double seconds;
    struct recap_cell *cells; /* by column */
};

/* Start from all zeroes, and set `columns`. */
struct recap {
    const struct columns *columns;
    struct recap_line *items;
    size_t count, capacity;
    uint64_t intervals;
    /* Between recordings: by column, its `samples` are the statistics of their totals. */
    struct recap_cell *spread;
};

/* The digest must be finished. Its columns are matched by name. */
void recap_add_rows(struct recap *recap, const struct digest *digest);
void recap_add_recording(struct recap *recap, const struct digest *digest, const char *name);
void recap_find_spread(struct recap *recap);
/* How far the highest lies above the mean, in percent; NAN if the mean is not positive. */
double recap_imbalance_pct(const struct summary *spread);
void recap_free(struct recap *recap);

#endif
