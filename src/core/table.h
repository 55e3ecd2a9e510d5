/* The table that every output shows: rows of event values, for one interval or for the whole run.
 */
#ifndef PPTOP_CORE_TABLE_H
#define PPTOP_CORE_TABLE_H

#include "core/columns.h"
#include "core/model.h"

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
    unsigned flags; /* enum task_flag; a set of threads has exited when all of them have */
    uint64_t key;   /* with `kind`, the same row in every interval */
    int pid, tid;   /* 0 where they do not apply */
    const char *name;
    const struct value *values; /* by event; a row that did not run shares the table's `idle` */
    double seconds;             /* the real time that the values cover */
    const struct task *task;    /* the thread, or a set's first one; NULL for the total */
    size_t members;             /* threads */
    double busiest_pct;         /* the busiest member's share of a set's CPU time, or NAN */
};

struct table_options {
    enum row_kind by;
    bool active_only; /* leave out the rows that did not run */
    bool with_exited; /* keep threads that ended in earlier intervals */
    bool cumulative;  /* totals since measuring began, with every exited thread */
    bool with_parts;  /* add the regions, and the split into gc and mutator */
};

/* Start from all zeroes. Valid until the model or the interval changes. */
struct table {
    struct table_options options;
    const struct interval *interval;
    struct row *items; /* by kind, then in order of first appearance */
    size_t count, capacity;
    size_t event_count; /* the schema's; events newer than the interval are not counted */
    struct value idle[EVENTS_MAX];
    struct value_block *blocks; /* holds the rows' own values */
};

/* `interval` may be an earlier one, unless the table is cumulative. */
void table_build(struct table *table, const struct model *model, const struct interval *interval,
                 struct table_options options);
void table_free(struct table *table);

/* One row's values in any interval, for all the schema's events. False if it was not there. */
bool table_row_values(const struct model *model, const struct interval *interval,
                      const struct row *row, struct value *values);

/* Busiest first; the rows from unattributed on keep their places. */
void table_sort_by_cpu(struct table *table);

/* Beside those of a task: a metric was made of events that were counted at different times. */
enum { ROW_CROSSED = TASK_FLAGS_END };

/* The row's own flags, and those that its values under these columns earn it. */
unsigned row_flags(const struct row *row, const struct columns *columns);
const char *row_flag_name(unsigned flag);
const char *row_kind_name(enum row_kind kind);
/* An event's count or a metric's value. */
struct value row_value(const struct row *row, const struct column *column);

#endif
