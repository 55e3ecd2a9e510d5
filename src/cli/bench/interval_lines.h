/* stat -I: writes each interval to every output as it ends. */
#ifndef PPTOP_CLI_BENCH_INTERVAL_LINES_H
#define PPTOP_CLI_BENCH_INTERVAL_LINES_H

#include "cli/bench/window.h"
#include "io/bench/perf_lines.h"

/* Start from all zeroes, and set the first part. It must stay in place. */
struct interval_lines {
    struct session *session;
    const struct perf_lines *lines;
    const struct window *window;

    struct report *reports; /* one for each output */
};

/* After session_open. */
void interval_lines_listen(struct interval_lines *intervals);
/* Ends the outputs, with the totals of `focus` unless that is NULL, and frees the reports. */
bool interval_lines_finish(struct interval_lines *intervals, const struct results *results,
                           const struct subject *focus, struct error *error);

#endif
