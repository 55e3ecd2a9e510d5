/* The report of one interval's table. */
#ifndef PPTOP_IO_EXPORT_INTERVAL_REPORT_H
#define PPTOP_IO_EXPORT_INTERVAL_REPORT_H

#include "core/rows/table.h"
#include "io/report/report.h"
#include "io/wall_clock.h"

/* What one export keeps between intervals. Start from all zeroes, and set the first three. */
struct interval_report {
    const struct columns *columns;
    bool with_cmdline;
    const struct wall_clock *clock; /* or NULL */
    size_t event_count;             /* of the first table: events that come later get no column */
    /* By place in the table, which most rows keep: their tid and name, already formatted. */
    struct row_identity *items;
    size_t count, capacity;
    struct buffer text;
};

/* Adds the rows in the table's order. */
void interval_report_add(struct interval_report *intervals, struct report *report,
                         const struct table *table);
void interval_report_free(struct interval_report *intervals);
/* A cell "flags" with their names. */
void report_flags(struct report *report, unsigned flags);

#endif
