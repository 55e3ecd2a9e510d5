/* Starts a program, holding it before its exec until its counters are open. */
#ifndef PPTOP_COLLECT_LAUNCH_LAUNCH_H
#define PPTOP_COLLECT_LAUNCH_LAUNCH_H

#include "collect/launch/launch_request.h"
#include "collect/launch/reaper.h"
#include "core/error.h"

#include <stdint.h>

struct launch {
    int pid; /* 0 once it is reaped */
    int gate_fd;
    struct reaper reaper;  /* its pid is 0 unless orphans are adopted */
    bool ends_descendants; /* set it to have launch_reap end all that the program started */
    uint64_t end_ns;       /* when it was seen to have ended; 0 until then */
    const char *program;
};

/*
 * Notes the signal mask, the signals ignored and the limits that pptop was started with, which
 * launched programs get back; then raises pptop's own soft limits. Call it first of all.
 */
void launch_prepare(void);

/* Forks the child, which waits. */
bool launch_hold(struct launch *launch, const struct launch_request *request, struct error *error);
/* Lets it exec. If that fails the child is reaped, and the error's kind is 126 or 127. */
bool launch_release(struct launch *launch, struct error *error);
/* Ends a held child without running the program. */
void launch_cancel(struct launch *launch);

/*
 * The peak resident size that wait4 reports is the larger of the program's and the held child's,
 * which is a copy of pptop. Returns a bound on the latter, in bytes.
 */
uint64_t launch_peak_floor(const struct launch *launch);

/* Neither reaps it, so that /proc keeps its last figures. The second sets `end_ns`. */
bool launch_peek_exit(const struct launch *launch, struct child_exit *result);
bool launch_has_ended(struct launch *launch);
/* Waits for it. Returns its exit status, or 128 plus the signal. `usage` may be NULL. */
int launch_reap(struct launch *launch, struct rusage *usage);

#endif
