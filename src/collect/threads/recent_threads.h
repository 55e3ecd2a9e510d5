/* The threads of a process that have run lately, and their share of its CPU clock. */
#ifndef PPTOP_COLLECT_THREADS_RECENT_THREADS_H
#define PPTOP_COLLECT_THREADS_RECENT_THREADS_H

#include "backends/proc/accounts.h"

struct recent_thread {
    unsigned idle_ticks;
    struct schedstat schedstat; /* as last read */
    struct account_files files;
};

/* Start from all zeroes. */
struct recent_threads {
    struct recent_thread *items; /* by rising tid */
    size_t count, capacity;
    uint64_t others_ns; /* the part of the clock that is not theirs; never too high */
};

/* NULL if it is not one of them. */
const struct recent_thread *recent_threads_find(const struct recent_threads *recent, int tid);
/* Does nothing for a thread that is there already. */
void recent_threads_add(struct recent_threads *recent, int pid, int tid);
/* Counts a tick, and drops those that had been idle for at least that many. */
void recent_threads_age(struct recent_threads *recent, unsigned ticks);
void recent_threads_free(struct recent_threads *recent);

#endif
