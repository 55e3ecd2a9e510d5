/* The report of pptop compare. The first of the finished results is the reference. */
#ifndef PPTOP_IO_BENCH_COMPARE_REPORT_H
#define PPTOP_IO_BENCH_COMPARE_REPORT_H

#include "io/bench/rowset.h"

struct contender {
    const char *name; /* the command or file as typed, and clean */
    const struct results *results;
};

void compare_text(struct buffer *out, const struct contender *contenders, size_t count);
void compare_rowset(struct rowset *rowset, const struct contender *contenders, size_t count,
                    const struct notices *notices);

#endif
