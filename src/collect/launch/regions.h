/* pptop's side of regions: what they are to read, and their sums as entries of a frame. */
#ifndef PPTOP_COLLECT_LAUNCH_REGIONS_H
#define PPTOP_COLLECT_LAUNCH_REGIONS_H

#include "collect/threads/thread_table.h"

/* Start from all zeroes. */
struct regions {
    struct region_seen *seen; /* by place in the shared table; NULL until a marker is used */
};

/* Adds the events that only regions have. Call it again whenever `wanted` is reset. */
bool regions_want(struct schema *schema, struct error *error);
/* Answers a thread that asks for its counters. */
void regions_lend(struct thread_table *table, struct thread *thread, struct delivery *delivery);
/* Adds the regions that have had calls to the thread table's frame, and the program's warnings. */
void regions_report(struct regions *regions, struct thread_table *table);
void regions_free(struct regions *regions);

#endif
