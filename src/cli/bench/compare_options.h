/* The command line of pptop compare, which includes hyperfine's. */
#ifndef PPTOP_CLI_BENCH_COMPARE_OPTIONS_H
#define PPTOP_CLI_BENCH_COMPARE_OPTIONS_H

#include "cli/bench/benchmark.h"
#include "cli/bench/parameter_grid.h"
#include "io/bench/hyperfine_export.h"

/* Start from all zeroes. */
struct compare_options {
    char **operands;
    size_t operand_count;
    size_t count; /* of contenders: each operand with each combination of the parameters */
    struct option_list names;
    struct parameter_grid grid;
    bool no_shell, hides_report;
    enum time_unit unit;
    uint64_t min_runs, max_runs, budget_ns; /* 0 unless given */
};

/* Everything that the options set. */
struct compare_settings {
    struct compare_options options;
    struct benchmark bench;
};

/* Sets all but the benchmark's number of runs. */
bool compare_options_parse(struct compare_settings *settings, int argc, char **argv,
                           struct error *error);
/* Sets the benchmark's runs, and without -r the limits of its stop rule. */
void compare_options_set_runs(const struct compare_options *options, struct benchmark *bench,
                              size_t commands);

#endif
