/* Measures once: a program from its exec to its end, or running processes for a while. */
#ifndef PPTOP_CLI_SESSION_RUN_H
#define PPTOP_CLI_SESSION_RUN_H

#include "cli/options.h"
#include "cli/session/loop.h"
#include "collect/monitor.h"
#include "io/recording/recording.h"

/* How it went. */
struct outcome {
    int status; /* the program's; 0 if the time limit ended it */
    bool timed_out;
    struct recorded_measure measures[5];
    size_t measure_count;
};

/* Gets each frame; the last one with the `outcome`, which is otherwise NULL. */
typedef bool frame_taker(void *context, const struct frame *frame, struct outcome *outcome,
                         struct error *error);

/* Start from all zeroes, and set the first part. */
struct runner {
    struct follow follow;
    struct option_ids pids;
    uint64_t timeout_ns;
    frame_taker *take;
    void *context;

    int signal; /* that asked pptop to end, or 0 */
    int terminations;
    bool timer_due;
    struct loop loop;
    struct launch launch;
};

bool runner_open(struct runner *runner, struct error *error);
void runner_close(struct runner *runner);

bool run_program(struct runner *runner, struct backend_chain *chain,
                 const struct launch_request *request, struct error *error);
/* Until the time limit, a signal or their end. */
bool run_attached(struct runner *runner, struct backend_chain *chain, struct error *error);
bool run_unmeasured(struct runner *runner, const struct launch_request *request, int *status,
                    struct error *error);

void outcome_add(struct outcome *outcome, const char *measure, int64_t value);

#endif
