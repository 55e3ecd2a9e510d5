/* Wildcards in the names of tracepoints, as in "sched:sched_wak*". */
#ifndef PPTOP_CLI_EVENT_PATTERNS_H
#define PPTOP_CLI_EVENT_PATTERNS_H

#include "core/buffer.h"
#include "core/error.h"

/* Appends the event list, with each pattern replaced by the tracepoints that it matches here. */
bool event_patterns_expand(const char *list, struct buffer *out, struct error *error);

#endif
