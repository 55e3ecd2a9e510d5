/* The report of one interval's table. */
#ifndef PPTOP_IO_EXPORT_INTERVAL_REPORT_H
#define PPTOP_IO_EXPORT_INTERVAL_REPORT_H

#include "core/rows/table.h"
#include "io/report/report.h"

/*
 * Adds the rows in the table's order. Only the first `event_count` events get columns of their own,
 * so that a schema that grows does not change a running export.
 */
void interval_report(struct report *report, const struct columns *columns, size_t event_count,
                     const struct table *table);
/* A cell "flags" with their names. */
void report_flags(struct report *report, unsigned flags);

#endif
