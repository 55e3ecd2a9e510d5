/* How each thread's blocked time divides among waits, as a frame and an interval carry it. */
#ifndef PPTOP_CORE_WHY_WAIT_SHARES_H
#define PPTOP_CORE_WHY_WAIT_SHARES_H

#include "core/why/wait_table.h"

/* The time of one thread in one wait, while the holder, if there is one, was doing one thing. */
struct wait_share {
    uint64_t task; /* its task_info's id */
    uint64_t ns;
    uint32_t wait;
    uint32_t samples; /* that saw it there, or saw that it had not moved */
    /*
     * Times that it was seen to have come there anew: a lower bound, close only for waits longer
     * than the time between samples. 0 for a thread that was there all along.
     */
    uint32_t arrivals;
    int holder;           /* the tid that was last seen to hold the lock; 0 if that is not known */
    uint32_t holder_wait; /* what the holder was in: a wait, WAIT_RUNNING or WAIT_NONE */
    /* In a thread's last share, if not 0: it stays in this wait from then until it has another. */
    uint64_t stays_from_ns;
};

/*
 * Start from all zeroes.
 *
 * In a frame, a thread that stays in its wait has no share, and a share in WAIT_RUNNING is time
 * on the run queue. An interval has neither rule: it has every thread's blocked time and nothing
 * else, and several shares may have the same thread and wait.
 */
struct wait_shares {
    const struct wait_table *table; /* NULL if waits have never been sampled */
    struct wait_share *items;
    size_t count, capacity;
};

/* Appends `more`, and takes over its table if it has one. */
void wait_shares_append(struct wait_shares *shares, const struct wait_shares *more);
void wait_shares_free(struct wait_shares *shares);

#endif
