/* The calling thread's totals, as the kernel keeps them. */
#ifndef PPTOP_PRELOAD_TALLY_H
#define PPTOP_PRELOAD_TALLY_H

#include "protocol.h"

/* Those that need no file. */
#define TALLIES_CHEAP (TALLY_BIT(TALLY_WAIT_TIME) - 1)

/* Takes at least the `wanted` TALLY_BITs, where it can. */
void tally_take(struct tallies *tallies, uint32_t wanted);

#endif
