/*
 * What a source of counts must offer. A run uses a chain of backends: each in turn claims the
 * events that it can count, and a thread has one set of counters from each.
 */
#ifndef PPTOP_BACKENDS_BACKEND_H
#define PPTOP_BACKENDS_BACKEND_H

#include "core/events/columns.h"

struct backend;
struct procfs_stat;

/* A backend's own structures start with these. */
struct plan {
    const struct backend *backend;
    size_t claimed; /* events */
};

struct counters {
    const struct plan *plan;
    /* Readable when there are records, hung up at the thread's exit; -1 if it is not watched. */
    int watch_fd;
    /* Changes whenever the thread is scheduled in; NULL if only a read can tell. */
    const volatile uint32_t *run_word;
    /* The thread's name and state, if the latest read happened to get them; else NULL. */
    const struct procfs_stat *stat;
    /* The caller may set this around a read, if it has just read the thread's `schedstat`. */
    const struct schedstat *schedstat;
};

/* All that the rest of pptop knows of a backend. */
enum capability {
    CAN_WATCH = 1,   /* OPEN_WATCH and `next_record` */
    CAN_INHERIT = 2, /* OPEN_INHERIT, OPEN_NO_HARDWARE, `stop_hardware` and `spawns` */
    CAN_LEND = 4,    /* `layout` and `lend` */
    /* Its figures are the kernel's accounts, which run from a thread's birth; OPEN_FALLBACK. */
    CAN_READ_ACCOUNTS = 8,
    /* It runs a whole program itself, and opens no thread. Chosen by name, it is the only one. */
    CAN_SIMULATE = 16,
};

enum open_flag {
    OPEN_WATCH = 1,       /* follow the thread's life, if memory can be locked for that */
    OPEN_ON_EXEC = 2,     /* start at the thread's next exec if possible, or else at once */
    OPEN_INHERIT = 4,     /* include all its future threads and children */
    OPEN_NO_HARDWARE = 8, /* leave out the events that take turns on the PMU */
    OPEN_FALLBACK = 16,   /* also serve the other backends' events where possible */
};

/* What one SCM_RIGHTS message can carry, with room to spare. */
enum { LENT_MAX = 240 };

/* Something that a watched thread did. */
struct record {
    enum { RECORD_BIRTH, RECORD_NAME, RECORD_EXEC, RECORD_OTHER } kind;
    int pid, tid;
    uint64_t clock_ns; /* of a birth, on CLOCK_MONOTONIC */
    char name[16];
    bool after_loss; /* the ring was full, so that records may be missing */
};

struct spawn_counter;

/* Counts the threads and processes that a launched program starts, without following them. */
struct spawn_counter_ops {
    /* For a held child; NULL if it cannot. */
    struct spawn_counter *(*open)(int pid);
    /* False until the program and all that it started have exited. */
    bool (*read)(const struct spawn_counter *counter, uint64_t *count);
    /* Whether it has cost the program over 1% of its time, as it can with many processors. */
    bool (*is_expensive)(const struct spawn_counter *counter, uint64_t elapsed_ns);
    void (*close)(struct spawn_counter *counter);
};

/* `kind` is "hardware", "software", "cache", "sysfs", "libpfm4", "PAPI" and the like. */
typedef void event_visitor(void *context, const char *name, const char *kind, const char *help);

struct backend {
    const char *name;
    enum event_source source;
    unsigned capabilities;
    /*
     * If set, `--backend auto` uses the backend only while an event is wanted that no other has a
     * name for. `own_events` says what such an event is: "a PAPI preset".
     */
    bool (*owns)(const char *name);
    const char *own_events;
    /* Whether it works here at all. */
    bool (*probe)(struct error *error);
    /* The events that it has names for; they may not all open. */
    void (*list)(event_visitor *visit, void *context);
    /*
     * Claims those wanted events without a source that it can count, setting their `source` and
     * `group`. On those it tried in vain it sets `state` and `cause`. The `columns` say which
     * events are best counted together.
     */
    struct plan *(*plan)(struct schema *schema, const struct columns *const *columns,
                         size_t columns_count, struct notices *notices);
    void (*free_plan)(struct plan *plan);
    /* `error->code` is ESRCH if the thread is gone, EMFILE if there is no room for it. */
    struct counters *(*open)(const struct plan *plan, int pid, int tid, unsigned flags,
                             struct error *error);
    /* Sets the readings of its events, by schema index; those it cannot get are not counted. */
    void (*read)(struct counters *counters, struct reading *readings);
    void (*close)(struct counters *counters);
    /* Takes the next record, if there is one. */
    bool (*next_record)(struct counters *counters, struct record *record);
    /* Frees the PMU; the counts so far can still be read. */
    void (*stop_hardware)(struct counters *counters);
    const struct spawn_counter_ops *spawns;
    /* One of a thread's counters: its event, and the size of the group it leads, or 0. */
    bool (*layout)(const struct plan *plan, size_t index, int *event, int *members);
    /* Descriptors for the thread itself to read, at most LENT_MAX. Returns their number. */
    size_t (*lend)(struct counters *counters, int *fds);
};

#define DECLARE_BACKEND(constant, word) extern const struct backend word##_backend;
EACH_SOURCE(DECLARE_BACKEND)

/* By source. A test may replace one. */
extern const struct backend *backends[SOURCES];

/* Whether that backend has all of the capabilities; false for SOURCE_NONE. */
static inline bool source_can(enum event_source source, unsigned capabilities)
{
    return source < SOURCES && (backends[source]->capabilities & capabilities) == capabilities;
}

/* They are in no backend's list, being many and slow to open. */
void backend_list_tracepoints(event_visitor *visit, void *context);
/* Checks that the event's name exists, and sets its unit and scale. */
bool backend_resolve(struct event *event, const struct catalog *catalog, struct error *error);

#endif
