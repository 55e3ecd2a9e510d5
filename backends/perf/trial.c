#include "backends/perf/trial.h"

#include "backends/perf/slots.h"
#include "core/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const char trial_dead_cause[] = "the hardware counters open, but count nothing; a virtual machine "
                                "needs its PMU enabled on the host";

int trial_open(const struct perf_event_attr *attr)
{
    const struct perf_event_attr slots = slots_leader_of(attr);
    bool has_leader = slots_role(attr) == SLOTS_MEMBER;
    int leader_fd = has_leader ? perf_open_event(&slots, 0, -1) : -1;
    int fd = has_leader && leader_fd < 0 ? -1 : perf_open_event(attr, 0, leader_fd);
    int code = fd < 0 ? errno : 0;

    if (fd >= 0)
        close(fd);
    if (leader_fd >= 0)
        close(leader_fd);
    return code;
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

static struct perf_event_attr in_user_mode(uint64_t config)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .config = config,
                                    .read_format = PERF_READ_FORMAT,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1,
                                    .exclude_guest = 1};
}

/* With a `type` of 0, on whichever PMU the kernel picks. */
static bool counts_cycles(uint64_t type)
{
    const struct perf_event_attr cycles = in_user_mode(type << PERF_PMU_TYPE_SHIFT);

    return trial_open(&cycles) == 0;
}

bool trial_has_pmu(void)
{
    return counts_cycles(0);
}

enum sign_of_life { LIFE_UNTRIED, LIFE_UNKNOWN, LIFE_COUNTS, LIFE_STAYS_ZERO };

/* Counts an event on this thread for a moment. It is unknown if it does not get a counter. */
static enum sign_of_life count_briefly(const struct perf_event_attr *event)
{
    enum { READS = 200, ENOUGH_NS = 100000 };
    struct perf_event_attr attr = in_user_mode(event->config);
    struct perf_group_reading group = {0};

    attr.type = event->type;
    attr.config1 = event->config1;
    int fd = perf_open_event(&attr, 0, -1);
    /* The first read can come before any instruction in user mode has been counted. */
    for (int i = 0; fd >= 0 && i < READS && !group.values[0]; i++)
        if (read(fd, &group, sizeof group) < 0 || (i > 1 && group.running > ENOUGH_NS))
            break;
    if (fd >= 0)
        close(fd);
    return group.values[0] ? LIFE_COUNTS : group.running ? LIFE_STAYS_ZERO : LIFE_UNKNOWN;
}

/* Of a generic event that any code causes. */
static enum sign_of_life sign_of_life(enum perf_hw_id id)
{
    static enum sign_of_life signs[PERF_COUNT_HW_MAX];

    if (signs[id] == LIFE_UNTRIED)
        signs[id] = count_briefly(&(struct perf_event_attr){.config = id});
    return signs[id];
}

bool trial_pmu_is_dead(void)
{
    return sign_of_life(PERF_COUNT_HW_CPU_CYCLES) == LIFE_STAYS_ZERO &&
           sign_of_life(PERF_COUNT_HW_INSTRUCTIONS) != LIFE_COUNTS;
}

static bool is_dead(const struct encoding *encoding)
{
    enum perf_hw_id id = (uint32_t)encoding->attr.config;
    bool always_happens = encoding->attr.type == PERF_TYPE_HARDWARE &&
                          (id == PERF_COUNT_HW_CPU_CYCLES || id == PERF_COUNT_HW_INSTRUCTIONS ||
                           id == PERF_COUNT_HW_BRANCH_INSTRUCTIONS);

    return encoding->class == ENCODING_HARDWARE &&
           (trial_pmu_is_dead() || (always_happens && sign_of_life(id) == LIFE_STAYS_ZERO));
}

bool trial_is_filtered(const struct event *event, const struct encoding *encoding)
{
    static enum sign_of_life own_events;
    struct encoding retired = {0};

    if (!event->named && encoding->attr.type != PERF_TYPE_HW_CACHE)
        return false;
    if (own_events == LIFE_UNTRIED && encode_retired_operations(&retired))
        own_events = count_briefly(&retired.attr);
    return own_events == LIFE_STAYS_ZERO && count_briefly(&encoding->attr) == LIFE_STAYS_ZERO;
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
    enum { CGROUP_SWITCHES = 11 }; /* in the headers from Linux 5.13 on */
    bool of_scheduler =
        attr->type == PERF_TYPE_SOFTWARE &&
        (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
         attr->config == PERF_COUNT_SW_CPU_MIGRATIONS || attr->config == CGROUP_SWITCHES);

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
    /* Apple's PMU cannot count in a virtual machine, and refuses an event that would. */
    if (code == EOPNOTSUPP && !attr->exclude_guest && !attr->exclude_host) {
        attr->exclude_guest = 1;
        code = trial_open(attr);
    }
    if (code != 0)
        trial_reject(planned, encoding, code);
    else if (is_dead(encoding))
        return event_plan_refuse(planned, VALUE_UNSUPPORTED, trial_dead_cause);
    else if (trial_is_filtered(event, encoding))
        return event_plan_refuse(planned, VALUE_UNSUPPORTED,
                                 "the processor's own events open, but count nothing; allow them "
                                 "on the host, or choose another instance type");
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
