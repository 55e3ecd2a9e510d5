/* A model of the kernel's PMU drivers: which events open, and what share of the time they run. */
#ifndef PPTOP_TESTS_MOCK_PMU_DRIVER_H
#define PPTOP_TESTS_MOCK_PMU_DRIVER_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* An open event. They are in a shared file, since a target reads descriptors that pptop opened. */
struct mock_event {
    uint64_t id; /* the kernel's; 0 if the entry is free */
    uint64_t leader_id, read_format;
    int owner, tid;
    int pmu; /* -1 for a software event; a leader has that of its group's hardware events */
    bool is_hardware, is_slots, enabled;
    uint64_t counters; /* those that can count it, one bit each */
    double per_ns;
    /* Of a leader: running time is `running + share * (enabled - since)`. */
    double share, running, last_running, running_at_reset;
    uint64_t since, last_enabled;
};

/* Loads the machine that tests/mock_pmu.py has written to that folder. */
void driver_load(const char *folder);
bool driver_is_hardware(const struct perf_event_attr *attr);
/* NULL if no event has that id. */
struct mock_event *driver_find(uint64_t id);
/* `event` has its ids and thread. Returns 0, or the errno of the driver's refusal. */
int driver_add(const struct perf_event_attr *attr, struct mock_event event);
/* Turns what read(2) gave for task-clock into what the event would give. */
void driver_read(const struct mock_event *event, uint64_t *words);

#endif
