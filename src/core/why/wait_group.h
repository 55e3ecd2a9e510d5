/*
 * Tells a lock from a queue where both block in the same call, as with a semaphore. The threads
 * that share a lock cannot all be waiting, and they wake each other. Those that share a queue are
 * often all waiting, and wake only when some other thread has run.
 */
#ifndef PPTOP_CORE_WHY_WAIT_GROUP_H
#define PPTOP_CORE_WHY_WAIT_GROUP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum wait_verdict { VERDICT_QUEUE, VERDICT_LOCK, VERDICT_EITHER, VERDICTS };

/* Start from all zeroes. */
struct wait_group {
    size_t members, waiting;
    bool is_likely_queue; /* so that it takes more evidence to be a lock */
    /* Numbers of rounds of samples, in which the older ones count for less. */
    double rounds, all_waiting, one_outside, wakes, fed_wakes;
    bool was_fed;
};

/*
 * One round of samples, `ns` after the one before. `woke`: a member that was waiting has
 * run. `fed`: a thread of the process that is no member ran too, or there is another reason to
 * doubt that members woke each other.
 */
void wait_group_sample(struct wait_group *group, uint64_t ns, bool woke, bool fed);
enum wait_verdict wait_group_verdict(const struct wait_group *group);

#endif
