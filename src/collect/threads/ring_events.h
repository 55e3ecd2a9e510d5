/* Acts on what the threads' rings announce: births, new names, execs and exits. */
#ifndef PPTOP_COLLECT_THREADS_RING_EVENTS_H
#define PPTOP_COLLECT_THREADS_RING_EVENTS_H

#include "collect/threads/discover.h"

/* Takes the records of a watched thread's ring. The thread may leave the table. */
void ring_events_serve(struct discovery *discovery, struct thread *thread, bool hung_up);

/* How long a thread of a program with libpptop has to announce itself, before pptop opens it. */
enum { RING_EVENTS_GRACE_MS = 2 };

/* Follows the expected threads that are overdue at `now_ns`. */
void ring_events_stop_expecting(struct discovery *discovery, uint64_t now_ns);

#endif
