/*
 * A chart in an HTML report is JSON that data/report.js draws:
 *
 *     struct report chart = html_begin_chart("runs");
 *     report_text(&chart, "title", ...);
 *     html_end_chart(report, &chart);
 */
#ifndef PPTOP_IO_REPORT_HTML_H
#define PPTOP_IO_REPORT_HTML_H

#include "io/report/report.h"

/* `kind` names a function in the script's table `charts`. */
struct report html_begin_chart(const char *kind);
/* Frees the chart. */
void html_end_chart(struct report *report, struct report *chart);
/* A list of numbers, in which NAN becomes null. */
void html_numbers(struct report *chart, const char *name, const double *numbers, size_t count);

#endif
