/* Finds threads and processes in /proc, and follows them. */
#ifndef PPTOP_COLLECT_THREADS_DISCOVER_H
#define PPTOP_COLLECT_THREADS_DISCOVER_H

#include "collect/threads/new_pids.h"
#include "collect/threads/thread_table.h"

/* What is known of a new thread. */
struct birth {
    int pid, tid;
    uint64_t born_ns; /* 0 if that is not known */
    char name[16];
};

/* Start from all zeroes, and set the first two. */
struct discovery {
    struct thread_table *table;
    bool children;                   /* whether child processes are followed */
    bool has_search;                 /* a process_search lists /proc, so it is not listed here */
    struct attach_progress progress; /* until measuring begins */
    struct id_list unrelated; /* processes known not to descend from a target, in rising order */
    size_t tried_unrelated;   /* how many of those were added since /proc was listed */
    struct new_pids new_pids;
    struct {
        struct birth *items;
        size_t count, capacity;
    } expected; /* announced by a ring, and about to announce themselves; oldest first */
};

/* Targets. Each fails if it is not there or may not be observed. */
bool discover_process(struct discovery *discovery, int pid, struct error *error);
bool discover_single_thread(struct discovery *discovery, int tid, struct error *error);
/* A child of pptop that has yet to exec. */
bool discover_held_child(struct discovery *discovery, int pid, struct error *error);

/* Takes up a process that a search has just listed or given another role. */
void discover_whole_process(struct discovery *discovery, struct process *process, bool is_newborn);

/* Follows a thread that was born since measuring began, and has run unobserved. NULL if it is gone.
 */
struct thread *discover_newborn(struct discovery *discovery, struct process *process, int tid,
                                const char *name, uint64_t born_ns);
/* Gives a row to a thread that was gone before it could be followed. */
void discover_missed(struct discovery *discovery, struct process *process, int tid,
                     const char *name, uint64_t born_ns);
/* The process, which is followed from now on if it descends from one that is; else NULL. */
struct process *discover_descendant(struct discovery *discovery, int pid);
/* Searches /proc wherever the process list needs a scan. */
void discover_missing(struct discovery *discovery);
void discover_free(struct discovery *discovery);

#endif
