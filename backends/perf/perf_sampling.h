/*
 * Sampling events, and their rings. There is a ring for each processor, which all threads share,
 * so that locked memory does not grow with the threads. A thread has an event on each processor.
 */
#ifndef PPTOP_BACKENDS_PERF_PERF_SAMPLING_H
#define PPTOP_BACKENDS_PERF_PERF_SAMPLING_H

#include "backends/perf/sample_ring.h"
#include "core/events/event.h"

enum { SAMPLED_STACK_MAX = 65024 }; /* a record has at most 65535 bytes */

struct sampling_request {
    const struct event *event; /* NULL for time */
    uint64_t hz;
    uint64_t period;      /* of an event, in place of `hz`; or 0 */
    uint32_t stack_bytes; /* a multiple of 8 */
    uint64_t registers;   /* as sample_regs_user */
    bool least_memory;
};

struct perf_sampling;

struct perf_sampling *perf_sampling_open(const struct sampling_request *request,
                                         struct error *error);
/* Takes NULL. Ends all attachments. */
void perf_sampling_close(struct perf_sampling *sampling);
/* The descriptors of one attachment. */
size_t perf_sampling_width(const struct perf_sampling *sampling);
bool perf_sampling_sees_kernel(const struct perf_sampling *sampling);
/* Adds the rings to an epoll set. Each is readable when it is half full. */
void perf_sampling_watch(const struct perf_sampling *sampling, int epoll_fd);

/* Samples a thread. `flags` are OPEN_ON_EXEC and OPEN_INHERIT. Returns 0, or the errno. */
int perf_sampling_attach(struct perf_sampling *sampling, int tid, unsigned flags);
/* Closes the attachments whose thread and all its heirs have ended. Returns how many remain. */
size_t perf_sampling_sweep(struct perf_sampling *sampling);

struct sampling_totals {
    uint64_t counted; /* sampled or not */
    uint64_t lost;    /* records; 0 before Linux 6.0 */
};

/* Of all the events so far. It reads every descriptor. */
struct sampling_totals perf_sampling_totals(const struct perf_sampling *sampling);

/* Notes how far the rings are filled; the records up to there can then be taken, oldest first. */
void perf_sampling_begin(struct perf_sampling *sampling);
bool perf_sampling_next(struct perf_sampling *sampling, struct sampling_record *record);
/* Whether a ring was full and has had no record since. The kernel reports a loss only with one. */
bool perf_sampling_hides_loss(const struct perf_sampling *sampling);

#endif
