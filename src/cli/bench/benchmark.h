/* What stat, compare and fit share: their options, what they count, and where reports go. */
#ifndef PPTOP_CLI_BENCH_BENCHMARK_H
#define PPTOP_CLI_BENCH_BENCHMARK_H

#include "cli/bench/multipass.h"
#include "cli/bench/words.h"
#include "cli/session/session.h"
#include "core/bench/verdict.h"

/* Shell commands that are not measured: around all runs of a command, and around each run. */
enum hook { HOOK_SETUP, HOOK_PREPARE, HOOK_CONCLUDE, HOOK_CLEANUP, HOOKS };

extern const char *const hook_options[HOOKS];

/* One command to measure. */
struct trial {
    struct words program;      /* empty to attach */
    struct words hooks[HOOKS]; /* each may be empty */
    struct results results;
    uint64_t warmup_ns; /* how long its first warm-up took, or 0 */
};

/* Lets a benchmark go on after its `runs`. */
struct stop_rule {
    uint64_t max_runs;
    uint64_t budget_ns; /* for all commands together */
    /* Asked after each round that leaves runs and time, about the trials that take turns. */
    bool (*is_settled)(void *context, struct trial *const *trials, size_t count);
    void *context;
};

/* Start from all zeroes, and let the options fill the first part. It is large: keep it static. */
struct benchmark {
    uint64_t runs, warmups;
    struct stop_rule stop_rule;           /* all zeroes for exactly `runs` */
    struct option_list hooks[HOOKS];      /* each for all commands, or for each command */
    const char *shell;                    /* of the hooks; NULL for /bin/sh */
    const char *input_path, *output_path; /* the runs' standard input and output; or NULL */
    bool pipes_output, hides_progress;
    bool syncs;
    bool ignore_failure, show_output, multipass;
    struct provenance about; /* the label and the parameters */
    struct selection selection;
    struct session session;

    struct pass *passes; /* NULL without --multipass */
    size_t pass_count;
    int last_status; /* of the latest run */
};

/* A `warmups` that no option has set. */
#define WARMUPS_UNSET UINT64_MAX

enum { RUNS_MAX = 1000000 };

option_taker benchmark_take_runs; /* uint64_t */

/* All take a `struct benchmark`. */
extern const struct option_spec run_options[], label_options[], show_output_options[];

/* Call it before the options are parsed. Without -o, the report goes to standard output. */
void benchmark_init(struct benchmark *bench, uint64_t runs, uint64_t warmups);
/*
 * Checks the options against the number of commands, plans the counting and opens the outputs. For
 * a launch, set the target's program first, to any of the commands.
 */
bool benchmark_plan(struct benchmark *bench, size_t commands, struct error *error);
/* After planning. `command` is what reports call it, and `index` its place among the commands. */
void benchmark_init_trial(const struct benchmark *bench, struct trial *trial, const char *command,
                          size_t index, const struct parameters *parameters);
void trial_free(struct trial *trial);

/* Fails if the runs' output would overwrite that file, which may be NULL. */
bool benchmark_spare_from_output(const struct benchmark *bench, const char *path,
                                 struct error *error);
/* One command's setup may undo another's, as when each builds the program. */
static inline bool benchmark_takes_turns(const struct benchmark *bench)
{
    return bench->hooks[HOOK_SETUP].count == 0 && bench->hooks[HOOK_CLEANUP].count == 0;
}

/* Whether a signal cut the runs short. For -p without --timeout, it is how a run ends. */
bool benchmark_was_interrupted(const struct benchmark *bench);
/* Prints the notices that are new, unless they would get into the report. */
void benchmark_print_notices(struct benchmark *bench);
/*
 * Writes the report, unless `write` is NULL, and prints the last notices. Returns the exit status:
 * `status`, unless writing fails.
 */
int benchmark_finish(struct benchmark *bench, int status, report_writer *write, void *context);
/* Fails if just one of the two is simulated. `name` is that of the `other`. */
bool benchmark_check_comparable(const struct results *reference, const struct results *other,
                                const char *name, struct error *error);
/* Warns if the two were measured on different processors, or with different privileges. */
void benchmark_check_alike(struct benchmark *bench, const struct results *reference,
                           const struct results *other, const char *name);
void benchmark_free(struct benchmark *bench);

#endif
