/* Divides one thread's blocked time among the waits that its samples saw. */
#ifndef PPTOP_CORE_WHY_WAIT_TALLY_H
#define PPTOP_CORE_WHY_WAIT_TALLY_H

#include "core/why/wait_group.h"
#include "core/why/wait_shares.h"

/* What one sample saw. */
struct sighting {
    uint32_t waits[VERDICTS]; /* by its group's verdict; all the same if it has no group */
    int holder;
    uint32_t holder_wait;
};

static inline struct sighting sighting_of(uint32_t wait)
{
    return (struct sighting){.waits = {wait, wait, wait}};
}

struct tally_item {
    struct sighting seen;
    uint64_t certain_ns; /* between two samples, in which the thread did not run */
    uint64_t likely_ns;  /* beside a sample, in which it did */
    uint32_t samples, arrivals;
};

/* Start from all zeroes, and set the first two. Times are since measuring began. */
struct wait_tally {
    uint64_t start_ns; /* of its part of the interval */
    uint64_t seen_ns;  /* up to which its time is in the items */
    struct sighting current, last_blocked;
    uint64_t moved_after_ns, moved_before_ns; /* the samples between which it last ran */
    uint64_t unplaced_ns; /* of the latest sample; it joins the items once its holder is known */
    bool has_arrived;
    int64_t queued_to_report_ns; /* negative if more was reported than the kernel has */
    struct wait_share stay;      /* as last reported */
    struct tally_item *items;
    size_t count, capacity;
};

/* What the kernel counted for the thread in the interval. */
struct thread_times {
    uint64_t task, end_ns;
    uint64_t cpu_ns, queued_ns;
    bool ran;
    bool never_blocked; /* it is known to have made no voluntary switch */
};

/* The thread has not run up to then. */
void wait_tally_stay(struct wait_tally *tally, uint64_t until_ns);
/* It has run since `seen_ns`, or is seen for the first time. */
void wait_tally_move(struct wait_tally *tally, uint64_t now_ns, const struct sighting *seen);
/* What the holder of its lock is in at this sample. */
void wait_tally_set_holder(struct wait_tally *tally, uint64_t now_ns, int holder, uint32_t wait);
/*
 * Ends the interval. Appends shares that, with the CPU time, add up to the thread's part of it;
 * none if the thread stays in the wait that it was last reported to stay in.
 */
void wait_tally_finish(struct wait_tally *tally, const struct thread_times *times,
                       enum wait_verdict verdict, struct wait_shares *shares);
void wait_tally_free(struct wait_tally *tally);

#endif
