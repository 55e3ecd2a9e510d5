/* The report of --summary. */
#ifndef PPTOP_IO_EXPORT_SUMMARY_REPORT_H
#define PPTOP_IO_EXPORT_SUMMARY_REPORT_H

#include "core/rows/row_stats.h"
#include "io/report/report.h"

/* Of finished statistics. */
void summary_report(struct report *report, const struct row_stats *stats);
/* Of lines that came from row_stats_take_total, and of the spread between them. */
void summary_report_recordings(struct report *report, const struct row_stats *stats);

#endif
