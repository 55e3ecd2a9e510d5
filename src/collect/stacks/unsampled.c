#include "collect/stacks/unsampled.h"

enum { SLACK_NS = 50000000 };

static uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

struct unsampled unsampled_take(struct time_account *account, const struct sampling_facts *facts)
{
    uint64_t gap = excess(account->cpu_ns, account->shown_ns);
    struct unsampled parts = {0};

    /* System time is only a bound: /proc has it in steps of 10 ms, and not after an exit. */
    if (!facts->sees_kernel && account->system_is_current)
        parts.kernel_ns = least(gap, excess(account->system_ns, account->kernel_ns));
    else if (!facts->sees_kernel && !facts->has_losses && !account->missed_start &&
             !account->began_midway)
        parts.kernel_ns = excess(gap, facts->unfinished_ns);
    gap -= parts.kernel_ns;
    if (account->began_midway && !account->missed_start) {
        account->shown_ns += gap;
        gap = 0;
    }
    account->began_midway = false;
    /* Samples have stopped coming, as they do after the exec of a set-user-ID program. */
    bool is_silent =
        !facts->has_losses && gap > facts->unfinished_ns + SLACK_NS + account->cpu_ns / 5;
    if (account->missed_start || is_silent)
        parts.not_sampled_ns = gap;
    else if (account->ended)
        parts.not_sampled_ns = least(gap, facts->unfinished_ns);
    if (account->ended)
        parts.unexplained_ns = gap - parts.not_sampled_ns;
    account->kernel_ns += parts.kernel_ns;
    account->shown_ns += parts.kernel_ns + parts.not_sampled_ns;
    return parts;
}

uint64_t unsampled_take_lost(struct sample_account *account)
{
    uint64_t known = account->reported_lost + excess(account->counted_lost, account->reported_lost);
    uint64_t lost = known + excess(account->inferred_lost, known);
    uint64_t added = excess(lost, account->shown_lost);

    account->shown_lost += added;
    return added;
}

uint64_t unsampled_take_events(struct sample_account *account, uint64_t counted, bool ring_is_full)
{
    uint64_t gap = excess(counted, account->weight + account->not_sampled);

    if (ring_is_full && account->weight > 0)
        account->inferred_lost =
            (uint64_t)((double)gap * (double)account->samples / (double)account->weight);
    if (ring_is_full || account->reported_lost > 0)
        return 0;
    account->not_sampled += gap;
    return gap;
}
