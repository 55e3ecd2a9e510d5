/*
 * One thread's counters from every backend, read as a whole. Its readings start at zero and
 * never go back, whichever counters come and go beneath them.
 */
#ifndef PPTOP_COLLECT_GAUGE_H
#define PPTOP_COLLECT_GAUGE_H

#include "backends/accounts.h"
#include "collect/setup.h"

/* Start from all zeroes. */
struct gauge {
    struct counters *counters[SOURCES];
    size_t event_count;
    struct reading *readings; /* the latest, by event */
    struct reading *offsets;  /* from the counters' own totals to `readings`, modulo 2^64 */
    bool short_of_counters;   /* a backend failed to open; /proc stands in where it can */
};

/*
 * Opens all that can be; false, with the first failure, if that is not everything. Counters put
 * in the gauge beforehand are kept. Follow it with one of the two starts.
 */
bool gauge_open(struct gauge *gauge, const struct setup *setup, int pid, int tid, unsigned flags,
                struct error *error);
/* Counts on from here. */
void gauge_start_now(struct gauge *gauge, const struct setup *setup);
/*
 * Counts a new thread from its birth, making up from the kernel's accounts for the time before
 * its counters were open. `before` has those accounts if the thread took them itself on opening
 * its counters; otherwise they are read from /proc.
 */
void gauge_start_at_birth(struct gauge *gauge, const struct setup *setup, int pid, int tid,
                          const struct accounts *before);
/* After a start at birth: the thread has not yet run any code of its own. */
void gauge_vouch(struct gauge *gauge);
/*
 * Updates `readings`, and tells whether the thread ran. `known` stands in for the counters and
 * files that are gone; /proc is not even tried for a thread that has `ended` and left them.
 */
bool gauge_read(struct gauge *gauge, const struct setup *setup, const struct accounts *known,
                bool ended);
/* The reading of an event that nothing has counted. */
struct reading gauge_blank(const struct event *event);
/* Keeps the readings, so that it can be opened again. */
void gauge_close(struct gauge *gauge);
void gauge_close_source(struct gauge *gauge, enum event_source source);
void gauge_free(struct gauge *gauge);

#endif
