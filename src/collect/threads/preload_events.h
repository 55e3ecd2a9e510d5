/* Takes on the threads that announce themselves through libpptop. */
#ifndef PPTOP_COLLECT_THREADS_PRELOAD_EVENTS_H
#define PPTOP_COLLECT_THREADS_PRELOAD_EVENTS_H

#include "collect/threads/discover.h"

/* Acts on a greeting, or on the news that a process is exiting. */
void preload_events_take(struct discovery *discovery, struct delivery *delivery);
/* The sender, which is followed from now on if it was not; NULL if it is gone. */
struct thread *preload_events_find(struct discovery *discovery, const struct message *message);

#endif
