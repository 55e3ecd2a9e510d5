/* Finds threads and processes in /proc, and follows them. */
#ifndef PPTOP_COLLECT_THREADS_DISCOVER_H
#define PPTOP_COLLECT_THREADS_DISCOVER_H

#include "backends/proc/procfs.h"
#include "collect/threads/thread_table.h"

/* A thread that a ring has announced, and that should announce itself at any moment. */
struct expected {
    int pid, tid;
    uint64_t born_ns;
    char name[16];
};

/* Start from all zeroes, and set the first two. */
struct discovery {
    struct thread_table *table;
    bool children;            /* whether child processes are followed */
    bool unsure_of_children;  /* some may have been born unseen */
    struct id_list strangers; /* processes known not to descend from a target, in rising order */
    struct {
        struct expected *items;
        size_t count, capacity;
    } expected; /* oldest first */
};

/* Targets. Each fails if it is not there or may not be observed. */
bool discover_process(struct discovery *discovery, int pid, unsigned open_flags,
                      struct error *error);
bool discover_single_thread(struct discovery *discovery, int tid, struct error *error);

/*
 * Follows a thread that was born since measuring began, and has run unobserved for a while.
 * NULL if it is gone.
 */
struct thread *discover_newborn(struct discovery *discovery, struct process *process, int tid,
                                const char *name, uint64_t born_ns);
/* Gives a row to a thread that was gone before it could be followed. */
void discover_missed(struct discovery *discovery, struct process *process, int tid,
                     const char *name, uint64_t born_ns);
/* Opens what the thread's counter set lacks, with a notice if it cannot. */
void discover_open(struct thread_table *table, struct thread *thread);
/* Goes on with a thread under new counters: after a change of plan, or with other `open_flags`. */
void discover_reopen(struct discovery *discovery, struct thread *thread, unsigned open_flags);
/* Looks for what is missing wherever the thread table is unsure. */
void discover_missing(struct discovery *discovery);
void discover_free(struct discovery *discovery);

#endif
