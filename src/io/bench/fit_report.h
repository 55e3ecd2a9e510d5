/* The report of pptop fit. */
#ifndef PPTOP_IO_BENCH_FIT_REPORT_H
#define PPTOP_IO_BENCH_FIT_REPORT_H

#include "core/bench/scaling.h"
#include "io/bench/rowset.h"

void fit_text(struct buffer *out, const struct scaling *scaling);
void fit_rowset(struct rowset *rowset, const struct scaling *scaling,
                const struct notices *notices);

#endif
