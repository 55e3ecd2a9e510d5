/* Serves the events that no backend reads: the waits and `rss`. It costs nothing until one is
 * wanted. */
#ifndef PPTOP_COLLECT_WAITS_WAITS_H
#define PPTOP_COLLECT_WAITS_WAITS_H

#include "collect/waits/resident.h"
#include "collect/waits/wait_sampler.h"

/* Start from all zeroes, and set the context but for its table, which outlives each thread table.
 */
struct waits {
    struct wait_context context;
    bool is_benchmark; /* its one tick may come after the target has ended */
    struct wait_sampler *sampler;
    struct resident_sizes residents;
};

/* Whether the plans count any of those events. */
bool waits_are_counted(const struct schema *schema);
/* Starts or stops, as the plans say. Call it when measuring begins, or just after a tick. */
void waits_follow_plans(struct waits *waits, struct thread_table *table, uint64_t tick_ns);
/* Call it once the thread table has been freed. */
void waits_end(struct waits *waits);
void waits_free(struct waits *waits);

#endif
