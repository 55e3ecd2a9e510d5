#include "core/why/wait_group.h"

#include <math.h>

#define MEMORY_NS 1e9
#define ROUNDS_MIN 8
#define RETURNS_MIN 1.5
#define ALL_WAITING_MAX 0.2 /* a lock's waiters may all seem asleep while it changes hands */
#define ONE_OUTSIDE_MIN 0.5
#define FED_MAX 0.7 /* a runtime's timer threads run in some rounds by chance */

void wait_group_sample(struct wait_group *group, uint64_t ns, bool returned, bool fed)
{
    double kept = exp(-(double)ns / MEMORY_NS);

    group->rounds = kept * group->rounds + 1;
    group->all_waiting = kept * group->all_waiting + (group->waiting == group->members);
    group->one_outside = kept * group->one_outside + (group->waiting + 1 == group->members);
    group->returns = kept * group->returns + returned;
    group->fed_returns = kept * group->fed_returns + (returned && fed);
}

enum wait_verdict wait_group_verdict(const struct wait_group *group)
{
    bool one_at_a_time = group->one_outside >= ONE_OUTSIDE_MIN * group->rounds;

    if (group->members < 2 || group->rounds < ROUNDS_MIN || group->returns < RETURNS_MIN ||
        group->all_waiting > ALL_WAITING_MAX * group->rounds)
        return VERDICT_QUEUE;
    if (group->fed_returns > FED_MAX * group->returns)
        return one_at_a_time ? VERDICT_EITHER : VERDICT_QUEUE;
    return VERDICT_LOCK;
}
