/* The ratio that `perf stat` prints beside an event, under perf's own name for it. */
#ifndef PPTOP_IO_BENCH_PERF_RATIOS_H
#define PPTOP_IO_BENCH_PERF_RATIOS_H

#include "core/events/columns.h"

struct perf_ratio {
    double number; /* NAN if there is none */
    int decimals;
    const char *unit;
};

/*
 * `event` is -1 for duration_time. `values` are by event, and cover `seconds`. Only events that are
 * columns serve as divisors.
 */
struct perf_ratio perf_ratio_of(const struct columns *columns, int event,
                                const struct value *values, double seconds);

#endif
