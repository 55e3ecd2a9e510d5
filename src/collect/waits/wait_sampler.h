/*
 * Samples what the threads are blocked in, at random times between ticks, and puts each thread's
 * shares in the frame. Only a thread that has run is read again.
 */
#ifndef PPTOP_COLLECT_WAITS_WAIT_SAMPLER_H
#define PPTOP_COLLECT_WAITS_WAIT_SAMPLER_H

#include "collect/threads/thread_table.h"
#include "collect/waits/wait_reader.h"

struct wait_sampler;

/* NULL, with a notice, if there is no timer for it. Free it after the thread table. */
struct wait_sampler *wait_sampler_new(struct thread_table *table,
                                      const struct wait_context *context);
/* Takes NULL. */
void wait_sampler_free(struct wait_sampler *sampler);
/* Starts or stops, as the plans say. Call it when measuring begins, or just after a tick. */
void wait_sampler_follow_plans(struct wait_sampler *sampler, uint64_t tick_ns);

#endif
