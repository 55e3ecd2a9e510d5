/* The report of pptop stat. */
#ifndef PPTOP_IO_BENCH_STAT_REPORT_H
#define PPTOP_IO_BENCH_STAT_REPORT_H

#include "core/bench/verdict.h"
#include "io/bench/rowset.h"

struct stat_report {
    const struct results *results; /* finished */
    const struct subject *focus;   /* shown in full in the text: the total, as a rule */
    struct units units;
    const struct gate *gate; /* judged; NULL without a baseline */
};

void stat_text(struct buffer *out, const struct stat_report *report);
void stat_rowset(struct rowset *rowset, const struct stat_report *report,
                 const struct notices *notices);
/* The tables of threads, pools, regions and their calls, and the collector. */
void parts_text(struct buffer *out, const struct stat_report *report);
/* The gated rows against the baseline. */
void gate_text(struct buffer *out, const struct gate *gate);

#endif
