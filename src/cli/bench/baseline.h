/* stat --baseline: its options, and what is said about the outcome. */
#ifndef PPTOP_CLI_BENCH_BASELINE_H
#define PPTOP_CLI_BENCH_BASELINE_H

#include "cli/bench/benchmark.h"

/* Start from baseline_defaults, and let the options fill the first part. */
struct baseline {
    const char *path;
    struct option_list measures;
    struct gate gate;

    struct results results;
    struct notices verdicts; /* from baseline_judge: what got worse. They are notices too */
};

/* Takes a `struct baseline`. */
extern const struct option_spec baseline_options[];

void baseline_defaults(struct baseline *baseline);
/* Before the runs, so that a mistake costs no time. Does nothing without --baseline. */
bool baseline_load(struct baseline *baseline, struct benchmark *bench,
                   const struct results *current, struct error *error);
/* After the runs. Returns the exit status. */
int baseline_judge(struct baseline *baseline, struct benchmark *bench, struct results *current);

#endif
