/*
 * Looks at a command before it runs, so that a run which needs only totals is spared libpptop,
 * whose loading would add to the counts of every exec.
 */
#ifndef PPTOP_COLLECT_LAUNCH_COMMAND_SCAN_H
#define PPTOP_COLLECT_LAUNCH_COMMAND_SCAN_H

#include <stdbool.h>

/*
 * Whether the command, the programs and scripts that it names, or their libraries show signs of
 * markers, of a garbage collector, or of Python or SBCL. `collectors` is as in `struct follow`.
 * Answers are remembered.
 */
bool command_needs_library(char *const *argv, const char *collectors);

#endif
