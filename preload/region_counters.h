/* A thread's reading of the same counters that pptop reads for its row. */
#ifndef PPTOP_PRELOAD_REGION_COUNTERS_H
#define PPTOP_PRELOAD_REGION_COUNTERS_H

#include "segment.h"

/* Indexed like the `measures`. */
struct snapshot {
    uint32_t epoch;   /* counters of different epochs cannot be compared */
    enum scope scope; /* set by the caller */
    uint64_t taken;   /* a bit for each measure that could be read */
    struct amount amounts[REGION_EVENTS];
};

/* Start from all zeroes. Holds a private copy of the plan, which the program might overwrite. */
struct region_counters {
    uint32_t generation, epoch; /* of the plan; the number of refreshes */
    bool read_by_pptop;         /* slower, but without descriptors */
    size_t measure_counts[SCOPES];
    struct measure measures[REGION_EVENTS];
    uint32_t usage_fields[SCOPES]; /* USAGE_BITs */
    size_t group_count;
    struct {
        int fd;
        uint64_t id;
        uint8_t first, members;
    } groups[COUNTERS_MAX];
    int8_t measure_of_counter[COUNTERS_MAX];
    uint64_t checked_ns;
};

/* Gets the thread's counters from pptop, at first and whenever that has changed them. */
void region_counters_refresh(struct region_counters *counters, struct segment *segment,
                             bool may_keep_descriptors);
/* The finest measures are read last at a beginning and first at an end. */
void region_counters_read_begin(struct region_counters *counters, struct snapshot *snapshot);
void region_counters_read_end(struct region_counters *counters, struct snapshot *snapshot);
void region_counters_close(struct region_counters *counters);
/* The calling thread is about to change PR_SET_TSC: it must not read the time-stamp counter. */
void region_counters_avoid_tsc(void);

#endif
