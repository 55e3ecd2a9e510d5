/*
 * Finds the CPU time that no row holds, by setting what the kernel has charged to a process and
 * to its reaped children against what their rows have shown.
 */
#ifndef PPTOP_COLLECT_THREADS_CPU_BALANCE_H
#define PPTOP_COLLECT_THREADS_CPU_BALANCE_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* All in nanoseconds. */
struct cpu_balance {
    int pid;
    clockid_t clock;
    uint64_t own, children;                /* the kernel's figures, as last read */
    int64_t own_balance, children_balance; /* those less what has been shown */
    uint64_t shown; /* what its parent will be charged, and must not show again */
};

/* For a process that was there before, what it has used so far is left out. */
void cpu_balance_init(struct cpu_balance *balance, int pid, bool from_birth);
/* Read these before the threads, so that the rows are never behind. */
void cpu_balance_read_own(struct cpu_balance *balance);
void cpu_balance_read_children(struct cpu_balance *balance);
void cpu_balance_credit_row(struct cpu_balance *balance, uint64_t cpu_ns);
void cpu_balance_credit_child(struct cpu_balance *parent, const struct cpu_balance *reaped);
/* Returns what is unattributed since the last call. `running` threads make the clock lag. */
uint64_t cpu_balance_settle(struct cpu_balance *balance, uint64_t running);

#endif
