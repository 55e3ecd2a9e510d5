/* One row of a table, and its cells. */
#ifndef PPTOP_CORE_ROWS_ROW_H
#define PPTOP_CORE_ROWS_ROW_H

#include "core/events/columns.h"
#include "core/rows/model.h"

/* In the order of a table. The first three are also the ways to group threads. */
enum row_kind {
    ROW_THREAD,
    ROW_POOL,
    ROW_PROCESS,
    ROW_UNATTRIBUTED,
    ROW_REGION,
    ROW_GC,
    ROW_MUTATOR,
    ROW_TOTAL,
    ROW_KINDS,
};

struct row {
    enum row_kind kind;
    unsigned flags; /* enum task_flag; a set is exited, or a collector, if all its threads are */
    uint64_t key;   /* with `kind`, the same row in every interval */
    int pid, tid;   /* 0 where they do not apply */
    const char *name;
    const struct value *values; /* by event; a row that did not run shares the table's `idle` */
    double seconds;             /* the real time that the values cover */
    const struct task *task;    /* the thread, or a set's first one; NULL for the total */
    size_t members;             /* threads */
    double busiest_pct;         /* the busiest member's share of a set's CPU time, or NAN */
};

/* Beside those of a task: a metric was made of events that were counted at different times. */
enum { ROW_CROSSED = TASK_FLAGS_END };

/* The row's own flags, and those that its values under these columns earn it. */
unsigned row_flags(const struct row *row, const struct columns *columns);
const char *row_flag_name(unsigned flag);
const char *row_kind_name(enum row_kind kind);
/* An event's count or a metric's value. */
struct value row_value(const struct row *row, const struct column *column);

#endif
