/* The sentences that open the report of pptop compare. */
#ifndef PPTOP_IO_BENCH_CONCLUSION_TEXT_H
#define PPTOP_IO_BENCH_CONCLUSION_TEXT_H

#include "core/bench/comparison.h"
#include "io/report/report.h"

enum { CONTENDERS_MAX = 26 * 27 };

/* "A" to "Z", then "AA" to "ZZ". Returned by value, to be an argument. */
struct contender_letters {
    char text[3];
} contender_letters(size_t index);

/* A conclusion for each contender against the first, and the counters that explain it. */
void conclusion_text(struct report *report, const struct comparison *comparison);

#endif
