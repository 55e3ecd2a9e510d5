/* Divides events among several runs of a program, so that none is multiplexed. */
#ifndef PPTOP_CORE_BENCH_PASSES_H
#define PPTOP_CORE_BENCH_PASSES_H

#include "core/events/event.h"

enum { PASS_EVERY = -1 };

/* Whether the events marked in `chosen` can all be on the PMU at once. */
typedef bool passes_fit(void *context, const bool *chosen);

/* The events that show drift between passes. Ends with NULL. */
extern const char *const pass_anchors[];

/* The first wanted event of that name that is counted, in any modes; or -1. */
int passes_find_anchor(const struct schema *schema, const char *name);
/*
 * Sets each event's pass, from 0, and returns how many there are. The anchors and the events that
 * need no counter get PASS_EVERY. The groups of the schema's plan stay together where they fit.
 */
int passes_assign(const struct schema *schema, passes_fit *fit, void *context, int *pass_of);

#endif
