/* The list of processes that pptop shows when it is given no target. */
#ifndef PPTOP_CLI_PROCESSES_H
#define PPTOP_CLI_PROCESSES_H

#include "core/error.h"

/* Sets `*pid` to the user's choice, or to 0 if they left without one. */
bool processes_pick(int *pid, bool mouse, struct error *error);

#endif
