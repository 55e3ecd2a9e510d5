/*
 * Exact totals of a launched program, from counters that its threads and children inherit and
 * from the sums that the kernel keeps for a parent.
 */
#ifndef PPTOP_COLLECT_THREADS_INHERITED_TOTALS_H
#define PPTOP_COLLECT_THREADS_INHERITED_TOTALS_H

#include "collect/launch/launch.h"
#include "collect/threads/unattributed.h"

/* Start from all zeroes. */
struct totals {
    const struct launch *launch;
    int pid;
    struct counters *inherited;         /* NULL if no backend can inherit */
    struct spawn_counter *spawns;       /* or NULL */
    struct accounts before;             /* what the child had used before its exec */
    bool has_hardware;                  /* of the time in which threads were not followed */
    char missed_program[TASK_NAME_MAX]; /* one that the command scan would have preloaded */
};

/*
 * For a held child. Where its threads are followed, hardware events are left to their own counters,
 * from which a second set would take turns away.
 */
bool totals_open(struct totals *totals, const struct backend_chain *chain,
                 const struct launch *launch, bool threads_followed, struct error *error);
/* Call it when its threads begin to be followed. */
void totals_stop_hardware(struct totals *totals);
/*
 * Call it now and then while threads are not followed. Returns whether the program has a thread of
 * a garbage collector; `collectors` is as in `struct follow`.
 */
bool totals_poll(struct totals *totals, const char *collectors, uint64_t elapsed_ns);
/* The threads and processes that it started, if they were counted to the end. */
bool totals_spawned(const struct totals *totals, uint64_t *count);
/* Adds an unattributed entry to the run's only frame: the totals, less the threads' entries. */
void totals_report(const struct totals *totals, struct unattributed *unattributed,
                   bool threads_followed);
void totals_close(struct totals *totals);

#endif
