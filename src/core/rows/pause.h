/*
 * Takes spans of time out of a run. The counters go on, and what they count during a pause is
 * subtracted from every later reading, as the pause's length is from every later time.
 */
#ifndef PPTOP_CORE_ROWS_PAUSE_H
#define PPTOP_CORE_ROWS_PAUSE_H

#include "core/rows/frame.h"

/* Start from all zeroes. */
struct pause {
    bool is_on;          /* change it only just after a frame, or before the first */
    uint64_t skipped_ns; /* the length of the pauses so far */

    uint64_t time_ns; /* of the latest frame, as it came */
    void *tasks;
};

/* Every frame of the run must pass through here, with the same events. */
void pause_apply(struct pause *pause, struct frame *frame);
/* Leaves all zeroes. */
void pause_free(struct pause *pause);

#endif
