/* One row of a table, and its cells. */
#ifndef PPTOP_CORE_ROWS_ROW_H
#define PPTOP_CORE_ROWS_ROW_H

#include "core/events/columns.h"
#include "core/rows/model.h"

/* Tables list the kinds in this order. Ask `row_kinds` for anything else about a kind. */
enum row_kind {
    ROW_THREAD,
    ROW_POOL,
    ROW_PROCESS,
    ROW_PROGRAM,
    ROW_CGROUP,
    ROW_UNATTRIBUTED,
    ROW_REGION,
    ROW_GC,
    ROW_MUTATOR,
    ROW_TOTAL,
    ROW_KINDS,
};

struct row_kind_info {
    const char *name, *heading;
    bool groups_threads; /* a choice of --by: there may be many such rows, sorted by their use */
    bool is_set;         /* it has member threads, and its key is a thread group's id */
    bool of_processes;   /* a set whose members are whole processes */
    bool adds_up;        /* its work is a share of the total that no other row of its table has */
    bool has_calls;
    bool is_unique; /* a table has at most one, which is named after its kind */
};

extern const struct row_kind_info row_kinds[ROW_KINDS];

struct row {
    enum row_kind kind;
    unsigned flags; /* enum task_flag; a set is exited, or a collector, if all its threads are */
    uint64_t key;   /* with `kind`, the same row in every interval */
    int pid, tid;   /* 0 where they do not apply */
    const char *name;
    const struct value *values; /* by event; a row that did not run shares the table's `idle` */
    double seconds;             /* the real time that the values cover */
    uint64_t start_ns, end_ns;  /* its life, or what has passed of it */
    bool ran;                   /* for threads and their sets, in an interval */
    uint32_t name_version;      /* a thread's name is the same while this is; else 0 */
    const struct task *task;    /* the thread, or a set's first one; NULL for the total */
    size_t members;             /* threads */
    uint32_t processes, ended;  /* among those: processes' first threads, and exited ones */
    double busiest_pct;         /* the busiest member's share of a set's CPU time, or NAN */
};

/* The task's set of that kind; NULL if it is in none. */
static inline struct thread_group *task_group(const struct task *task, enum row_kind kind)
{
    if (row_kinds[kind].of_processes)
        return task->process ? task->process->sets[kind - ROW_PROGRAM] : task->pool;
    return kind == ROW_POOL ? task->pool : kind == ROW_PROCESS ? task->process : NULL;
}

/* The command line of a thread's or a process's row; "" if it is not known. */
const char *row_cmdline(const struct row *row);
/* What its name is counted in, "worker ×8": a pool's threads, or a set's processes; else 0. */
size_t row_count(const struct row *row);

/* Identifies a row in every interval. */
struct row_id {
    enum row_kind kind;
    uint64_t key;
};

static inline struct row_id row_id_of(const struct row *row)
{
    return (struct row_id){row->kind, row->key};
}

static inline bool row_id_equal(struct row_id a, struct row_id b)
{
    return a.kind == b.kind && a.key == b.key;
}

/* In addition to a task's flags: a metric's events were counted at different times; a value is
 * sampled. */
enum { ROW_CROSSED = TASK_FLAGS_END, ROW_SAMPLED = 2 * TASK_FLAGS_END };

/* The row's own flags, and those that follow from its values in these columns. */
unsigned row_flags(const struct row *row, const struct columns *columns);
const char *row_flag_name(unsigned flag);
/* Appends their names, separated by spaces. */
void row_write_flags(struct buffer *out, unsigned flags);
const char *row_kind_name(enum row_kind kind);
/* Metrics and levels have none. */
static inline bool column_has_rate(const struct column *column, const struct schema *schema)
{
    return !column->metric && !event_is_of(&schema->events[column->event], GENERIC_LEVEL);
}

/* Copies the `known` values; the rest of `count` are of events that were not counted yet. */
void row_values_pad(struct value *to, size_t count, const struct value *from, size_t known);
/* The values of a region that had no call: 0 for each event that has ever been counted in it. */
void row_values_of_idle_region(const struct model *model, const struct task *task,
                               struct value *values);
/* An event's count or a metric's value. */
struct value row_value(const struct row *row, const struct column *column);

#endif
