/* Warnings that the runs of a comparison were disturbed. */
#ifndef PPTOP_CLI_BENCH_RUN_WARNINGS_H
#define PPTOP_CLI_BENCH_RUN_WARNINGS_H

#include "cli/bench/benchmark.h"
#include "collect/host/processors.h"

struct machine_watch {
    struct processor_mask allowed;
    struct processor_times times;
    uint64_t start_ns;
    double own_ns;
};

void machine_watch_start(struct machine_watch *watch);
/* Warns if other programs kept the processors busy meanwhile. */
void machine_watch_end(struct machine_watch *watch, struct notices *notices);

/* For finished results. */
void warn_of_slow_first_run(const struct trial *trial, const char *name, struct notices *notices);

#endif
