/* What --summary reports: a line for each row of a row statistics, or for each of several
 * recordings. */
#ifndef PPTOP_CORE_ROWS_SUMMARY_REPORT_H
#define PPTOP_CORE_ROWS_SUMMARY_REPORT_H

#include "core/rows/row_stats.h"

struct summary_report_cell {
    struct value total; /* an event's count, or a metric of the totals */
    double per_s;       /* NAN for a metric, or an unknown count */
    struct summary samples;
    enum value_state samples_state; /* the worst of them */
};

struct summary_report_line {
    const char *kind;
    char *name;
    int pid, tid;
    unsigned flags;
    double seconds;
    struct summary_report_cell *cells; /* by column */
};

/* Start from all zeroes, and set `columns`. */
struct summary_report {
    const struct columns *columns;
    struct summary_report_line *items;
    size_t count, capacity;
    uint64_t intervals;
    /* Between recordings: by column, its `samples` are the statistics of their totals. */
    struct summary_report_cell *spread;
};

/* The row statistics must be finished. Its columns are matched by name. */
void summary_report_add_rows(struct summary_report *report, const struct row_stats *stats);
void summary_report_add_recording(struct summary_report *report, const struct row_stats *stats,
                                  const char *name);
void summary_report_find_spread(struct summary_report *report);
/* How far the highest lies above the mean, in percent; NAN if the mean is not positive. */
double summary_report_imbalance_pct(const struct summary *spread);
void summary_report_free(struct summary_report *report);

#endif
