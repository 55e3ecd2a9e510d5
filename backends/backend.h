/*
 * What a source of counts must offer. A run uses a chain of backends: each in turn claims the
 * events that it can count, and a thread has one set of counters from each.
 */
#ifndef PPTOP_BACKENDS_BACKEND_H
#define PPTOP_BACKENDS_BACKEND_H

#include "core/events/columns.h"

struct backend;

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
};

enum open_flag {
    OPEN_WATCH = 1,    /* follow the thread's life, if memory can be locked for that */
    OPEN_ON_EXEC = 2,  /* start at the thread's next exec; PAPI starts at once */
    OPEN_INHERIT = 4,  /* include all its future threads and children; PAPI cannot */
    OPEN_STAND_IN = 8, /* /proc: also serve the other backends' events where it can */
};

/* Something that a watched thread did. */
struct record {
    enum { RECORD_BIRTH, RECORD_NAME, RECORD_EXEC, RECORD_OTHER } kind;
    int pid, tid;
    uint64_t clock_ns; /* of a birth, on CLOCK_MONOTONIC */
    char name[16];
    bool after_loss; /* the ring was full, so that records may be missing */
};

/* `kind` is "hardware", "software", "cache", "sysfs", "libpfm4", "PAPI" and the like. */
typedef void event_visitor(void *context, const char *name, const char *kind, const char *help);

struct backend {
    const char *name;
    enum event_source source;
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
    /* Takes the next record, if there is one. NULL for a backend that cannot watch. */
    bool (*next_record)(struct counters *counters, struct record *record);
};

extern const struct backend papi_backend, perf_backend, proc_backend;

/* They are in no backend's list, being many and slow to open. */
void backend_list_tracepoints(event_visitor *visit, void *context);
/* Checks that the event's name exists, and sets its unit and scale. */
bool backend_resolve(struct event *event, const struct catalog *catalog, struct error *error);

#endif
