/* The report of pptop compare. The first of the finished results is the reference. */
#ifndef PPTOP_IO_BENCH_COMPARE_REPORT_H
#define PPTOP_IO_BENCH_COMPARE_REPORT_H

#include "io/bench/bench_cells.h"

struct contender {
    const char *name; /* the command or file as typed, and clean */
    const struct results *results;
};

void compare_report(struct report *report, const struct contender *contenders, size_t count);

#endif
