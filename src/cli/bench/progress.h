/* A progress bar on standard error, if that is a terminal. It is never drawn during a run. */
#ifndef PPTOP_CLI_BENCH_PROGRESS_H
#define PPTOP_CLI_BENCH_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    uint64_t done, total;
    uint64_t most, budget_ns; /* set these if it may go on after `total` steps, up to either */
    uint64_t start_ns, drawn_ns;
    int column; /* from 1; 0 for no bar */
};

/* With `shares_terminal` it keeps to the right, out of the way of the program's output. */
void progress_start(struct progress *progress, uint64_t total, bool shares_terminal);
/* Before each step. */
void progress_step(struct progress *progress, const char *stage);
void progress_clear(struct progress *progress);

#endif
