/*
 * A small process that waits for the dashboard to end. If pptop was killed it restores the
 * terminal; and it passes on what a launched program still writes, whose writes would otherwise
 * fail.
 */
#ifndef PPTOP_CLI_SCREEN_TERMINAL_GUARD_H
#define PPTOP_CLI_SCREEN_TERMINAL_GUARD_H

#include "cli/screen/terminal.h"

/* Sets `restored_fd`. `output_fd` is the master side of the program's terminal, or -1. */
void terminal_guard_start(struct terminal_backup *backup, int output_fd);

#endif
