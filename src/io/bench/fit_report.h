/* The report of pptop fit. */
#ifndef PPTOP_IO_BENCH_FIT_REPORT_H
#define PPTOP_IO_BENCH_FIT_REPORT_H

#include "core/bench/scaling.h"
#include "io/bench/bench_cells.h"

void fit_report(struct report *report, const struct scaling *scaling);

#endif
