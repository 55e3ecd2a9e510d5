/* Tells the caller how far attaching is, and lets it give up. */
#ifndef PPTOP_COLLECT_THREADS_ATTACH_PROGRESS_H
#define PPTOP_COLLECT_THREADS_ATTACH_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

/* All zeroes reports nothing. */
struct attach_progress {
    /* Returns false to give up. A stage of few threads is not reported. */
    bool (*report)(void *context, const char *stage, size_t done, size_t total);
    void *context;
    bool is_given_up;
};

/* Call it before each thread. Returns whether to go on. */
static inline bool attach_progress_step(struct attach_progress *progress, const char *stage,
                                        size_t done, size_t total)
{
    enum { THREADS_PER_REPORT = 256 };

    if (progress->report && !progress->is_given_up && done > 0 && done % THREADS_PER_REPORT == 0)
        progress->is_given_up = !progress->report(progress->context, stage, done, total);
    return !progress->is_given_up;
}

#endif
