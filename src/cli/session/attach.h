/* Attaches to running targets, with a progress bar if that takes long. */
#ifndef PPTOP_CLI_SESSION_ATTACH_H
#define PPTOP_CLI_SESSION_ATTACH_H

#include "cli/session/loop.h"
#include "collect/monitor.h"

/* As monitor_attach. It handles the loop's signals meanwhile, and fails once `*signal` is set. */
struct monitor *attach_with_progress(struct backend_chain *chain, struct targets targets,
                                     const struct follow *follow, struct loop *loop,
                                     const int *signal, struct error *error);

#endif
