/*
 * The sets that threads are folded into: pools of like-named threads, and processes, which are in
 * turn folded into programs and cgroups.
 */
#ifndef PPTOP_CORE_ROWS_THREAD_GROUP_H
#define PPTOP_CORE_ROWS_THREAD_GROUP_H

#include "core/rows/frame.h"

struct task;

enum process_set { SET_PROGRAM, SET_CGROUP, PROCESS_SETS };

struct thread_group {
    uint64_t id;
    size_t references;
    struct group_index *index;               /* NULL once another group has taken its key */
    size_t live;                             /* threads that have not exited */
    struct thread_group *sets[PROCESS_SETS]; /* a process's; else NULL */
    /* A process's command line, or the whole name of a set of processes; NULL if not known. */
    char *text;
    uint64_t first_interval, last_interval; /* with a member; the last, once none is live */
    struct task *folded; /* its long-exited threads, or NULL; not for a process */
    uint64_t end_ns;     /* when a process's latest thread exited */
    bool had_leader;
    bool is_cut; /* a pool with a member whose name the kernel may have cut */
    char name[TASK_NAME_MAX];
    char key[TASK_NAME_MAX];
};

/* Start from all zeroes. Must outlive its groups. */
struct group_index {
    void *tree;
    uint64_t last_id;
};

/*
 * The pool of the names that differ from `name` only in numbers. Its own name keeps the numbers
 * that all members share: "cc1", "GC Thread#", "pool-*-thread".
 */
struct thread_group *group_join_pool(struct group_index *index, const char *name);
/* The process of a thread; a new one if the last with that pid has ended. */
struct thread_group *group_join_process(struct group_index *index, const struct task_info *thread);
/* NULL if there is none. No reference is taken. */
struct thread_group *group_find_process(struct group_index *index, int pid);
/* The program or cgroup with that name; NULL stands for an unknown one. */
struct thread_group *group_join_set(struct group_index *index, enum process_set set,
                                    const char *name);
/* Moves a process to that set, in that interval. */
void group_place(struct group_index *index, struct thread_group *process, enum process_set set,
                 const char *name, uint64_t interval);
/* Threads have joined the group and its sets in that interval, or have left them. */
void group_count_in(struct thread_group *group, size_t threads, uint64_t interval);
void group_count_out(struct thread_group *group, size_t threads, uint64_t interval);
/* The order of an index's tree. */
int group_compare_keys(const void *a, const void *b);
/* Takes NULL. */
void group_leave(struct thread_group *group);

#endif
