#include "backends/perf/trial.h"

#include "core/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int trial_open(const struct perf_event_attr *attr)
{
    int fd = perf_open_event(attr, 0, -1);

    if (fd < 0)
        return errno;
    close(fd);
    return 0;
}

static bool is_refusal(int code)
{
    return code == EACCES || code == EPERM;
}

bool trial_may_count_kernel(void)
{
    const struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE, .size = sizeof clock};

    return trial_open(&clock) == 0;
}

/* With a `type` of 0, on whichever PMU the kernel picks. */
static bool counts_cycles(uint64_t type)
{
    const struct perf_event_attr cycles = {.size = sizeof cycles,
                                           .config = type << PERF_PMU_TYPE_SHIFT,
                                           .exclude_kernel = 1,
                                           .exclude_hv = 1};

    return trial_open(&cycles) == 0;
}

bool trial_has_pmu(void)
{
    return counts_cycles(0);
}

/* Before Linux 5.13 on x86 and 6.6 on arm64, a generic event cannot name its PMU. */
size_t trial_cores(struct pmu cores[CORES_MAX])
{
    size_t count = sysfs_cores(cores);

    return count > 1 && counts_cycles(cores[0].type) ? count : 1;
}

static const char *cause_of(const struct encoding *encoding, int code)
{
    bool is_breakpoint = encoding->attr.type == PERF_TYPE_BREAKPOINT;

    if (encoding->class == ENCODING_HARDWARE && !trial_has_pmu())
        return "this machine has no hardware counters; a virtual machine needs its PMU enabled";
    if (is_refusal(code))
        return "counting in the kernel needs root, or 'sudo sysctl kernel.perf_event_paranoid=1'";
    if (is_breakpoint && code == ENOSPC)
        return "the processor has no more breakpoint registers; ask for fewer breakpoints";
    if (is_breakpoint && code == EINVAL)
        return "the processor cannot watch that; align the address to the length, and on x86 use "
               "rw for r";
    if (code == ENOENT || code == EOPNOTSUPP || code == EINVAL)
        return "not supported by this processor or kernel; 'pptop list' shows what is";
    return strerror(code);
}

void trial_reject(struct event_plan *planned, const struct encoding *encoding, int code)
{
    bool denied = is_refusal(code) && (encoding->class != ENCODING_HARDWARE || trial_has_pmu());

    event_plan_refuse(planned, denied ? VALUE_DENIED : VALUE_UNSUPPORTED, cause_of(encoding, code));
}

bool trial_can_narrow(const struct perf_event_attr *attr)
{
    bool of_scheduler =
        attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                             attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                             attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);

    return !attr->exclude_user && !of_scheduler && attr->type != PERF_TYPE_TRACEPOINT;
}

bool trial_event(const struct event *event, struct event_plan *planned, struct encoding *encoding)
{
    struct perf_event_attr *attr = &encoding->attr;
    int code = trial_open(attr);

    if (is_refusal(code) && trial_can_narrow(attr)) {
        attr->exclude_kernel = attr->exclude_hv = 1;
        int narrowed = trial_open(attr);
        /* The clocks include the kernel's time all the same. */
        planned->narrowed |= narrowed == 0 && !event_is_time(event);
        /* A PMU such as msr takes no modes, so that the privilege is what it lacks. */
        if (narrowed != EINVAL || encoding->class == ENCODING_HARDWARE ||
            attr->type == PERF_TYPE_BREAKPOINT)
            code = narrowed;
    }
    if (code != 0)
        trial_reject(planned, encoding, code);
    return code == 0;
}

static uint64_t time_running(int leader_fd)
{
    struct perf_group_reading group = {0};

    return read(leader_fd, &group, sizeof group) > 0 ? group.running : 0;
}

/* A group runs only while the thread is on its kind of core, where pptop may not be allowed. */
static bool runs(int leader_fd, const struct pmu *core)
{
    cpu_set_t own, cpus;

    if (core) {
        sysfs_cpus(core, &cpus);
        if (sched_getaffinity(0, sizeof own, &own) != 0 ||
            sched_setaffinity(0, sizeof cpus, &cpus) != 0)
            return true;
    }
    uint64_t before = time_running(leader_fd);
    bool ran = time_running(leader_fd) > before;
    if (core)
        sched_setaffinity(0, sizeof own, &own);
    return ran;
}

enum trial_outcome trial_group(const struct perf_slot *leader, const struct pmu *core)
{
    int fds[PERF_SLOTS_MAX] = {0};
    int opened = 0;

    for (; opened < leader->members; opened++) {
        fds[opened] = perf_open_event(&leader[opened].attr, 0, opened ? fds[0] : -1);
        if (fds[opened] < 0)
            break;
    }
    enum trial_outcome outcome = opened < leader->members ? TRIAL_FAILS
                                 : runs(fds[0], core)     ? TRIAL_RUNS
                                                          : TRIAL_STARVES;
    while (opened > 0)
        close(fds[--opened]);
    return outcome;
}
