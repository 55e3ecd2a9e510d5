/* The evidence as figures for each thread and each process. Times are nanoseconds. */
#ifndef PPTOP_CORE_WHY_THREAD_TIME_H
#define PPTOP_CORE_WHY_THREAD_TIME_H

#include "core/why/evidence.h"
#include "core/why/wait_rules.h"

struct process_time {
    int pid, ppid;
    size_t threads;
    double life, cpu;
    double sleeper_cpu; /* the most of any thread that mostly sleeps */
    double working;     /* running, ready to run, or waiting for a lock, a disk or the network */
    bool awaits_work;   /* it has an idle wait */
    bool serves;        /* such a wait is for a connection, or in an event loop */
    bool has_children;  /* that are followed */
    bool has_busy_child, has_active_child;
    /* Both pass from a process to one that only waits for it. */
    bool is_busy, is_at_rest;
};

struct thread_time {
    const struct thread_evidence *evidence;
    struct process_time *process;
    double life, cpu, queue;
    double system, collecting, spinning; /* parts of `cpu` */
    double waited[WAIT_KINDS];
    double unsampled;  /* the rest of its life, if its waits were not sampled */
    double work_share; /* of its life: what it does beyond waking up and going back to sleep */
    double wakeups, minor_faults, major_faults;
    uint64_t arrivals;                /* in waits that are not idle */
    const struct wait_share *longest; /* NULL if it has no wait */
};

/* Points into the evidence. `items` is parallel to its threads. */
struct thread_times {
    const struct evidence *evidence;
    struct thread_time *items;
    size_t count;
    struct process_time *processes;
    size_t process_count;
    struct key_map by_tid, by_pid;
    double cpu, queue;
    uint8_t *roles; /* by stack: ROLE_COLLECTS, ROLE_SPINS or 0; NULL without samples */
};

void thread_times_make(struct thread_times *times, const struct evidence *evidence,
                       const struct wait_rules *rules);
void thread_times_free(struct thread_times *times);
/* NULL if it is not followed. */
struct thread_time *thread_times_find(const struct thread_times *times, int tid);
struct process_time *thread_times_process(const struct thread_times *times, int pid);
/*
 * The other process that a wait for a child or on a pipe depends on. For any child, only `is_busy`
 * and `is_at_rest` are set. All zeroes if it is not followed.
 */
struct process_time thread_times_peer(const struct thread_times *times,
                                      const struct thread_time *thread, const struct wait *wait);

static inline const struct wait *thread_times_wait(const struct thread_times *times, uint32_t wait)
{
    return wait_table_get(times->evidence->waits.table, wait);
}

/* Whether it wants a processor nearly all the time. */
bool thread_time_is_saturated(const struct thread_time *thread);
/* Whether the call waits for a connection or for an event loop's descriptors. */
bool wait_is_for_requests(const struct wait *wait);
/* 0 if `whole` is. */
double ratio_of(double part, double whole);

#endif
