/* Splits each interval's total into garbage collection and the mutator. The parts add up. */
#ifndef PPTOP_CORE_ROWS_GC_H
#define PPTOP_CORE_ROWS_GC_H

#include "core/events/event.h"
#include "core/rows/frame.h"

/* Start from all zeroes. */
struct gc_split {
    bool seen;                      /* a collection between markers, or a collector's thread */
    uint64_t task_id;               /* of those collections, or 0 */
    struct value *pending, *totals; /* the collector's, by event; the model allocates them */
};

/* Offer every entry of a frame; `values` may be NULL. */
void gc_take(struct gc_split *split, const struct schema *schema, const struct task_info *task,
             const struct value *values, size_t event_count);
/*
 * Ends the interval. Collections are read a moment after the threads, so that a little may not fit
 * this interval's total; that is carried into the next.
 */
void gc_split(struct gc_split *split, const struct schema *schema, const struct value *total,
              size_t event_count, struct value *gc, struct value *mutator);
/* The total less the collector's part. */
struct value gc_mutator(const struct value *total, const struct value *gc);

#endif
