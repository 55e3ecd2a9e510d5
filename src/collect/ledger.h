/*
 * Finds the CPU time that no row holds, by setting what the kernel has charged to a process and
 * to its reaped children against what their rows have shown.
 */
#ifndef PPTOP_COLLECT_LEDGER_H
#define PPTOP_COLLECT_LEDGER_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* All in nanoseconds. */
struct ledger {
    int pid;
    clockid_t clock;
    uint64_t own, children;                /* the kernel's figures, as last read */
    int64_t own_balance, children_balance; /* those less what has been shown */
    uint64_t shown; /* what its parent will be charged, and must not show again */
};

/* For a process that was there before, what it has used so far is left out. */
void ledger_init(struct ledger *ledger, int pid, bool from_birth);
/* Read these before the threads, so that the rows are never behind. */
void ledger_read_own(struct ledger *ledger);
void ledger_read_children(struct ledger *ledger);
void ledger_credit_row(struct ledger *ledger, uint64_t cpu_ns);
void ledger_credit_child(struct ledger *parent, const struct ledger *reaped);
/* Returns what is unattributed since the last call. `running` threads make the clock lag. */
uint64_t ledger_settle(struct ledger *ledger, uint64_t running);

#endif
