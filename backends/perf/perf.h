/* What the files of the perf_event backend share. */
#ifndef PPTOP_BACKENDS_PERF_PERF_H
#define PPTOP_BACKENDS_PERF_PERF_H

#include "backends/backend.h"

#include <linux/perf_event.h>

enum { FORMAT_LOST = 1 << 4 }; /* older headers lack PERF_FORMAT_LOST */

enum { PERF_SLOTS_MAX = LENT_MAX };

#define PERF_READ_FORMAT                                                                           \
    (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* One descriptor of each thread. On a hybrid processor an event has a slot for each core PMU. */
struct perf_slot {
    struct perf_event_attr attr;
    int event;   /* -1 for a leader that the kernel demands and nobody asked for */
    int members; /* of the group that it leads, itself included; 0 if it leads none */
    /* Its kind of core cannot count the event, so that the time there is time that was missed. */
    bool is_gap;
};

/* A group's slots follow one another. The first is the software group, led by task-clock. */
struct perf_plan {
    struct plan base;
    size_t count;
    bool misses_cores; /* on this hybrid, the kernel lets it count on one kind of core only */
    struct perf_slot slots[PERF_SLOTS_MAX];
};

/* As read(2) gives it for a group's leader. */
struct perf_group_reading {
    uint64_t members, enabled, running, values[PERF_SLOTS_MAX];
};

extern const struct spawn_counter_ops perf_spawn_counter;

int perf_open_event(const struct perf_event_attr *attr, int tid, int leader_fd);
/* Why perf_event_open refuses this user, and the remedy. */
void perf_explain_refusal(int code, char *text, size_t size);

struct plan *perf_make_plan(struct schema *schema, const struct columns *const *columns,
                            size_t columns_count, struct notices *notices);

#endif
