/* Saves the table as shown. */
#ifndef PPTOP_CLI_SNAPSHOT_H
#define PPTOP_CLI_SNAPSHOT_H

#include "io/wall_clock.h"
#include "ui/dashboard_state.h"

/* To a new file in the current folder. The footer shows its name, or the failure. */
void snapshot_save(struct dashboard_state *dash, const struct wall_clock *clock);

#endif
