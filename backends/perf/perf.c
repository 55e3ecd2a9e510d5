/* The perf_event backend: one thread's descriptors and their readings. */
#include "backends/perf/perf.h"

#include "backends/names/encode.h"
#include "backends/perf/perf_ring.h"
#include "backends/proc/procfs.h"
#include "core/memory.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct perf_counters {
    struct counters base;
    struct perf_event_mmap_page *ring; /* or NULL */
    bool lent;
    size_t count;
    int fds[];
};

int perf_open_event(const struct perf_event_attr *attr, int tid, int leader_fd)
{
    return (int)syscall(SYS_perf_event_open, attr, tid, -1, leader_fd, PERF_FLAG_FD_CLOEXEC);
}

void perf_explain_refusal(int code, char *text, size_t size)
{
    long paranoid = procfs_number("/proc/sys/kernel/perf_event_paranoid", 0);

    if (code == EACCES && paranoid > 2)
        snprintf(
            text, size,
            "perf_event_paranoid is %ld; allow it with 'sudo sysctl kernel.perf_event_paranoid=2'",
            paranoid);
    else if (prctl(PR_GET_SECCOMP) > 0)
        snprintf(text, size, "a seccomp filter blocks it; in Docker, run with '--cap-add PERFMON'");
    else if (code == ENOSYS)
        snprintf(text, size, "this kernel lacks it; use one built with CONFIG_PERF_EVENTS");
    else
        snprintf(text, size, "%s; 'pptop doctor' shows how to allow it", strerror(code));
}

static const struct perf_event_attr own_task_clock = {.type = PERF_TYPE_SOFTWARE,
                                                      .size = sizeof own_task_clock,
                                                      .config = PERF_COUNT_SW_TASK_CLOCK,
                                                      .exclude_kernel = 1,
                                                      .exclude_hv = 1};

static bool perf_probe(struct error *error)
{
    char reason[256];
    int fd = perf_open_event(&own_task_clock, 0, -1);

    if (fd >= 0) {
        close(fd);
        return true;
    }
    perf_explain_refusal(errno, reason, sizeof reason);
    return error_set(error, ERROR_SYSTEM, "perf_event is refused: %s", reason);
}

static void perf_free_plan(struct plan *plan)
{
    free(plan);
}

/* Applies an ioctl to the leader of each group from the slot `first` on. */
static void control_groups(const struct perf_counters *counters, size_t first,
                           unsigned long request)
{
    const struct perf_plan *plan = (const struct perf_plan *)counters->base.plan;

    for (size_t i = first; i < counters->count; i++)
        if (plan->slots[i].members)
            ioctl(counters->fds[i], request, 0);
}

static void perf_stop_hardware(struct counters *counters)
{
    control_groups((const struct perf_counters *)counters, 1, PERF_EVENT_IOC_DISABLE);
}

static void perf_close(struct counters *base)
{
    struct perf_counters *counters = (struct perf_counters *)base;

    /* The thread's own copies would keep their place on the PMU. */
    if (counters->lent)
        perf_stop_hardware(base);
    perf_ring_unmap(counters->ring);
    /* The leader goes last, or each member would become a group of its own first. */
    while (counters->count > 0)
        close(counters->fds[--counters->count]);
    free(counters);
}

static struct perf_counters *new_counters(const struct perf_plan *plan)
{
    struct perf_counters *counters = mem_alloc(1, sizeof *counters + plan->count * sizeof(int));

    counters->base = (struct counters){.plan = &plan->base, .watch_fd = -1};
    return counters;
}

/* That a ring's `lock` changes at every switch to its thread is undocumented, so try it once. */
static bool run_word_works(void)
{
    static int verdict = -1;

    if (verdict < 0) {
        int fd = perf_open_event(&own_task_clock, 0, -1);
        verdict = fd >= 0 && perf_ring_tells_switches(fd);
        if (fd >= 0)
            close(fd);
    }
    return verdict;
}

static void watch(struct perf_counters *counters)
{
    bool has_run_word = run_word_works();

    counters->ring = perf_ring_map(counters->fds[0]);
    if (!counters->ring)
        return;
    counters->base.watch_fd = counters->fds[0];
    if (has_run_word)
        counters->base.run_word = &counters->ring->lock;
}

static bool open_slots(struct perf_counters *counters, size_t count, int tid, unsigned flags)
{
    const struct perf_plan *plan = (const struct perf_plan *)counters->base.plan;
    int leader_fd = -1;

    for (const struct perf_slot *slot = plan->slots; slot < plan->slots + count; slot++) {
        struct perf_event_attr attr = slot->attr;
        attr.disabled = slot->members > 0;
        attr.enable_on_exec = attr.disabled && (flags & OPEN_ON_EXEC);
        attr.inherit = (flags & OPEN_INHERIT) != 0;
        if (!(flags & OPEN_WATCH))
            attr.task = attr.comm = attr.comm_exec = 0;
        int fd = perf_open_event(&attr, tid, slot->members ? -1 : leader_fd);
        if (fd < 0)
            return false;
        counters->fds[counters->count++] = fd;
        leader_fd = slot->members ? fd : leader_fd;
    }
    errno = EMFILE;
    return procfs_may_keep(counters->fds[counters->count - 1]);
}

static void explain_failure(struct error *error)
{
    if (errno == EMFILE || errno == ENFILE) {
        error_set_code(error, EMFILE, "too few file descriptors; raise the limit with 'ulimit -n'");
    } else if (errno == EACCES || errno == EPERM) {
        error_set_code(
            error, errno,
            "permission denied: it belongs to another user, or is setuid or not dumpable; "
            "use sudo, or 'pptop --backend proc' for what /proc shows");
    } else {
        error_set_code(error, errno,
                       "perf_event_open: %s; 'pptop doctor' shows what this machine allows",
                       strerror(errno));
    }
}

static struct counters *perf_open(const struct plan *base, int pid, int tid, unsigned flags,
                                  struct error *error)
{
    const struct perf_plan *plan = (const struct perf_plan *)base;
    struct perf_counters *counters = new_counters(plan);
    size_t count = flags & OPEN_NO_HARDWARE ? (size_t)plan->slots[0].members : plan->count;

    (void)pid;
    if (!open_slots(counters, count, tid, flags)) {
        explain_failure(error);
        perf_close(&counters->base);
        return NULL;
    }
    if (flags & OPEN_WATCH)
        watch(counters);
    if (!(flags & OPEN_ON_EXEC))
        control_groups(counters, 0, PERF_EVENT_IOC_ENABLE);
    return &counters->base;
}

static bool perf_layout(const struct plan *base, size_t index, int *event, int *members)
{
    const struct perf_plan *plan = (const struct perf_plan *)base;

    if (index >= plan->count)
        return false;
    *event = plan->slots[index].event;
    *members = plan->slots[index].members;
    return true;
}

static size_t perf_lend(struct counters *base, int *leaders)
{
    struct perf_counters *counters = (struct perf_counters *)base;
    const struct perf_plan *plan = (const struct perf_plan *)base->plan;
    size_t count = 0;

    counters->lent = true;
    for (size_t i = 0; i < counters->count; i++)
        if (plan->slots[i].members)
            leaders[count++] = counters->fds[i];
    return count;
}

/* The time on a kind of core that cannot count an event is missed, and must not scale it. */
static void leave_out_gaps(const struct perf_plan *plan, const uint64_t *running,
                           struct reading *readings)
{
    for (size_t i = (size_t)plan->slots[0].members; i < plan->count; i++) {
        const struct perf_slot *slot = &plan->slots[i];
        if (slot->event < 0 || !(slot->is_gap || plan->misses_cores))
            continue;
        struct reading *reading = &readings[slot->event];
        if (!reading_known(reading))
            continue;
        uint64_t missed = slot->is_gap ? running[i] : reading->enabled - reading->running;
        reading->enabled -= missed;
        reading->running -= slot->is_gap ? missed : 0;
        reading->state = VALUE_PARTIAL;
    }
}

/* Groups are read in the opposite order to that of their start, as reading_combine needs. */
static void perf_read(struct counters *base, struct reading *readings)
{
    const struct perf_counters *counters = (const struct perf_counters *)base;
    const struct perf_plan *plan = (const struct perf_plan *)base->plan;
    struct perf_group_reading group;
    uint64_t running[PERF_SLOTS_MAX];

    for (size_t i = 0; i < plan->count; i++)
        if (plan->slots[i].event >= 0)
            readings[plan->slots[i].event] = READING_OF_NO_CORE;
    for (size_t first = plan->count; first-- > 0;) {
        size_t members = (size_t)plan->slots[first].members;
        size_t size = offsetof(struct perf_group_reading, values) + members * sizeof(uint64_t);
        bool ok = members > 0 && first < counters->count &&
                  read(counters->fds[first], &group, size) == (ssize_t)size;
        for (size_t i = 0; i < members; i++) {
            struct reading part = {.state = VALUE_NOT_COUNTED};
            if (ok)
                part = (struct reading){group.values[i], group.enabled, group.running, VALUE_EXACT};
            running[first + i] = part.running;
            if (plan->slots[first + i].event >= 0)
                reading_combine(&readings[plan->slots[first + i].event], &part);
        }
    }
    leave_out_gaps(plan, running, readings);
}

static bool perf_next_record(struct counters *base, struct record *record)
{
    struct perf_counters *counters = (struct perf_counters *)base;

    return counters->ring && perf_ring_next(counters->ring, record);
}

const struct backend perf_backend = {
    .name = "perf_event",
    .source = SOURCE_PERF,
    .capabilities = CAN_WATCH | CAN_INHERIT | CAN_LEND,
    .probe = perf_probe,
    .list = encode_list,
    .plan = perf_make_plan,
    .free_plan = perf_free_plan,
    .open = perf_open,
    .read = perf_read,
    .close = perf_close,
    .next_record = perf_next_record,
    .stop_hardware = perf_stop_hardware,
    .layout = perf_layout,
    .spawns = &perf_spawn_counter,
    .lend = perf_lend,
};
