/* Samples the stacks of a monitor's running threads, and puts them in its frames. */
#ifndef PPTOP_COLLECT_STACKS_SAMPLER_H
#define PPTOP_COLLECT_STACKS_SAMPLER_H

#include "collect/stacks/unwinder.h"
#include "collect/threads/thread_table.h"

enum { SAMPLER_HZ = 199, SAMPLER_STACK_KIB = 32 };

/* All zeroes samples time at the default rate. */
struct sampler_options {
    struct event event; /* its name is empty for time */
    uint64_t hz, period, stack_kib;
    bool no_children;
};

struct sampler;

/* Cheap. The unwinder and the notices must outlive it. */
struct sampler *sampler_new(const struct sampler_options *options, struct unwinder *unwinder,
                            struct notices *notices);
/* Takes NULL. Call it once the monitor has been freed. */
void sampler_free(struct sampler *sampler);

/*
 * Optional, before the monitor is made: finds out whether sampling works, and keeps some locked
 * memory from the rings of the monitor's threads. `held` says that it will hold a launched child.
 */
bool sampler_reserve(struct sampler *sampler, bool held, struct error *error);
/* Sampling goes on until each start has had its stop. */
bool sampler_start(struct sampler *sampler, struct thread_table *threads, struct error *error);
void sampler_stop(struct sampler *sampler);
/* The next tick is the last: it also accounts for the time since each thread's latest sample. */
void sampler_finish(struct sampler *sampler);
/* Ends it at once, as the monitor is about to be freed. */
void sampler_detach(struct sampler *sampler);

#endif
