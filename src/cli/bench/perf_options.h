/* The options that stat takes from `perf stat`, and those of perf's that it refuses. */
#ifndef PPTOP_CLI_BENCH_PERF_OPTIONS_H
#define PPTOP_CLI_BENCH_PERF_OPTIONS_H

#include "cli/bench/benchmark.h"

/* Start from all zeroes. */
struct perf_settings {
    const char *separator;
    bool json, no_csv_summary, summary, all_user, all_kernel, topdown, ignored;
    uint64_t interval_ns, interval_count, log_fd, detail;
};

/* The first takes a `struct perf_settings`, and the second a `struct benchmark`. */
extern const struct option_spec perf_options[], perf_run_options[];
extern const struct refused_option perf_refused_options[];

/* After parsing, once the target is known: checks the settings, and hands them to the benchmark. */
bool perf_settings_apply(struct perf_settings *settings, struct benchmark *bench,
                         struct error *error);

#endif
