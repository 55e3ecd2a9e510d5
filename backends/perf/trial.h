/* Finds out what perf_event allows by opening events on pptop's own thread. */
#ifndef PPTOP_BACKENDS_PERF_TRIAL_H
#define PPTOP_BACKENDS_PERF_TRIAL_H

#include "backends/names/encode.h"
#include "backends/perf/perf.h"

/* 0, or the errno. An event that needs `slots` is tried under it. */
int trial_open(const struct perf_event_attr *attr);
bool trial_has_pmu(void);
/* Some hypervisors offer counters that open, report that they run, and stay at 0. */
bool trial_pmu_is_dead(void);
extern const char trial_dead_cause[];
/*
 * A hypervisor can allow cycles and a few more events, and make the processor's own count nothing.
 * Where it does, such an event is trusted only if it is seen to count.
 */
bool trial_is_filtered(const struct event *event, const struct encoding *encoding);
bool trial_may_count_kernel(void);
/* How many of the `cores` that it fills can be counted on separately; 1 unless it is hybrid. */
size_t trial_cores(struct pmu cores[CORES_MAX]);
/* False for what happens in the kernel only: in user mode it would open, and count 0. */
bool trial_can_narrow(const struct perf_event_attr *attr);
/* Sets the event's `state` and `cause` for an errno. */
void trial_reject(struct event_plan *planned, const struct encoding *encoding, int code);
/*
 * Narrows both to user mode where the kernel refuses more, and to the host where the PMU demands
 * it. Rejects an event that does not open, or does not count.
 */
bool trial_event(const struct event *event, struct event_plan *planned, struct encoding *encoding);

/* A group can open and yet never run, when a watchdog or another tool holds a counter. */
enum trial_outcome { TRIAL_FAILS, TRIAL_STARVES, TRIAL_RUNS };

/* Tries the group that `leader` starts. `core` is NULL unless the processor is hybrid. */
enum trial_outcome trial_group(const struct perf_slot *leader, const struct pmu *core);

#endif
