/* What the monitor's files share: monitor.c sets it up, monitor_serve.c and monitor_tick.c run it.
 */
#ifndef PPTOP_COLLECT_MONITOR_STATE_H
#define PPTOP_COLLECT_MONITOR_STATE_H

#include "collect/clock.h"
#include "collect/launch/regions.h"
#include "collect/monitor.h"
#include "collect/threads/discover.h"
#include "collect/threads/inherited_totals.h"
#include "collect/threads/unattributed.h"

struct monitor {
    struct backend_chain *chain;
    struct thread_table table;
    struct discovery discovery;
    struct unattributed unattributed;
    struct frame frames[2]; /* the one handed out, and the next */
    struct regions regions;
    struct totals totals; /* its pid is 0 unless exact totals are wanted */
    bool follows_threads;
    bool has_callers_fd;
    bool in_burst; /* threads are being made in quick succession */
    uint64_t last_birth_ns;
};

static inline uint64_t monitor_now(const struct monitor *monitor)
{
    return thread_table_time(&monitor->table, clock_now());
}

/* Follows the threads that are expected to announce themselves, and have not. */
void monitor_stop_expecting(struct monitor *monitor);

#endif
