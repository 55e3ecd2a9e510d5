/* Gives every part of every thread's time a cause, and a weight in the ranking. */
#ifndef PPTOP_CORE_WHY_PORTIONS_H
#define PPTOP_CORE_WHY_PORTIONS_H

#include "core/why/finding.h"
#include "core/why/thread_time.h"

/* Scores are in threads: 1 is one thread for all of the time watched. */
#define SCORE_LISTED 0.05
#define SCORE_LEADING 0.15 /* below this a program is at rest */
#define SCORE_UNKNOWN 0.18 /* of threads that come and go in a wait without a name */

struct portion {
    enum cause cause;
    const struct thread_time *thread;
    const struct wait_share *share; /* these two are NULL unless it is a sampled wait */
    const struct wait *wait;
    double ns;
    double credit_ns; /* what it counts for in the ranking */
    /*
     * If not 0, it is weak evidence: several threads of it count no more than one, and it has at
     * least this score if it fills half of a thread's time.
     */
    double least_score;
    bool is_queued;    /* it is time in the run queue, of which the cause is not known */
    const char *thing; /* for candidates.c */
};

struct portions {
    struct portion *items;
    size_t count, capacity;
};

/* The caller frees `items`. */
struct portions portions_make(const struct thread_times *times);

/* Of the time that the allowed processors were busy, the part that was not the target's. */
double portions_foreign_ns(const struct thread_times *times);
/* Whether the affinity mask keeps the target from processors that have time to spare. */
bool portions_mask_binds(const struct host_facts *host);

#endif
