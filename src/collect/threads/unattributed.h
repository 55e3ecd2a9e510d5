/* The row of the work that the kernel charged to the processes and that no thread's row holds. */
#ifndef PPTOP_COLLECT_THREADS_UNATTRIBUTED_H
#define PPTOP_COLLECT_THREADS_UNATTRIBUTED_H

#include "collect/threads/thread_table.h"

struct unattributed_row {
    uint64_t id, totals[ACCOUNTS];
};

/* Start from all zeroes, and set the first two. */
struct unattributed {
    struct thread_table *table;
    bool children;                        /* whether child processes count */
    struct unattributed_row rest, denied; /* the second has all the work of PROCESS_DENIED */
};

/* Before a tick reads the threads. */
void unattributed_begin(const struct unattributed *unattributed);
/* After it: adds the row to the frame, and forgets the processes that have been reaped. */
void unattributed_finish(struct unattributed *unattributed);
/* After a new plan, whose events have no rows for the time so far. */
void unattributed_replan(const struct unattributed *unattributed, bool keeps_first);
/* Adds an entry for the row to the table's frame. */
void unattributed_report(struct unattributed *unattributed, const struct reading *readings);

#endif
