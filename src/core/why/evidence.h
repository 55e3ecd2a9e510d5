/* What findings are made from: the rows, waits, stacks and host facts of intervals, added up. */
#ifndef PPTOP_CORE_WHY_EVIDENCE_H
#define PPTOP_CORE_WHY_EVIDENCE_H

#include "core/rows/table.h"

/* Further threads share one entry for each pool. */
enum { EVIDENCE_THREADS_MAX = 16384 };

/* A thread, or the unattributed row. */
struct thread_evidence {
    struct task_info info;
    uint64_t pool; /* its id */
    char pool_name[TASK_NAME_MAX];
    bool has_role;        /* the pool's name tells more than its own */
    size_t members;       /* 1, unless the entry is shared */
    double life_ns;       /* within the intervals */
    struct value *values; /* by event; NULL if it has none */
    size_t event_count;
};

/* Start from all zeroes. The tables of waits and stacks, and the schema, must outlive it. */
struct evidence {
    const struct schema *schema;
    double length_ns;
    struct {
        struct thread_evidence *items;
        size_t count, capacity;
    } threads;
    /* In these two, `task` is an index into `threads`. */
    struct wait_shares waits;
    struct stack_samples stacks;   /* of running threads only */
    struct thread_evidence marked; /* the collections between markers */
    struct host_facts host;

    struct key_map by_task, by_pool, by_wait;
};

/* `interval` may be an earlier one of the model. */
void evidence_add(struct evidence *evidence, const struct model *model,
                  const struct interval *interval);
/* The amount of a generic event; NAN if it was not counted. */
double evidence_amount(const struct evidence *evidence, const struct thread_evidence *thread,
                       const char *event);
void evidence_free(struct evidence *evidence);

#endif
