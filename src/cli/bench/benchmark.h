/* What stat, compare and fit share: their options, what they count, and where reports go. */
#ifndef PPTOP_CLI_BENCH_BENCHMARK_H
#define PPTOP_CLI_BENCH_BENCHMARK_H

#include "cli/bench/multipass.h"
#include "cli/bench/words.h"
#include "cli/session/run.h"
#include "io/bench/rowset.h"
#include "io/export/export.h"
#include "io/recording/recorder.h"

/* One command to measure. */
struct trial {
    struct words program; /* empty to attach */
    struct words prepare; /* or empty */
    struct results results;
};

/* Start from all zeroes, and let the options fill the first part. It is large: keep it static. */
struct benchmark {
    uint64_t runs, warmups;
    struct option_list prepares;
    const char *path, *record_path;
    bool ignore_failure, show_output, multipass;
    enum format format;
    struct provenance about; /* the label and the parameters */
    struct selection selection;
    struct runner runner;

    struct pass *passes; /* NULL without --multipass */
    size_t pass_count;
    struct sink sink;
    struct recorder recorder;
    struct buffer text; /* of the report */
    size_t notices_printed;
};

/* A `warmups` that no option has set. */
#define WARMUPS_UNSET UINT64_MAX

/* All take a `struct benchmark`. */
extern const struct option_spec run_options[], report_options[], show_output_options[];

/* Without -o, the report goes to the descriptor `stream`. */
bool benchmark_open_report(struct benchmark *bench, int stream, struct error *error);
/* The --prepare of a command, counted from 0; or NULL. */
const char *benchmark_prepare(const struct benchmark *bench, size_t command);
/* Checks the options against the number of commands, and plans the counting. */
bool benchmark_plan(struct benchmark *bench, size_t commands, struct error *error);
/* After planning. `command` is what reports call it; `prepare` may be NULL. */
void benchmark_init_trial(const struct benchmark *bench, struct trial *trial, const char *command,
                          const char *prepare);
void trial_free(struct trial *trial);

/* For a report in CSV or JSON. */
struct rowset benchmark_rowset(struct benchmark *bench);
/* Those that are new, unless they would get into the report. */
void benchmark_say_notices(struct benchmark *bench);
/* Writes `text` and the last notices. Returns the exit status: `status`, unless writing fails. */
int benchmark_finish(struct benchmark *bench, int status);
/* Says so if the two were measured on different processors, or with different privileges. */
void benchmark_check_alike(struct benchmark *bench, const struct results *reference,
                           const struct results *other, const char *name);
void benchmark_free(struct benchmark *bench);

#endif
