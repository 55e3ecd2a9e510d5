/* Saves the table as shown. */
#ifndef PPTOP_CLI_SNAPSHOT_H
#define PPTOP_CLI_SNAPSHOT_H

#include "ui/board.h"

/* To a new file in the current folder. The board's message gets its name, or the failure. */
void snapshot_save(struct board *board);

#endif
