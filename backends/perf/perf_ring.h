/* The one-page ring of a thread's software group, which announces births and new names. */
#ifndef PPTOP_BACKENDS_PERF_PERF_RING_H
#define PPTOP_BACKENDS_PERF_PERF_RING_H

#include "backends/backend.h"

#include <linux/perf_event.h>

/* Asks a group's leader for the records, and for a wake-up at each. */
void perf_ring_configure(struct perf_event_attr *leader);
/* NULL if no more memory may be locked. */
struct perf_event_mmap_page *perf_ring_map(int fd);
/* Takes NULL. */
void perf_ring_unmap(struct perf_event_mmap_page *ring);
bool perf_ring_next(struct perf_event_mmap_page *ring, struct record *record);
/* Whether the ring of `own_fd`, an event of this thread, shows that it slept. */
bool perf_ring_tells_switches(int own_fd);

#endif
