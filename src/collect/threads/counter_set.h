/*
 * One thread's counters from every backend, read as a whole. Its readings start at zero and
 * never decrease, even when the counters are replaced.
 */
#ifndef PPTOP_COLLECT_THREADS_COUNTER_SET_H
#define PPTOP_COLLECT_THREADS_COUNTER_SET_H

#include "backends/proc/accounts.h"
#include "collect/backend_chain.h"

/* Start from all zeroes. */
struct counter_set {
    struct counters *counters[PLANS]; /* by the index of the plan */
    size_t event_count;
    struct reading *readings; /* the latest, by event */
    struct reading *offsets;  /* from the counters' own totals to `readings`, modulo 2^64 */
};

/*
 * Opens all that can be; false, with the first failure, if that is not everything. With
 * OPEN_FALLBACK only the accounts are opened. Follow it with one of the two starts.
 */
bool counter_set_open(struct counter_set *set, const struct backend_chain *chain, int pid, int tid,
                      unsigned flags, struct error *error);
/* The open counters of a backend with that capability, or NULL. */
struct counters *counter_set_find(const struct counter_set *set, enum capability capability);
/* Counts on from here, for the events of the plans from that index on. */
void counter_set_start_now(struct counter_set *set, const struct schema *schema, size_t first_plan);
/* As counter_set_start_now, and from zero. */
void counter_set_restart(struct counter_set *set, const struct schema *schema);
/*
 * Counts a new thread from its birth. The time before its counters were open is filled in from the
 * kernel's accounts: `before`, as of that moment, or with NULL those in /proc.
 */
void counter_set_start_at_birth(struct counter_set *set, const struct schema *schema, int pid,
                                int tid, const struct accounts *before);
/* As counter_set_start_now, for a set that had only the accounts: they also cover the change. */
void counter_set_start_from_accounts(struct counter_set *set, const struct schema *schema, int pid,
                                     int tid);
/* After a start at birth: events without an account missed nothing either. */
void counter_set_complete(struct counter_set *set);
/*
 * Updates `readings`, sets what the accounts have `gained`, and tells whether the thread ran.
 * `known` is the fallback for counters and files that are gone; /proc is not tried for a thread
 * that has `ended` and whose CPU time is known.
 */
bool counter_set_read(struct counter_set *set, const struct schema *schema,
                      const struct accounts *known, bool ended, struct accounts *gained);
/* Closes those from that plan on whose backends have the capabilities, if any. Keeps readings. */
void counter_set_close(struct counter_set *set, size_t first_plan, unsigned capabilities);
void counter_set_free(struct counter_set *set);

#endif
