/*
 * A helper process that starts the runs of a benchmark as pptop's children. They share its memory
 * until their exec, so that neither copying pptop nor discarding the copy is paid for each run, or
 * is in the run's time. Sharing pptop's own memory would put pptop's size into their peak.
 */
#ifndef PPTOP_COLLECT_LAUNCH_SPAWNER_H
#define PPTOP_COLLECT_LAUNCH_SPAWNER_H

#include "collect/launch/launch_request.h"

/* It must exec or exit. */
typedef void spawned_child(const struct launch_request *request, int gate_fd);

/* Forks the helper, unless it runs. It ends when pptop does. */
bool spawner_start(spawned_child *run);
/* Has the helper start a child. False if the request is too large, or the helper is gone. */
bool spawner_spawn(const struct launch_request *request, int gate_fd);

#endif
