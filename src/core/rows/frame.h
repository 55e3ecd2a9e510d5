/* A frame: what changed since the one before. Live sampling and replay both produce these. */
#ifndef PPTOP_CORE_ROWS_FRAME_H
#define PPTOP_CORE_ROWS_FRAME_H

#include "core/value.h"
#include "core/why/host_facts.h"
#include "core/why/stack_samples.h"
#include "core/why/wait_shares.h"

#include <stddef.h>
#include <string.h>

enum { TASK_NAME_MAX = 128 };

/* A task is whatever has readings of its own. */
enum task_kind {
    TASK_THREAD,
    TASK_UNATTRIBUTED, /* work of the targets that no thread's row holds */
    TASK_REGION,       /* all threads' calls of one path; their work is in the threads' rows too */
    TASK_GC,           /* the same for collections between markers */
    TASK_FOLDED,       /* a pool's long-exited threads; made by the model, never in a frame */
};

/* The name of a second unattributed task, which has the processes that the user may not watch. */
#define TASK_NOT_PERMITTED "(not permitted)"

/* By kind, up to TASK_FOLDED, whose place is NULL. */
extern const char *const task_kind_names[];

enum task_flag {
    TASK_EXITED = 1,
    TASK_PARTIAL = 2,   /* it ran for a while before its counters were open */
    TASK_UNCOUNTED = 4, /* it has no counters, only the values of /proc */
    TASK_COLLECTOR = 8, /* its name is that of a garbage collector's thread */
    TASK_FLAGS_END = 16,
};

struct task_info {
    uint64_t id; /* from 1, rising, and never reused as a tid is */
    enum task_kind kind;
    unsigned flags;
    int pid, tid, ppid;
    uint64_t born_ns, exit_ns; /* since measuring began; born at 0 if it was there before */
    char name[TASK_NAME_MAX];
};

static inline bool task_is_not_permitted(const struct task_info *info)
{
    return info->kind == TASK_UNATTRIBUTED && strcmp(info->name, TASK_NOT_PERMITTED) == 0;
}

struct frame_entry {
    struct task_info info;
    bool has_readings; /* false if it was born, renamed or ended without running */
    bool did_not_run;  /* the model made its readings, for its waits or its size */
};

/* How an event was spread over a region's calls so far. The best is the 10th percentile. */
enum spread { SPREAD_FIRST, SPREAD_MIN, SPREAD_BEST, SPREAD_MEDIAN, SPREAD_MAX, SPREAD_STATISTICS };

/* "first", "min" and so on; ends with NULL. */
extern const char *const spread_names[];

struct spread_value {
    uint64_t task;
    size_t event;
    enum spread statistic;
    int64_t count;
};

/* A process's resident size has changed. */
struct resident {
    uint64_t task; /* the thread whose row shows it */
    uint64_t bytes;
};

enum detail_kind { DETAIL_CMDLINE, DETAIL_CGROUP, DETAIL_ROLE, DETAILS };
enum { DETAIL_TEXT_MAX = 4096 };

/* "cmdline", "cgroup", "role"; ends with NULL. */
extern const char *const detail_names[];

/* A process's command line, cgroup or role has become known, or has changed. */
struct process_detail {
    uint64_t task; /* one of its threads */
    enum detail_kind detail;
    char *text; /* clean; the frame owns it */
};

/* Start from all zeroes. A task has at most one entry, and none while nothing happens to it. */
struct frame {
    uint64_t time_ns; /* since measuring began */
    bool marked;      /* the user set a mark in this interval */
    size_t event_count;
    struct frame_entry *items;
    size_t count, capacity;
    struct reading *readings; /* `event_count` for each entry */
    size_t readings_capacity;
    struct {
        struct spread_value *items;
        size_t count, capacity;
    } spreads;
    struct stack_samples stacks; /* their tasks need have no entry */
    struct wait_shares waits;    /* nor need these */
    struct {
        struct resident *items;
        size_t count, capacity;
    } residents;
    struct {
        struct process_detail *items;
        size_t count, capacity;
    } details;
    struct host_facts host;
};

/* Empties the frame and keeps its memory. */
void frame_reset(struct frame *frame, size_t event_count);
/* Copies both; `readings` may be NULL. */
void frame_add(struct frame *frame, const struct task_info *info, const struct reading *readings);
void frame_add_detail(struct frame *frame, uint64_t task, enum detail_kind detail,
                      const char *text);
/* NULL if the entry has none. */
const struct reading *frame_readings(const struct frame *frame, size_t entry);
void frame_free(struct frame *frame);

#endif
