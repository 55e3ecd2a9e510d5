/* What is kept for each thread whose waits are sampled, and one sample of it. */
#ifndef PPTOP_COLLECT_WAITS_SAMPLED_THREADS_H
#define PPTOP_COLLECT_WAITS_SAMPLED_THREADS_H

#include "collect/threads/thread_table.h"
#include "collect/waits/wait_reader.h"

#include <sys/queue.h>

struct sampled_process {
    int pid; /* first, as the key of the index */
    LIST_ENTRY(sampled_process) link;
    LIST_HEAD(, sampled_thread) threads;
    uint64_t cpu_ns; /* the sum of its threads' schedstats, as last read */
    size_t moved;    /* threads that were found to have run, in this round */
    /* For threads without a ring; see wait_sampler.c. */
    uint64_t clock_ns, rest_ns, verified_ns, next_scan_ns;
    unsigned rounds_since_scan;
};

struct sampled_group {
    uint64_t key; /* first, as the key of the index */
    LIST_ENTRY(sampled_group) link;
    struct sampled_process *process;
    struct wait_group turns;
    uint64_t pool;     /* of its first member */
    uint32_t function; /* the program's, in which that one waited */
    size_t moved;      /* these three in this round */
    bool woke, in_doubt;
};

struct sampled_thread {
    struct thread *thread;
    struct sampled_process *process; /* NULL while it is not being sampled */
    LIST_ENTRY(sampled_thread) in_process, among_lock_waiters;
    struct wait_source source;
    struct schedstat schedstat;
    struct wait_tally tally;
    struct sampled_group *group;
    bool waits_in_group;
    uint64_t owner_address; /* where its lock keeps the holder's tid; else 0 */
    uint64_t round;         /* in which it was last checked */
    uint64_t last_moved_ns;
    uint32_t run_word, reads;
    bool may_change;
    unsigned quiet_ticks;
    uint64_t counted[3]; /* CPU time, run-queue wait and voluntary switches at the last tick */
};

struct sampled_threads {
    struct thread_table *table;
    const struct thread_listener *listener;
    struct wait_reader *reader;
    const struct wait_table *waits;
    uint64_t round;
    void *processes_by_pid, *groups_by_key;
    LIST_HEAD(, sampled_process) processes;
    LIST_HEAD(, sampled_group) groups;
    LIST_HEAD(, sampled_thread) lock_waiters;
};

/* Its time counts from `start_ns`. */
struct sampled_thread *sampled_thread_add(struct sampled_threads *all, struct thread *thread,
                                          uint64_t start_ns);
void sampled_thread_remove(struct sampled_threads *all, struct sampled_thread *thread);
/*
 * Reads its schedstat, and its wait too if it has run or with `again`. It is known not to have run
 * up to `quiet_until_ns`.
 */
void sampled_thread_check(struct sampled_threads *all, struct sampled_thread *thread,
                          uint64_t quiet_until_ns, uint64_t now_ns, bool again);
enum wait_verdict sampled_thread_verdict(const struct sampled_thread *thread);
/* Ends a round that came `ns` after the one before: looks at the locks' holders and the groups. */
void sampled_threads_end_round(struct sampled_threads *all, uint64_t now_ns, uint64_t ns);

#endif
