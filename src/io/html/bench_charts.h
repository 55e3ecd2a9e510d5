/* The charts of stat, compare and fit in an HTML report. */
#ifndef PPTOP_IO_HTML_BENCH_CHARTS_H
#define PPTOP_IO_HTML_BENCH_CHARTS_H

#include "core/bench/comparison.h"
#include "core/bench/scaling.h"
#include "io/report/report.h"

/* One side of a comparison: a subject of some results. */
struct chart_side {
    char name[16];
    const struct results *results;
    const struct subject *subject; /* NULL if the results lack it */
};

/*
 * Each side's change from the first, if there are several, and then every run of each. If the sides
 * are the contenders of a `comparison`, the changes have its intervals; else it is NULL.
 */
void chart_runs(struct report *report, const struct chart_side *sides, size_t count,
                const struct comparison *comparison);
void chart_curve(struct report *report, const struct curve *curve);

#endif
