/*
 * The pids that have been given out lately. Listing /proc walks every thread of the machine, so
 * trying these is cheaper while they are few.
 */
#ifndef PPTOP_COLLECT_THREADS_NEW_PIDS_H
#define PPTOP_COLLECT_THREADS_NEW_PIDS_H

#include "backends/proc/procfs.h"

#include <time.h>

enum { NEW_PIDS_MAX = 1024 };

/*
 * The latest pid at each of three looks. A pid is given out a moment before its process can be
 * seen, so all after `oldest` are to be tried. Start from all zeroes.
 */
struct new_pids {
    int oldest, previous, last;
};

/* False if they are too many or not known, so that /proc must be listed. */
static inline bool new_pids_look(struct new_pids *pids)
{
    int last = (int)procfs_last_pid();
    bool is_first = pids->last == 0;

    *pids = is_first ? (struct new_pids){last, last, last}
                     : (struct new_pids){pids->previous, pids->last, last};
    return !is_first && last > 0 && last >= pids->oldest && last - pids->oldest <= NEW_PIDS_MAX;
}

/* A thread has no such clock. */
static inline bool pid_is_process(int pid)
{
    clockid_t clock;

    return clock_getcpuclockid(pid, &clock) == 0;
}

#endif
