#include "collect/threads/cpu_balance.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"

void cpu_balance_init(struct cpu_balance *balance, int pid, bool from_birth)
{
    *balance = (struct cpu_balance){.pid = pid};
    if (clock_getcpuclockid(pid, &balance->clock) != 0)
        balance->pid = 0;
    if (from_birth)
        return;
    cpu_balance_read_own(balance);
    cpu_balance_read_children(balance);
    balance->own_balance = balance->children_balance = 0;
    balance->shown = balance->own + balance->children;
}

static void charge(uint64_t *last, int64_t *balance, uint64_t now)
{
    if (now <= *last)
        return;
    *balance += (int64_t)(now - *last);
    *last = now;
}

void cpu_balance_read_own(struct cpu_balance *balance)
{
    uint64_t now;

    if (balance->pid && clock_read(balance->clock, &now))
        charge(&balance->own, &balance->own_balance, now);
}

void cpu_balance_read_children(struct cpu_balance *balance)
{
    struct procfs_stat stat;

    /* Each thread's file has this figure, and does not add up all the threads first. */
    if (balance->pid && procfs_stat(balance->pid, balance->pid, &stat))
        charge(&balance->children, &balance->children_balance, stat.children_ns);
}

void cpu_balance_credit_row(struct cpu_balance *balance, uint64_t cpu_ns)
{
    balance->own_balance -= (int64_t)cpu_ns;
    balance->shown += cpu_ns;
}

void cpu_balance_credit_child(struct cpu_balance *parent, const struct cpu_balance *reaped)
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

uint64_t cpu_balance_settle(struct cpu_balance *balance, uint64_t running)
{
    uint64_t surplus = take_surplus(&balance->own_balance, running + 1) +
                       take_surplus(&balance->children_balance, 4);

    balance->shown += surplus;
    return surplus;
}
