/*
 * Why the target is slow: ranked causes in sentences. A pure function of the evidence, which claims
 * no more than that supports: without sampled waits, blocked time reads `unknown`.
 */
#ifndef PPTOP_CORE_WHY_FINDINGS_H
#define PPTOP_CORE_WHY_FINDINGS_H

#include "core/why/evidence.h"
#include "core/why/finding.h"
#include "core/why/wait_rules.h"

/* Events that the findings use beside task-clock, as a view lists them. Counting them is enough. */
extern const char findings_columns[];

enum { FINDINGS_MAX = 6 };

struct findings {
    struct finding items[FINDINGS_MAX]; /* the likeliest cause first; there is always one */
    size_t count;
    size_t processes, threads, idle_threads;
    char *ruled_out;         /* "Not the cause: ..."; NULL if nothing could be ruled out */
    struct sentences limits; /* what the evidence cannot tell */
};

/*
 * `rules` tell which functions collect garbage or spin. `columns` gives the metrics that a CPU
 * finding quotes; it may be NULL.
 */
void findings_make(struct findings *findings, const struct evidence *evidence,
                   const struct wait_rules *rules, const struct columns *columns);
void findings_free(struct findings *findings);

#endif
