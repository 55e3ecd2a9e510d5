/* The report of pptop stat. */
#ifndef PPTOP_IO_BENCH_STAT_REPORT_H
#define PPTOP_IO_BENCH_STAT_REPORT_H

#include "io/bench/bench_cells.h"

struct stat_report {
    const struct results *results; /* finished */
    const struct subject *focus;   /* shown in full in the text: the total, as a rule */
    struct units units;
    const struct gate *gate;       /* judged; NULL without a baseline */
    const struct catalog *catalog; /* for the metrics' advice; may be NULL */
    /* For the start of a document: what the gate found, or NULL, and whether it passed. */
    const struct notices *verdicts;
    bool passed;
};

void stat_report(struct report *report, const struct stat_report *stat);
/* Its form for people, and two parts of that: threads, pools, regions and collections; the gate. */
void stat_text(struct report *report, const struct stat_report *stat);
void parts_text(struct report *report, const struct stat_report *stat);
void gate_text(struct report *report, const struct gate *gate);

#endif
