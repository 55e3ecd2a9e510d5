/*
 * Tells which threads of a process have run, where they have no rings to say so.
 *
 * A process's CPU clock is the exact sum of its threads' times in `schedstat`. If it has risen by
 * just what the threads that ran lately account for, no other thread has run. Anything else is a
 * mismatch, and all its threads are read.
 */
#ifndef PPTOP_COLLECT_THREADS_RUN_CHECK_H
#define PPTOP_COLLECT_THREADS_RUN_CHECK_H

#include "collect/threads/thread_table.h"

/* First in a tick: makes due the threads without rings that may have run, and asks for scans. */
void run_check_processes(struct thread_table *table);
/* The `schedstat` of a thread that the check has read in this tick; NULL if it must be read. */
const struct schedstat *run_check_schedstat(const struct thread *thread);

#endif
