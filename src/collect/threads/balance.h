/*
 * Finds the work that no row holds: what the kernel has charged to a process and to its reaped
 * children, less what their rows have shown. The kernel keeps CPU time and faults for a process.
 */
#ifndef PPTOP_COLLECT_THREADS_BALANCE_H
#define PPTOP_COLLECT_THREADS_BALANCE_H

#include "backends/proc/accounts.h"

#include <time.h>

/* By account. */
struct balance_side {
    uint64_t charged[ACCOUNTS]; /* the kernel's figures, as last read */
    int64_t unshown[ACCOUNTS];  /* those less what has been shown */
};

struct balance {
    int pid; /* 0 once the process is known to be reaped */
    clockid_t clock;
    bool may_have_gap; /* a thread may have run unseen since the last check */
    enum { CHECK_NONE, CHECK_DRIFT, CHECK_GAP, CHECK_FAILED } check; /* in this tick */
    uint64_t checked_ns;
    size_t active;       /* threads that ran in this tick */
    unsigned lacking[2]; /* ACCOUNT_BITs that an ended row lacks: in this tick, and in the last */
    /* A tick needs none of the rest for an idle process. */
    struct balance_side own, children;
    uint64_t shown[ACCOUNTS]; /* what its parent will be charged, and must not show again */
    int64_t unsplit_ns;       /* CPU time that no row shows as user or system time */
};

/* The ACCOUNT_BITs of the counted events that can be balanced. */
unsigned balance_accounts(const struct schema *schema);

void balance_init(struct balance *balance, int pid);
/* Leaves out what has been charged to those accounts so far. */
void balance_skip_to_now(struct balance *balance, unsigned accounts);
/* Before a tick reads the threads, so that the rows are never behind: reads the kernel's figures.
 */
void balance_check(struct balance *balance, unsigned accounts, uint64_t now_ns);
/* Whether it has been charged for more children since the last look; takes constant time. */
bool balance_has_reaped_more(struct balance *balance);
void balance_credit_row(struct balance *balance, const struct accounts *gained);
/* Takes a thread's last readings. */
void balance_end_row(struct balance *balance, const struct schema *schema,
                     const struct reading *readings);
void balance_credit_child(struct balance *parent, const struct balance *reaped);
/*
 * After the threads are read: adds the work that no row holds to `found`, by account. Returns the
 * ACCOUNT_BITs that rows lack.
 */
unsigned balance_settle(struct balance *balance, const struct schema *schema, bool with_children,
                        uint64_t *found);

#endif
