/* Counters that stop counting in a run, as when a guest moves to a host without a PMU. */
#ifndef PPTOP_CORE_EVENTS_DEAD_COUNTERS_H
#define PPTOP_CORE_EVENTS_DEAD_COUNTERS_H

#include "core/events/event.h"

/*
 * For one task's values in one interval. If it ran and yet has no cycles or no instructions, its
 * hardware counts of 0 are marked as not counted.
 */
void dead_counters_mark(const struct schema *schema, struct value *values, size_t count);

#endif
