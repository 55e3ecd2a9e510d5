/* The PAPI backend: one event set attached to each thread. It counts from the moment it opens. */
#include "backends/papi/papi_library.h"

#include "backends/proc/procfs.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct papi_counters {
    struct counters base;
    int set;
    struct reading last[]; /* in the order of the plan */
};

static size_t open_sets;

static void papi_free_plan(struct plan *plan)
{
    free(plan);
}

/* PAPI does not tell which descriptors it takes. A derived preset takes two. */
static bool has_descriptors(const struct plan *plan)
{
    int lowest_free = open("/", O_PATH | O_CLOEXEC);

    if (lowest_free < 0)
        return false;
    close(lowest_free);
    return procfs_may_keep(lowest_free + 2 * (int)plan->claimed);
}

static bool has_room(const struct plan *plan, struct error *error)
{
    if (open_sets < PAPI_THREADS_MAX && has_descriptors(plan))
        return true;
    if (open_sets < PAPI_THREADS_MAX)
        return error_set_code(
            error, EMFILE, "too few file descriptors for PAPI; raise the limit with 'ulimit -n'");
    return error_set_code(
        error, EMFILE,
        "PAPI is limited to %d threads at a time; '--backend perf' has no such limit",
        PAPI_THREADS_MAX);
}

static void explain_failure(int status, int pid, int tid, struct error *error)
{
    int code = procfs_has_ended(pid, tid) ? ESRCH : status == PAPI_EPERM ? EACCES : EINVAL;

    error_set_code(error, code, "PAPI cannot attach: %s%s", papi.PAPI_strerror(status),
                   status == PAPI_EPERM ? "; use sudo, or '--backend proc' for what /proc shows"
                                        : "; '--backend perf' does without PAPI");
}

static struct counters *papi_open(const struct plan *base, int pid, int tid, unsigned flags,
                                  struct error *error)
{
    int set;

    (void)flags;
    if (!has_room(base, error))
        return NULL;
    int status = papi_start_set((const struct papi_plan *)base, tid, &set);
    if (status != PAPI_OK) {
        explain_failure(status, pid, tid, error);
        return NULL;
    }
    struct papi_counters *counters =
        mem_alloc(1, sizeof *counters + base->claimed * sizeof *counters->last);
    counters->base = (struct counters){.plan = base, .watch_fd = -1};
    counters->set = set;
    open_sets++;
    return &counters->base;
}

/*
 * Multiplexed, a total stands still when its event had no turn, and falls when PAPI revises its
 * estimate. Neither is a counted zero, so such a reading says: enabled, but not running.
 */
static void take_estimate(struct reading *last, long long total)
{
    last->state = VALUE_SCALED;
    if (total > (long long)last->value)
        last->value = (uint64_t)total;
    else
        last->enabled++;
}

static void papi_read(struct counters *base, struct reading *readings)
{
    struct papi_counters *counters = (struct papi_counters *)base;
    const struct papi_plan *plan = (const struct papi_plan *)base->plan;
    long long totals[plan->base.claimed];
    bool ok = papi.PAPI_read(counters->set, totals) == PAPI_OK;

    for (size_t i = 0; i < plan->base.claimed; i++) {
        struct reading *last = &counters->last[i];
        if (ok && plan->multiplexed)
            take_estimate(last, totals[i]);
        else if (ok && totals[i] > (long long)last->value)
            last->value = (uint64_t)totals[i]; /* a preset that is a difference can fall */
        if (plan->misses_cores)
            last->state = VALUE_PARTIAL;
        readings[plan->events[i]] = ok ? *last : (struct reading){.state = VALUE_NOT_COUNTED};
    }
}

static void papi_close(struct counters *base)
{
    papi_end_set(((struct papi_counters *)base)->set);
    open_sets--;
    free(base);
}

const struct backend papi_backend = {
    .name = "PAPI",
    .source = SOURCE_PAPI,
    .owns = papi_is_preset,
    .own_events = "a PAPI preset",
    .probe = papi_probe,
    .list = papi_list,
    .plan = papi_make_plan,
    .free_plan = papi_free_plan,
    .open = papi_open,
    .read = papi_read,
    .close = papi_close,
};
