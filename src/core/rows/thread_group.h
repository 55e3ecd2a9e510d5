/* The sets that threads are folded into: processes, and pools of like-named threads. */
#ifndef PPTOP_CORE_ROWS_THREAD_GROUP_H
#define PPTOP_CORE_ROWS_THREAD_GROUP_H

#include "core/rows/frame.h"

struct task;

struct thread_group {
    uint64_t id;
    size_t references;
    struct group_index *index; /* NULL once another group has taken its key */
    char key[TASK_NAME_MAX];
    char name[TASK_NAME_MAX];
    struct task *folded; /* a pool's long-exited threads, or NULL */
    bool had_leader;
    uint64_t end_ns;                        /* when a process's latest thread exited */
    size_t live;                            /* members that have not exited */
    uint64_t first_interval, last_interval; /* with a member; the last, once none is live */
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
/* The order of an index's tree. */
int group_compare_keys(const void *a, const void *b);
/* Takes NULL. */
void group_leave(struct thread_group *group);

#endif
