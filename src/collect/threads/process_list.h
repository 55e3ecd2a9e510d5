/* The processes whose threads are being followed. */
#ifndef PPTOP_COLLECT_THREADS_PROCESS_LIST_H
#define PPTOP_COLLECT_THREADS_PROCESS_LIST_H

#include "collect/threads/balance.h"
#include "collect/threads/recent_threads.h"

enum process_role {
    PROCESS_DESCENDANT,
    PROCESS_TARGET,       /* named by the user, or launched */
    PROCESS_SOME_THREADS, /* only threads of it that the user named are followed */
    /* These two are listed without their threads, so that no other row is charged their work. */
    PROCESS_DENIED,  /* a target that this user may not watch */
    PROCESS_OUTSIDE, /* a target's child, or a former target, in another cgroup */
    PROCESS_REAPED,  /* about to leave the list */
};

/* What run_check.c keeps of a process. */
struct run_check {
    uint32_t mismatches;   /* the run word of its threads that have no ring */
    bool is_crowded;       /* so many threads ran in the last tick that it is cheaper to read all */
    bool has_fresh_recent; /* they were read in this tick, and accounted for all its time */
    size_t ran;            /* threads in this tick */
    uint64_t clock_ns;     /* at the last tick; 0 if it was not read */
    size_t thread_count;
    struct recent_threads recent;
};

struct process {
    int pid, ppid; /* first, as the key of the index */
    enum process_role role;
    struct process *parent; /* NULL if that is not followed */
    size_t live, unwatched; /* threads */
    bool needs_scan;        /* it may have threads that are not in the table */
    bool preloaded;         /* its new threads announce themselves */
    bool has_heaps;         /* its allocations are being counted */
    /* As of the last tick, to notice an exec where no ring announces it. */
    uint64_t stack_base, threads;
    uint64_t start_ticks; /* 0 until it is known */
    struct run_check run_check;
    struct balance balance;
};

/* Start from all zeroes. */
struct process_list {
    struct process **items; /* parents before their children */
    size_t count, capacity;
    void *by_pid;
    bool started;         /* measuring has begun */
    bool needs_scan;      /* there may be descendants that are not in the list */
    bool may_have_forked; /* a thread without a ring has run */
    /* For run_check.c, which counts the processes' threads in turn. */
    size_t next_counted;
    long counts_owed, unseen_threads;
};

static inline bool process_has_threads(const struct process *process)
{
    return process->role != PROCESS_DENIED && process->role != PROCESS_OUTSIDE;
}

struct process *process_list_find(const struct process_list *list, int pid);
/* It takes the place of an earlier holder of the pid, which stays listed until it is removed. */
struct process *process_list_add(struct process_list *list, int pid, int ppid);
void process_list_start(struct process_list *list);
/* Says that the process may have started threads or children unseen. */
void process_list_rescan(struct process_list *list, struct process *process);
/* Says that one of its threads has been found to have run. */
void process_note_run(struct process *process, int tid);
/* Whether `stat`, read for its pid, is another process's. If so, it counts as reaped. */
bool process_is_replaced(struct process *process, const struct procfs_stat *stat);
void process_list_remove_reaped(struct process_list *list);
void process_list_free(struct process_list *list);

/* An index of structures that start with an int, such as a pid. Start from NULL. */
void *id_index_find(void *const *index, int id);
void id_index_add(void **index, void *item);
void id_index_remove(void **index, const void *item);
int id_compare(const void *a, const void *b);

#endif
