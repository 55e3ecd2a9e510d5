/* The sampler follows the targets' threads between ticks, and makes a frame at each tick. */
#ifndef PPTOP_COLLECT_SAMPLER_H
#define PPTOP_COLLECT_SAMPLER_H

#include "collect/launch.h"
#include "collect/setup.h"
#include "core/frame.h"

struct sampler;

struct targets {
    const int *pids, *tids;
    size_t pid_count, tid_count;
};

/* All zeroes follows every thread and descendant. */
struct follow {
    bool no_children;
    bool no_preload;
    bool alloc;             /* count a launched program's allocations */
    const char *collectors; /* patterns of thread names, each ending with a NUL, then another NUL */
    /*
     * For a launch that is sampled once, after its end: the totals are exact, and what no thread's
     * row holds is in the unattributed one. Without `per_thread` there may be no other rows.
     */
    bool exact_totals, per_thread;
};

/* Opens running targets by the setup's plans. Measuring begins as it returns. */
struct sampler *sampler_attach(struct setup *setup, const struct targets *targets,
                               const struct follow *follow, struct error *error);
/* Holds a new child with its counters open; launch_release starts it. */
struct sampler *sampler_launch(struct setup *setup, struct launch *launch,
                               const struct launch_request *request, const struct follow *follow,
                               struct error *error);
void sampler_free(struct sampler *sampler);

/*
 * Waits, and serves one event of the targets; or returns true once `fd` is readable, which must be
 * the same at every call. The sampler has to do the waiting: polling a ring consumes its wake-up,
 * so that its epoll set cannot be put inside another.
 */
bool sampler_wait(struct sampler *sampler, int fd);
/* Serves the events that are waiting. */
void sampler_serve(struct sampler *sampler);
/* The frame is valid until the next tick. */
struct frame *sampler_tick(struct sampler *sampler);
/* Whether the targets themselves have ended; their descendants may run on. */
bool sampler_ended(const struct sampler *sampler);
/* The threads and processes born since measuring began; false if that is not known. */
bool sampler_spawned(const struct sampler *sampler, uint64_t *count);
/* Plans anew for the schema's wanted events, and reopens every thread. Call it after a tick. */
void sampler_replan(struct sampler *sampler, const struct columns *const *columns,
                    size_t columns_count);

#endif
