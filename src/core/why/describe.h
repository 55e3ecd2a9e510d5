/* Puts a candidate into sentences. */
#ifndef PPTOP_CORE_WHY_DESCRIBE_H
#define PPTOP_CORE_WHY_DESCRIBE_H

#include "core/why/candidates.h"

struct description {
    const struct thread_times *times;
    const struct candidates *all;
    const struct columns *columns; /* may be NULL */
    const struct candidate *candidate;
    struct finding *finding;
    struct buffer doing; /* follows "spend 80% of their time" */
    struct buffer detail;
};

/* Each fills `doing` and `detail`, and adds the lines after the first to the finding. */
void describe_cpu(struct description *description);
void describe_spinning(struct description *description);
void describe_gc(struct description *description);
void describe_paging(struct description *description);
void describe_contention(struct description *description);
void describe_quota(struct description *description);
void describe_steal(struct description *description);
void describe_wait(struct description *description);
void describe_idle(struct description *description);
void describe_unknown(struct description *description);

#endif
