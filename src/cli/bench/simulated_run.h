/* Runs a session's program on the simulated processor. */
#ifndef PPTOP_CLI_BENCH_SIMULATED_RUN_H
#define PPTOP_CLI_BENCH_SIMULATED_RUN_H

#include "cli/session/session.h"

/*
 * In the place of session_run. `listener` takes the run's one frame, without a model or interval;
 * the frame's functions are added to `functions`.
 */
int simulated_run(struct session *session, struct stack_table *functions, struct listener listener);

#endif
