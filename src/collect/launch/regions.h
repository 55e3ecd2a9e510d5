/* pptop's side of regions: what they are to read, and their sums as entries of a frame. */
#ifndef PPTOP_COLLECT_LAUNCH_REGIONS_H
#define PPTOP_COLLECT_LAUNCH_REGIONS_H

#include "collect/launch/channel.h"
#include "collect/threads/thread_table.h"

/* Start from all zeroes, and set the first two. */
struct regions {
    struct thread_table *table;
    struct channel *channel;
    struct region_seen *seen; /* by place in the shared table; NULL until a marker is used */
};

/* Adds the events that only regions have. Call it again whenever `wanted` is reset. */
bool regions_want(struct schema *schema, struct error *error);
/* Answers a marker: MESSAGE_SHARE or MESSAGE_READ. `thread` may be NULL. */
void regions_serve(const struct regions *regions, struct thread *thread,
                   const struct message *message);
/* Adds the regions that have had calls to the frame, and the program's warnings. */
void regions_report(struct regions *regions, struct frame *frame);
void regions_free(struct regions *regions);

#endif
