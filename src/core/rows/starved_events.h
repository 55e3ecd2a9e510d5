/* Events that lose their counters in a run, to events that others have pinned. */
#ifndef PPTOP_CORE_ROWS_STARVED_EVENTS_H
#define PPTOP_CORE_ROWS_STARVED_EVENTS_H

#include "core/rows/model.h"

/* A notice for each event that a thread ran long enough to have had a turn for, and had none. */
void starved_events_report(const struct interval *interval, const struct schema *schema,
                           struct notices *notices);

#endif
