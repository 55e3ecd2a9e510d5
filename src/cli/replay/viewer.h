/* A recording on the dashboard. */
#ifndef PPTOP_CLI_VIEWER_H
#define PPTOP_CLI_VIEWER_H

#include "cli/outputs.h"
#include "cli/replay/tape.h"

/* Plays from `from_ns`, and never past `to_ns`, until the user leaves. The tape has its index. */
bool viewer_run(struct tape *tape, const struct outputs *outputs, uint64_t from_ns, uint64_t to_ns,
                bool mouse, struct error *error);

#endif
