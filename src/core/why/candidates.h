/* Portions that have the same cause and the same thing, taken together and ranked. */
#ifndef PPTOP_CORE_WHY_CANDIDATES_H
#define PPTOP_CORE_WHY_CANDIDATES_H

#include "core/why/portions.h"

struct candidate {
    enum cause cause;
    double score;
    /* Only those of its members: the threads that it takes a fair share of. In order of thread. */
    struct portions portions;
    struct {
        const struct thread_time **items;
        size_t count, capacity;
    } members;
    double running_ns;  /* of all threads: the time in it that is no wait */
    double ns, life_ns; /* the members' time in it, and all their time */
};

struct candidates {
    struct candidate *items;
    size_t count, capacity;
};

/* Whether it is for a lock that its threads wait for on a processor, and so has no waits. */
static inline bool candidate_spins(const struct candidate *candidate)
{
    return candidate->cause == CAUSE_LOCK && !candidate->portions.items[0].wait;
}

/* By falling score. It reorders the portions. */
struct candidates candidates_rank(struct portions *portions, double length_ns);
void candidates_free(struct candidates *candidates);

#endif
