/* A thread's reading of the same counters that pptop reads for its row. */
#ifndef PPTOP_PRELOAD_METER_H
#define PPTOP_PRELOAD_METER_H

#include "protocol.h"

#include <stdbool.h>
#include <stddef.h>

/* Indexed like the meter's `measures`. */
struct snapshot {
    uint32_t epoch;   /* counters of different epochs cannot be compared */
    enum scope scope; /* set by the caller */
    uint64_t taken;   /* a bit for each measure that could be read */
    struct amount amounts[REGION_EVENTS];
};

/* Start from all zeroes. A private copy of the recipe, which the program might scribble on. */
struct meter {
    uint32_t generation, epoch;
    size_t measure_counts[SCOPES];
    struct measure measures[REGION_EVENTS];
    uint32_t tallies[SCOPES]; /* TALLY_BITs */
    size_t group_count;
    struct {
        int fd;
        uint64_t id;
        uint8_t first, members;
    } groups[CHANNEL_SLOTS_MAX];
    int8_t measure_of_slot[CHANNEL_SLOTS_MAX];
    uint64_t checked_ns;
};

/* Borrows the thread's counters from pptop, at first and whenever it has changed them. */
void meter_refresh(struct meter *meter, struct shared *shared);
/* The finest measures are read last at a beginning and first at an end. */
void meter_read_begin(struct meter *meter, struct snapshot *snapshot);
void meter_read_end(struct meter *meter, struct snapshot *snapshot);
void meter_release(struct meter *meter);

#endif
