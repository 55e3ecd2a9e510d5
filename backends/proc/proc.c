/* The /proc backend: scheduler and fault figures, which need neither a PMU nor privileges. */
#include "backends/backend.h"
#include "backends/proc/accounts.h"
#include "backends/proc/procfs.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct proc_plan {
    struct plan base;
    size_t event_count;
    struct {
        enum account own;      /* of an event that this backend has claimed */
        enum account fallback; /* of any event that it could serve */
    } events[];
};

struct proc_counters {
    struct counters base;
    struct account_files files;
    unsigned wanted;
    bool is_fallback; /* for counters that could not be opened */
    unsigned runs;    /* reads that found it had run */
    struct schedstat schedstat;
    struct accounts last;
};

static bool proc_probe(struct error *error)
{
    return access("/proc/version", F_OK) == 0 || access("/proc/self", F_OK) == 0 ||
           error_set(error, ERROR_SYSTEM,
                     "cannot read /proc: %s; mount it with 'mount -t proc proc /proc'",
                     strerror(errno));
}

static void proc_list(event_visitor *visit, void *context)
{
    for (const struct generic_event *generic = generic_events; generic->name; generic++)
        if (generic->kind >= GENERIC_ACCOUNT)
            visit(context, generic->name, generic->kind < GENERIC_REGION ? "/proc" : "libpptop",
                  generic->help);
}

static const char *lack(void)
{
    return procfs_problem() ? procfs_problem()
                            : "this kernel was built without these statistics in /proc";
}

static struct plan *proc_plan(struct schema *schema, const struct columns *const *columns,
                              size_t columns_count, struct notices *notices)
{
    struct proc_plan *plan = mem_alloc(1, sizeof *plan + schema->count * sizeof *plan->events);
    struct accounts here = {0};
    unsigned wanted = 0;

    (void)columns, (void)columns_count, (void)notices;
    for (size_t i = 0; i < schema->count; i++)
        if (schema->plans[i].wanted)
            wanted |= ACCOUNT_BIT(event_is_of(&schema->events[i], GENERIC_WAIT)
                                      ? ACCOUNT_WAIT_TIME
                                      : event_account(&schema->events[i]));
    accounts_read(&here, getpid(), getpid(), wanted);
    plan->base.backend = &proc_backend;
    plan->event_count = schema->count;
    for (size_t i = 0; i < schema->count; i++) {
        const struct event *event = &schema->events[i];
        struct event_plan *planned = &schema->plans[i];
        enum account account = planned->wanted ? event_account(event) : ACCOUNT_NONE;
        if (planned->wanted && event_is_of(event, GENERIC_WAIT) &&
            !(here.known & ACCOUNT_BIT(ACCOUNT_WAIT_TIME)))
            event_plan_refuse(planned, VALUE_UNSUPPORTED, lack());
        /* The monitor adds these itself, from its samples and from what libpptop reports. */
        else if (planned->wanted && event->generic && event->generic->kind > GENERIC_ACCOUNT &&
                 !(event->modes & MODE_GUEST))
            planned->source = SOURCE_PROC;
        if (account == ACCOUNT_NONE)
            continue;
        if (here.known & ACCOUNT_BIT(account))
            plan->events[i].fallback = account;
        if (planned->source != SOURCE_NONE)
            continue;
        if (plan->events[i].fallback) {
            plan->events[i].own = account;
            plan->base.claimed++;
            planned->source = SOURCE_PROC;
        } else {
            event_plan_refuse(planned, VALUE_UNSUPPORTED, lack());
        }
    }
    return &plan->base;
}

static void proc_free_plan(struct plan *plan)
{
    free(plan);
}

static enum account account_of(const struct proc_counters *counters, size_t event)
{
    const struct proc_plan *plan = (const struct proc_plan *)counters->base.plan;

    return counters->is_fallback ? plan->events[event].fallback : plan->events[event].own;
}

static struct counters *proc_open(const struct plan *base, int pid, int tid, unsigned flags,
                                  struct error *error)
{
    const struct proc_plan *plan = (const struct proc_plan *)base;
    struct proc_counters *counters = mem_alloc(1, sizeof *counters);

    (void)error;
    counters->base = (struct counters){.plan = base, .watch_fd = -1};
    counters->files = (struct account_files){.pid = pid, .tid = tid};
    counters->is_fallback = flags & OPEN_FALLBACK;
    for (size_t i = 0; i < plan->event_count; i++)
        counters->wanted |= ACCOUNT_BIT(account_of(counters, i));
    /* Where this backend has to tell whether the thread ran, it reads this at every tick. */
    if (plan->events[EVENT_TASK_CLOCK].own)
        counters->files.keep = 1U << FILE_SCHEDSTAT;
    return &counters->base;
}

/*
 * User and system time add up to the CPU time, but `stat` gives them in whole clock ticks. Until
 * one of them can have reached the next, it need not be read for them.
 */
static bool mode_times_stand(struct proc_counters *counters)
{
    struct accounts *last = &counters->last;
    uint64_t shown_ns = last->totals[ACCOUNT_USER_TIME] + last->totals[ACCOUNT_SYSTEM_TIME];

    if (counters->wanted & ACCOUNTS_OF_FAULTS)
        return false;
    accounts_read_files(last, &counters->files, counters->wanted & ACCOUNT_BIT(ACCOUNT_WAIT_TIME));
    return (last->known & ACCOUNT_BIT(ACCOUNT_CPU_TIME)) &&
           last->totals[ACCOUNT_CPU_TIME] - shown_ns < NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
}

static void refresh(struct proc_counters *counters)
{
    const struct schedstat *given = counters->base.schedstat;
    struct schedstat now = given ? *given : (struct schedstat){0};
    bool has_schedstat = given || (account_of(counters, EVENT_TASK_CLOCK) &&
                                   account_files_read_schedstat(&counters->files, &now));

    if (has_schedstat && counters->runs > 0 && memcmp(&now, &counters->schedstat, sizeof now) == 0)
        return;
    bool had_mode_times = counters->last.known & ACCOUNTS_OF_MODES;
    counters->last.known = 0;
    if (has_schedstat) {
        counters->schedstat = now;
        accounts_from_schedstat(&counters->last, &now);
    } else if (counters->files.fds[FILE_SCHEDSTAT] && account_of(counters, EVENT_TASK_CLOCK)) {
        return; /* it is gone, and its tid may be another thread's by now */
    }
    /* Opening a file costs more than reading it, so a thread that keeps running keeps them. */
    if (++counters->runs > 2 && !counters->is_fallback)
        counters->files.keep = KEEP_ALL;
    if (counters->runs > 2 && !counters->files.stat)
        counters->files.stat = mem_alloc(1, sizeof *counters->files.stat);
    bool skips_stat = had_mode_times && mode_times_stand(counters);
    if (skips_stat)
        counters->last.known |= ACCOUNTS_OF_MODES;
    accounts_read_files(&counters->last, &counters->files, counters->wanted);
    if (!skips_stat && (counters->last.known & ACCOUNTS_OF_MODES))
        counters->base.stat = counters->files.stat;
}

static void proc_read(struct counters *base, struct reading *readings)
{
    struct proc_counters *counters = (struct proc_counters *)base;

    base->stat = NULL;
    refresh(counters);
    for (size_t i = 0; i < ((const struct proc_plan *)base->plan)->event_count; i++)
        if (account_of(counters, i))
            readings[i] = accounts_reading(&counters->last, account_of(counters, i));
}

static void proc_close(struct counters *base)
{
    struct proc_counters *counters = (struct proc_counters *)base;

    account_files_close(&counters->files);
    free(counters->files.stat);
    free(counters);
}

const struct backend proc_backend = {
    .name = "/proc",
    .source = SOURCE_PROC,
    .capabilities = CAN_READ_ACCOUNTS,
    .probe = proc_probe,
    .list = proc_list,
    .plan = proc_plan,
    .free_plan = proc_free_plan,
    .open = proc_open,
    .read = proc_read,
    .close = proc_close,
};
