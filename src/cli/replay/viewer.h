/* A recording on the dashboard. */
#ifndef PPTOP_CLI_VIEWER_H
#define PPTOP_CLI_VIEWER_H

#include "cli/replay/replay_input.h"
#include "cli/session/outputs.h"

/* Plays from `from_ns`, and never past `to_ns`, until the user leaves. The input has its index. */
bool viewer_run(struct replay_input *input, const struct outputs *outputs, uint64_t from_ns,
                uint64_t to_ns, bool mouse, struct error *error);

#endif
