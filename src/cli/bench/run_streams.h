/* The standard streams of a benchmark's runs. */
#ifndef PPTOP_CLI_BENCH_RUN_STREAMS_H
#define PPTOP_CLI_BENCH_RUN_STREAMS_H

#include "cli/bench/benchmark.h"

/* Start from all zeroes. It must stay in place. A descriptor of 0 is none. */
struct run_streams {
    struct benchmark *bench;
    int discard_fd; /* none if the output is shown */
    int input_fd, output_fd;
    int pipe_fds[2];
    struct loop_handler readable;
    off_t input_start; /* negative unless pptop's own standard input is rewound */
};

/* Fails if a run would overwrite its input or a report. */
bool run_streams_open(struct run_streams *streams, struct benchmark *bench, bool repeats,
                      struct error *error);
/* Before each run: gives the session its streams, with any file at its start. */
bool run_streams_reset(struct run_streams *streams, struct error *error);
void run_streams_close(struct run_streams *streams);

#endif
