/* A tick's work on the threads. */
#ifndef PPTOP_COLLECT_THREADS_POLLING_H
#define PPTOP_COLLECT_THREADS_POLLING_H

#include "collect/threads/thread_table.h"

/*
 * Reads those that ran in the last tick. They go first, so that their readings are of the tick's
 * time even if thousands of idle threads have to be read too.
 */
void polling_read_active(struct thread_table *table, uint64_t now_ns);
/* Reads and reports the threads that may have run, from the index `first` on. */
void polling_read_threads(struct thread_table *table, size_t first, uint64_t now_ns);
/* Moves counters from idle threads to those that ran in this tick without any. */
void polling_move_counters(struct thread_table *table, uint64_t now_ns);

#endif
