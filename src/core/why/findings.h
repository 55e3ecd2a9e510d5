/*
 * Why the target is slow: ranked causes in sentences. A pure function of the evidence, which claims
 * no more than that supports: without sampled waits, blocked time reads `unknown`.
 */
#ifndef PPTOP_CORE_WHY_FINDINGS_H
#define PPTOP_CORE_WHY_FINDINGS_H

#include "core/why/evidence.h"

enum cause {
    CAUSE_CPU,
    CAUSE_LOCK,
    CAUSE_DISK,
    CAUSE_NETWORK,
    CAUSE_PIPE,
    CAUSE_CHILD,
    CAUSE_SLEEP,
    CAUSE_GC,
    CAUSE_PAGING,
    CAUSE_CONTENTION,
    CAUSE_QUOTA,
    CAUSE_STEAL,
    CAUSE_IDLE,
    CAUSE_UNKNOWN,
    CAUSES
};

extern const char *const cause_names[CAUSES];

/* Events that the findings use beside task-clock, as a view lists them. Counting them is enough. */
extern const char findings_columns[];

enum { FINDINGS_MAX = 6 };

/* Sentences of clean text, each of any length. */
struct sentences {
    char **items;
    size_t count, capacity;
};

struct finding {
    enum cause cause;
    int pid, tid; /* 0 unless its threads have only one */
    char *name;   /* of its main thread or pool */
    size_t threads;
    double share_pct; /* of those threads' time */
    bool sampled;     /* the share is an estimate */
    char *detail;     /* the thing: a function, a lock, a file, a peer, competing programs */
    /* The first stands alone: "teller ×6 spend ≈82% of their time waiting for the mutex m". */
    struct sentences lines;
};

struct findings {
    struct finding items[FINDINGS_MAX]; /* the likeliest cause first; there is always one */
    size_t count;
    size_t threads, idle_threads;
    char *ruled_out;         /* "Not the cause: ..."; NULL if nothing could be ruled out */
    struct sentences limits; /* what the evidence cannot tell */
};

/* `columns` gives the metrics that a CPU finding quotes; it may be NULL. */
void findings_make(struct findings *findings, const struct evidence *evidence,
                   const struct columns *columns);
void findings_free(struct findings *findings);

#endif
