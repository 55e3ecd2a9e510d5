#include "core/why/wait_group.h"

#include <math.h>

#define MEMORY_NS 1e9
#define ROUNDS_MIN 8
#define WAKES_MIN 1.5
#define ALL_WAITING_MAX 0.2 /* a lock's waiters may all seem asleep while it changes hands */
#define ONE_OUTSIDE_MIN 0.5
#define FED_MAX 0.7 /* a runtime's timer threads run in some rounds by chance */
#define FED_MAX_IF_LIKELY_QUEUE 0.4

void wait_group_sample(struct wait_group *group, uint64_t ns, bool woke, bool fed)
{
    double kept = exp(-(double)ns / MEMORY_NS);

    group->rounds = kept * group->rounds + 1;
    group->all_waiting = kept * group->all_waiting + (group->waiting == group->members);
    group->one_outside = kept * group->one_outside + (group->waiting + 1 == group->members);
    group->wakes = kept * group->wakes + woke;
    group->fed_wakes = kept * group->fed_wakes + (woke && (fed || group->was_fed));
    /* A thread that is woken may not run until the next round. */
    group->was_fed = fed && !woke;
}

enum wait_verdict wait_group_verdict(const struct wait_group *group)
{
    bool one_at_a_time = group->one_outside >= ONE_OUTSIDE_MIN * group->rounds;

    if (group->members < 2 || group->rounds < ROUNDS_MIN || group->wakes < WAKES_MIN ||
        group->all_waiting > ALL_WAITING_MAX * group->rounds)
        return VERDICT_QUEUE;
    if (group->fed_wakes >
        (group->is_likely_queue ? FED_MAX_IF_LIKELY_QUEUE : FED_MAX) * group->wakes)
        return one_at_a_time ? VERDICT_EITHER : VERDICT_QUEUE;
    return VERDICT_LOCK;
}
