/* The short summary that ends a launch: totals, and the busiest threads. */
#ifndef PPTOP_IO_EXPORT_EXIT_SUMMARY_H
#define PPTOP_IO_EXPORT_EXIT_SUMMARY_H

#include "io/report/report.h"

#include <sys/resource.h>

/* Adds the events that it shows to the schema. Call it again whenever `wanted` is reset. */
bool exit_summary_want(struct schema *schema, struct error *error);
/*
 * It is by thread; by program if there were many processes; or by the set of processes in `by`.
 * `last` is the model's latest interval. `usage` is the ended program's, from wait4, or NULL.
 */
void exit_summary_report(struct report *report, const struct model *model,
                         const struct interval *last, enum row_kind by, const struct rusage *usage);

#endif
