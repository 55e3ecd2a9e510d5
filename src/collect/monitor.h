/* The monitor follows the targets' threads between ticks, and makes a frame at each tick. */
#ifndef PPTOP_COLLECT_MONITOR_H
#define PPTOP_COLLECT_MONITOR_H

#include "collect/backend_chain.h"
#include "collect/launch/launch.h"
#include "collect/targets/process_filter.h"
#include "collect/threads/thread_table.h"

struct monitor;
struct unwinder;

struct targets {
    const int *pids, *tids;
    size_t pid_count, tid_count;
    struct process_query query; /* in place of the ids; such targets never end */
    bool defers_counters;       /* idle threads get theirs only once they run */
    struct attach_progress progress;
};

/* All zeroes follows every thread and descendant. */
struct follow {
    bool no_children;
    bool no_preload;
    bool alloc;                /* count a launched program's allocations */
    struct unwinder *unwinder; /* for blocked stacks; it outlives the monitor */
    const char *collectors; /* patterns of thread names, each ending with a NUL, then another NUL */
    /*
     * For a launch that is sampled once, after its end: the totals are exact, and what no thread's
     * row holds is in the unattributed one. Without `per_thread` there may be no other rows.
     */
    bool exact_totals, per_thread;
};

/* Opens running targets by the chain's plans. Measuring begins as it returns. */
struct monitor *monitor_attach(struct backend_chain *chain, const struct targets *targets,
                               const struct follow *follow, struct error *error);
/* Holds a new child with its counters open; launch_release starts it. */
struct monitor *monitor_launch(struct backend_chain *chain, struct launch *launch,
                               const struct launch_request *request, const struct follow *follow,
                               struct error *error);
void monitor_free(struct monitor *monitor);
/* Also follows a child of pptop that has yet to exec, and could end before a search finds it. */
void monitor_add_held(struct monitor *monitor, int pid);
/* To visit the threads, or to hear of them through thread_table_listen. */
struct thread_table *monitor_threads(struct monitor *monitor);

/*
 * Waits, and serves one event of the targets; or returns true once `fd` is readable, which must be
 * the same at every call. The monitor has to do the waiting: polling a ring consumes its wake-up,
 * so that its epoll set cannot be put inside another.
 */
bool monitor_wait(struct monitor *monitor, int fd);
/* Serves the events that are waiting. */
void monitor_serve(struct monitor *monitor);
/* The frame is valid until the next tick. */
struct frame *monitor_tick(struct monitor *monitor);
/* Whether the targets themselves have ended; their descendants may run on. */
bool monitor_ended(const struct monitor *monitor);
/* The threads and processes born since measuring began; false if that is not known. */
bool monitor_spawned(const struct monitor *monitor, uint64_t *count);
/*
 * After a tick: plans anew for the schema's wanted events, and reopens every thread. A second set
 * of columns is that of a running output: the counters that it began with then stay open.
 */
void monitor_replan(struct monitor *monitor, const struct columns *const *columns,
                    size_t columns_count);

#endif
