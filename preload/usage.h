/* The calling thread's totals, as the kernel keeps them. */
#ifndef PPTOP_PRELOAD_USAGE_H
#define PPTOP_PRELOAD_USAGE_H

#include "protocol.h"

/* Reads at least the `wanted` USAGE_BITs, where it can. */
void usage_read(struct thread_usage *usage, uint32_t wanted);
/* All of them, and the thread's name. */
void usage_report(struct thread_report *report);

#endif
