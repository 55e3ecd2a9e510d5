/* The report of --summary, in each format. */
#ifndef PPTOP_IO_EXPORT_SUMMARY_PRINT_H
#define PPTOP_IO_EXPORT_SUMMARY_PRINT_H

#include "core/rows/summary_report.h"

void summary_print_text(struct buffer *out, const struct summary_report *report);
void summary_print_csv(struct buffer *out, const struct summary_report *report);
void summary_print_json(struct buffer *out, const struct summary_report *report);

#endif
