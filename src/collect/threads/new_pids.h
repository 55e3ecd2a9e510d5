/*
 * The pids that have been given out lately. Listing /proc walks every thread of the machine, so
 * trying these is cheaper while they are few.
 */
#ifndef PPTOP_COLLECT_THREADS_NEW_PIDS_H
#define PPTOP_COLLECT_THREADS_NEW_PIDS_H

#include "backends/proc/procfs.h"
#include "collect/clock.h"

#include <time.h>

enum { NEW_PIDS_MAX = 1024 };
/* A pid is given out before its process can be seen, and a fork can be held up in between. */
#define NEW_PIDS_RETRY_NS (50 * NS_PER_MS)

/* Those after `oldest` and up to `last` are to be tried. Start from all zeroes. */
struct new_pids {
    int oldest, previous, last; /* `previous` was the last at the look before */
    int next_oldest, marked;    /* `marked` was the last at `marked_ns` */
    uint64_t marked_ns;
};

/* False if they are too many or not known, so that /proc must be listed. */
static inline bool new_pids_advance(struct new_pids *pids, int last, uint64_t now_ns)
{
    if (pids->last == 0) {
        *pids = (struct new_pids){last, last, last, last, last, now_ns};
        return false;
    }
    pids->oldest = pids->next_oldest;
    pids->previous = pids->last;
    pids->last = last;
    if (now_ns - pids->marked_ns >= NEW_PIDS_RETRY_NS) {
        pids->next_oldest = pids->marked;
        pids->marked = last;
        pids->marked_ns = now_ns;
    }
    return pids->oldest <= pids->previous && pids->previous <= last &&
           last - pids->oldest <= NEW_PIDS_MAX;
}

static inline bool new_pids_look(struct new_pids *pids)
{
    return new_pids_advance(pids, (int)procfs_last_pid(), clock_now());
}

/* Pids are given out in rising order, and wrap around. Those that are in use are passed over. */
static inline bool pid_is_between(int pid, int after, int last)
{
    return (unsigned)(pid - after - 1) < (unsigned)(last - after);
}

/* A thread has no such clock. */
static inline bool pid_is_process(int pid)
{
    clockid_t clock;

    return clock_getcpuclockid(pid, &clock) == 0;
}

#endif
