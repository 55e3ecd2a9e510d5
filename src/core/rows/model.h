/* The model turns frames into intervals, and keeps every task's totals. */
#ifndef PPTOP_CORE_ROWS_MODEL_H
#define PPTOP_CORE_ROWS_MODEL_H

#include "core/events/event.h"
#include "core/rows/frame.h"
#include "core/rows/gc.h"
#include "core/rows/thread_group.h"

enum {
    MODEL_EXITED_MAX = 4096, /* older exited threads are folded into their pool */
    MODEL_FOLDED_MAX = 256,  /* further groups are folded into one named "(other)" */
};

/* model_copy.c copies what these structures point to. */
struct task {
    uint64_t first_interval, last_interval; /* those it has a row in; the last is UINT64_MAX while
                                               it lives */
    size_t members;                         /* the threads that it stands for */
    uint32_t name_version; /* rises whenever a thread is renamed; 0 for other tasks */
    uint32_t processes;    /* how many of those are a process's first thread */
    bool has_role;         /* its pool is that of its process's role, not of its name */
    struct thread_group *pool,
        *process;          /* NULL unless it is a thread; a folded task's group is its pool */
    struct task_info info; /* an idle thread's row needs nothing from its name on */
    size_t exit_order;     /* from 1; 0 until a thread has exited */
    size_t references;
    /* Nothing is allocated for a task that never ran. */
    size_t event_count;
    struct reading *readings; /* the latest */
    struct value *totals;
    double (*spreads)[SPREAD_STATISTICS]; /* a region's, by event; NAN where it is not known */
    size_t spread_count;
    struct wait_share stay; /* its latest share */
    uint64_t resident;      /* bytes; 0 unless its row shows its process's size */
};

struct sample {
    struct task *task;
    const struct value *values; /* NULL if it did not run, and has neither waits nor a size */
    bool ran;
};

/* What happened between two frames. Each array of values has `event_count` of them. */
struct interval {
    uint64_t index; /* from 0 */
    uint64_t end_ns, length_ns;
    bool marked;
    size_t event_count;
    struct sample *samples; /* the tasks that ran, were born, renamed or ended; by rising id */
    size_t sample_count;
    struct stack_samples stacks; /* read only; with the blocked stacks of `waits` */
    struct wait_shares waits;
    struct host_facts *host; /* NULL if the host was not read */
    struct value *total;
    struct value *gc, *mutator; /* the parts of the total; NULL until a collector has been seen */
    struct value *idle; /* of a task that did not run: zeroes, or why an event has no value */
    size_t live, active, exited, uncounted; /* threads; `exited` since measuring began */
    size_t size;                            /* bytes that it keeps allocated */
};

struct task_list {
    struct task **items;
    size_t count, capacity;
};

struct model {
    const struct schema *schema;
    struct task_list tasks; /* by rising id */
    /* Each long-exited thread is in one task of each list: by pool, by program and by cgroup. */
    struct task_list folded, folded_sets[PROCESS_SETS];
    struct group_index groups;
    uint64_t intervals, time_ns;
    /* While it stays, the same threads have rows, with the same names, flags and sets. */
    uint64_t revision;
    bool has_new_exits;             /* in the latest interval */
    size_t live, exited, uncounted; /* threads */
    size_t spawned;                 /* threads born since measuring began */
    size_t processes;               /* those whose first thread has had a row */
    size_t exited_unfolded;
    struct value *totals; /* by event; NULL before the first frame */
    struct gc_split gc;
    size_t regions;
    size_t event_count;
};

void model_init(struct model *model, const struct schema *schema);
/* The caller frees the interval, and does so before the model. */
struct interval *model_apply(struct model *model, const struct frame *frame);
void model_free(struct model *model);
/* Gives it a revision that no model has had. */
void model_revise(struct model *model);
struct task *model_find(const struct model *model, uint64_t id);
/* A task's total for one event of the schema, also if it never ran. */
struct value model_task_total(const struct model *model, const struct task *task, size_t event);

/* One statistic of the spread over a region's calls, or NAN. */
double model_task_spread(const struct task *task, size_t event, enum spread statistic);

/* The state of an event for a task that has no reading of it. */
enum value_state model_idle_state(const struct schema *schema, size_t event);

/*
 * For model_apply, in model_fill.c. The first makes the entries and shares of a frame in which
 * waits and sizes have readings; false if neither is counted. The second follows those entries.
 */
bool model_fill_frame(const struct model *model, const struct frame *frame, struct frame *filled);
void model_keep_filled(struct model *model, const struct frame *frame, const struct frame *filled,
                       struct interval *interval);

/* For model_apply, in model_fold.c, and the two that it needs. */
void model_fold_oldest(struct model *model);
void model_release_task(struct task *task);
void model_widen_task(struct task *task, size_t event_count);

/* For model_apply, in model_details.c: gives processes their command lines, cgroups and roles. */
void model_take_details(struct model *model, const struct frame *frame,
                        const struct interval *interval);

/* NULL if nothing happened to that task. */
const struct sample *interval_find(const struct interval *interval, uint64_t id);
/* Takes NULL. */
void interval_free(struct interval *interval);

#endif
