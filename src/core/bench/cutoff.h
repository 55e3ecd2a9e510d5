/*
 * Runs that --timeout ended. Their counts are lower bounds of the program's cost, unless every run
 * in a comparison was ended at the same limit: then they are windows of equal length.
 */
#ifndef PPTOP_CORE_BENCH_CUTOFF_H
#define PPTOP_CORE_BENCH_CUTOFF_H

#include "core/bench/results.h"
#include "core/error.h"

/*
 * Recordings of the first release do not say whether a run was cut off. Treats such results as
 * cut off at `limit_ns` if each of their runs lasted just that long.
 */
void cutoff_infer(struct results *results, const char *name, double limit_ns,
                  struct notices *notices);
/*
 * Before finished results are compared or reported together: marks those that were cut off as
 * lower bounds, unless all are windows of equal length. Adds a notice that says which it is.
 */
void cutoff_mark(struct results *const *sides, const char *const *names, size_t count,
                 struct notices *notices);

#endif
