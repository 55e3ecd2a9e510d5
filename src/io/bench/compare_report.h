/* The report of pptop compare. The first of the finished results is the reference. */
#ifndef PPTOP_IO_BENCH_COMPARE_REPORT_H
#define PPTOP_IO_BENCH_COMPARE_REPORT_H

#include "core/bench/comparison.h"
#include "io/report/report.h"

void compare_report(struct report *report, const struct comparison *comparison);

#endif
