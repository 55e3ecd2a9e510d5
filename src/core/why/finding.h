/* One cause of slowness, with its evidence in sentences. */
#ifndef PPTOP_CORE_WHY_FINDING_H
#define PPTOP_CORE_WHY_FINDING_H

#include <stdbool.h>
#include <stddef.h>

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

void sentences_add(struct sentences *sentences, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void sentences_free(struct sentences *sentences);
void finding_free(struct finding *finding);

#endif
