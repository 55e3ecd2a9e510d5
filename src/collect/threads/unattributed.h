/* Decides at each tick which processes' CPU balances are worth reading, and reports what they show.
 */
#ifndef PPTOP_COLLECT_THREADS_UNATTRIBUTED_H
#define PPTOP_COLLECT_THREADS_UNATTRIBUTED_H

#include "collect/threads/thread_table.h"

/* Start from all zeroes, and set the first two. */
struct unattributed {
    struct thread_table *table;
    bool children; /* whether child processes count */
    uint64_t id, unattributed_ns;
};

/* Before the threads are read. */
void unattributed_begin(struct unattributed *unattributed, uint64_t now_ns);
/* After it: adds the unattributed time to the frame, and forgets the processes that are gone. */
void unattributed_finish(struct unattributed *unattributed);

#endif
