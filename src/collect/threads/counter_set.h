/*
 * One thread's counters from every backend, read as a whole. Its readings start at zero and
 * never go back, whichever counters come and go beneath them.
 */
#ifndef PPTOP_COLLECT_THREADS_COUNTER_SET_H
#define PPTOP_COLLECT_THREADS_COUNTER_SET_H

#include "backends/proc/accounts.h"
#include "collect/backend_chain.h"

/* Start from all zeroes. */
struct counter_set {
    struct counters *counters[SOURCES];
    size_t event_count;
    struct reading *readings; /* the latest, by event */
    struct reading *offsets;  /* from the counters' own totals to `readings`, modulo 2^64 */
    bool short_of_counters;   /* a backend failed to open; /proc stands in where it can */
};

/*
 * Opens all that can be; false, with the first failure, if that is not everything. Counters put
 * in the counter set beforehand are kept. Follow it with one of the two starts.
 */
bool counter_set_open(struct counter_set *set, const struct backend_chain *chain, int pid, int tid,
                      unsigned flags, struct error *error);
/* Counts on from here. */
void counter_set_start_now(struct counter_set *set, const struct backend_chain *chain);
/*
 * Counts a new thread from its birth, making up from the kernel's accounts for the time before
 * its counters were open. `before` has those accounts if the thread took them itself on opening
 * its counters; otherwise they are read from /proc.
 */
void counter_set_start_at_birth(struct counter_set *set, const struct backend_chain *chain, int pid,
                                int tid, const struct accounts *before);
/* After a start at birth: the thread has not yet run any code of its own. */
void counter_set_vouch(struct counter_set *set);
/*
 * Updates `readings`, and tells whether the thread ran. `known` stands in for the counters and
 * files that are gone; /proc is not even tried for a thread that has `ended` and left them.
 */
bool counter_set_read(struct counter_set *set, const struct backend_chain *chain,
                      const struct accounts *known, bool ended);
/* The reading of an event that nothing has counted. */
struct reading counter_set_blank(const struct schema *schema, size_t event);
/* Keeps the readings, so that it can be opened again. */
void counter_set_close(struct counter_set *set);
void counter_set_close_source(struct counter_set *set, enum event_source source);
void counter_set_free(struct counter_set *set);

#endif
