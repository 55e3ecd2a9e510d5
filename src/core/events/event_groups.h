/* Decides which events go on the PMU together. */
#ifndef PPTOP_CORE_EVENTS_EVENT_GROUPS_H
#define PPTOP_CORE_EVENTS_EVENT_GROUPS_H

#include "core/events/columns.h"

struct grouping {
    bool *claimed;     /* by event: those to place */
    bool *takes_turns; /* those of them that need a hardware counter */
    bool *inseparable; /* those that are read from one counter, and would take turns if apart */
    /* Whether these events can be counted at the same time. */
    bool (*fits)(void *context, const int *events, size_t count);
    void *context;
};

/*
 * Sets each claimed event's `group`, numbering on from those of other
 * backends, and returns the highest. Typed groups stay as typed,
 * or are split with a notice; elsewhere a metric's operands share a group as far as they fit.
 * Events that need no counter get group 0, unless they were typed in a group that needs one.
 */
int grouping_assign(const struct grouping *grouping, struct schema *schema,
                    const struct columns *const *columns, size_t columns_count,
                    struct notices *notices);

#endif
