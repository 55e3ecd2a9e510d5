/* Runs a benchmark's trials in rounds, each in a new order, so that drift affects all alike. */
#ifndef PPTOP_CLI_BENCH_ROUNDS_H
#define PPTOP_CLI_BENCH_ROUNDS_H

#include "cli/bench/benchmark.h"

/*
 * Leaves finished results of the runs that were completed, and notices of what went wrong.
 * Returns the exit status: 0, a failed run's, 128 plus a signal, or that of an error it printed.
 */
int rounds_run(struct benchmark *bench, struct trial *const *trials, size_t count);

#endif
