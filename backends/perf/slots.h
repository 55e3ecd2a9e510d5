/* From Ice Lake on, Intel's topdown-* events count only in a group that `slots` leads. */
#ifndef PPTOP_BACKENDS_PERF_SLOTS_H
#define PPTOP_BACKENDS_PERF_SLOTS_H

#include <linux/perf_event.h>

enum slots_role { SLOTS_NONE, SLOTS_LEADER, SLOTS_MEMBER };

enum slots_role slots_role(const struct perf_event_attr *attr);
/* In the member's modes, since the leader's modes are those that hold for both. */
struct perf_event_attr slots_leader_of(const struct perf_event_attr *member);

#endif
