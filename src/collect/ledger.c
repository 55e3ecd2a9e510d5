#include "collect/ledger.h"

#include "backends/procfs.h"
#include "collect/clock.h"

void ledger_init(struct ledger *ledger, int pid, bool from_birth)
{
    *ledger = (struct ledger){.pid = pid};
    if (clock_getcpuclockid(pid, &ledger->clock) != 0)
        ledger->pid = 0;
    if (from_birth)
        return;
    ledger_read_own(ledger);
    ledger_read_children(ledger);
    ledger->own_balance = ledger->children_balance = 0;
    ledger->shown = ledger->own + ledger->children;
}

static void charge(uint64_t *last, int64_t *balance, uint64_t now)
{
    if (now <= *last)
        return;
    *balance += (int64_t)(now - *last);
    *last = now;
}

void ledger_read_own(struct ledger *ledger)
{
    uint64_t now;

    if (ledger->pid && clock_read(ledger->clock, &now))
        charge(&ledger->own, &ledger->own_balance, now);
}

void ledger_read_children(struct ledger *ledger)
{
    struct procfs_stat stat;

    /* Each thread's file has this figure, and does not add up all the threads first. */
    if (ledger->pid && procfs_stat(ledger->pid, ledger->pid, &stat))
        charge(&ledger->children, &ledger->children_balance, stat.children_ns);
}

void ledger_credit_row(struct ledger *ledger, uint64_t cpu_ns)
{
    ledger->own_balance -= (int64_t)cpu_ns;
    ledger->shown += cpu_ns;
}

void ledger_credit_child(struct ledger *parent, const struct ledger *reaped)
{
    parent->children_balance -= (int64_t)reaped->shown;
    parent->shown += reaped->shown;
}

/*
 * Rows may be ahead, as the kernel's figures move in steps and leave out interrupts. Only a
 * bounded lead is carried on, or it would hide what goes missing later.
 */
static uint64_t take_surplus(int64_t *balance, uint64_t steps)
{
    int64_t most_lead = (int64_t)(steps * 10 * NS_PER_MS), surplus = *balance > 0 ? *balance : 0;

    *balance = *balance < -most_lead ? -most_lead : *balance - surplus;
    return (uint64_t)surplus;
}

uint64_t ledger_settle(struct ledger *ledger, uint64_t running)
{
    uint64_t surplus = take_surplus(&ledger->own_balance, running + 1) +
                       take_surplus(&ledger->children_balance, 4);

    ledger->shown += surplus;
    return surplus;
}
