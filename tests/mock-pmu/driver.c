#include "driver.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PMUS_MAX = 2, CODES_MAX = 512, OPEN_MAX = 8192, GROUP_MAX = 256 };

enum role { PLAIN, SLOTS, METRIC };

/* These three are as tests/mock_pmu.py packs them. */
struct pmu {
    uint64_t type, cpu, general, watchdog, needs_exclude_guest;
    double residency;
};

struct code {
    uint64_t pmu, type, config, counters;
    uint64_t role;
    double per_ns;
};

static struct machine {
    uint64_t pinned; /* the general counters that another user holds */
    uint64_t pmu_count, code_count, names_pmus;
    double user_share;
    struct pmu pmus[PMUS_MAX];
    struct code codes[CODES_MAX];
    size_t used;
    struct mock_event events[OPEN_MAX];
} * machine;

void driver_load(const char *folder)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/state", folder);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0 || ftruncate(fd, sizeof *machine) != 0)
        abort();
    machine = mmap(NULL, sizeof *machine, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* -1 if no PMU takes the event. One that names none goes to the first. */
static int pmu_of(const struct perf_event_attr *attr)
{
    uint64_t type = is_generic(attr) ? attr->config >> 32 : attr->type;

    if (type == (is_generic(attr) ? 0 : PERF_TYPE_RAW))
        return 0;
    for (size_t i = 0; i < machine->pmu_count; i++)
        if (machine->pmus[i].type == type && (machine->names_pmus || !is_generic(attr)))
            return (int)i;
    return -1;
}

bool driver_is_hardware(const struct perf_event_attr *attr)
{
    return is_generic(attr) || pmu_of(attr) >= 0;
}

struct mock_event *driver_find(uint64_t id)
{
    for (size_t i = 0; id && i < machine->used; i++)
        if (machine->events[i].id == id)
            return &machine->events[i];
    return NULL;
}

/* Whether each event can have a counter of its own. One that needs none has no bits. */
static bool assign(const uint64_t *counters, size_t count, uint64_t taken)
{
    uint64_t tried = 0;

    if (count == 0 || *counters == 0)
        return count == 0 || assign(counters + 1, count - 1, taken);
    for (int bit = 63; bit >= 0; bit--) {
        /* Of counters that the other events cannot tell apart, one is enough to try. */
        uint64_t kind = 0;
        for (size_t i = 1; i < count; i++)
            kind = kind * 31 + (counters[i] >> bit & 1);
        if (!((*counters & ~taken) >> bit & 1) || tried == kind + 1)
            continue;
        tried = kind + 1;
        if (assign(counters + 1, count - 1, taken | 1ULL << bit))
            return true;
    }
    return false;
}

/* Appends the counter sets of a group's events. */
static size_t add_group(uint64_t leader_id, uint64_t *counters, size_t count)
{
    for (size_t i = 0; i < machine->used && count < GROUP_MAX; i++)
        if (machine->events[i].id && machine->events[i].leader_id == leader_id)
            counters[count++] = machine->events[i].counters;
    return count;
}

/* A raw code that the machine does not list opens and counts nothing, as on a real processor. */
static int describe(const struct perf_event_attr *attr, struct mock_event *event)
{
    const struct pmu *pmu = &machine->pmus[event->pmu];
    uint64_t type = is_generic(attr) ? attr->type : PERF_TYPE_RAW;
    uint64_t config = is_generic(attr) ? (uint32_t)attr->config : attr->config;
    const struct code *code = machine->codes, *end = code + machine->code_count;
    const struct mock_event *leader = driver_find(event->leader_id);

    while (code < end &&
           !(code->pmu == (uint64_t)event->pmu && code->type == type && code->config == config))
        code++;
    if (code == end && is_generic(attr))
        return ENOENT;
    if (pmu->needs_exclude_guest && !attr->exclude_guest)
        return EOPNOTSUPP;
    event->counters = code == end ? pmu->general : code->counters;
    if (code == end)
        return 0;
    event->is_slots = code->role == SLOTS;
    event->per_ns = code->per_ns * ((attr->exclude_user ? 0 : machine->user_share) +
                                    (attr->exclude_kernel ? 0 : 1 - machine->user_share));
    return code->role == METRIC && !(leader && leader->is_slots) ? EINVAL : 0;
}

/* The drivers check a group against an empty PMU, whatever holds its counters now. */
static int validate(const struct perf_event_attr *attr, struct mock_event *event)
{
    struct mock_event *leader = driver_find(event->leader_id);
    uint64_t counters[GROUP_MAX + 1];

    event->pmu = pmu_of(attr);
    int refusal = event->pmu < 0 ? ENOENT : describe(attr, event);
    if (refusal || !leader)
        return refusal;
    size_t count = add_group(leader->id, counters, 0);
    counters[count++] = event->counters;
    if ((leader->pmu >= 0 && leader->pmu != event->pmu) || !assign(counters, count, 0))
        return EINVAL;
    leader->pmu = event->pmu;
    return 0;
}

int driver_add(const struct perf_event_attr *attr, struct mock_event event)
{
    event.pmu = -1;
    event.is_hardware = driver_is_hardware(attr);
    event.enabled = !attr->disabled || attr->enable_on_exec;
    event.read_format = attr->read_format;
    int refusal = event.is_hardware ? validate(attr, &event) : 0;
    const struct mock_event *leader = driver_find(event.leader_id);

    /* Members follow their leader in the table, in the order in which they were opened. */
    size_t first = 0;
    for (size_t i = 0; leader && i < machine->used; i++)
        if (machine->events[i].id && machine->events[i].leader_id == leader->id)
            first = i + 1;
    for (size_t i = first; !refusal && i < OPEN_MAX; i++) {
        if (!__sync_bool_compare_and_swap(&machine->events[i].id, 0, event.id))
            continue;
        machine->events[i] = event;
        for (size_t used; (used = machine->used) <= i;)
            __sync_bool_compare_and_swap(&machine->used, used, i + 1);
        return 0;
    }
    return refusal ? refusal : EMFILE;
}

/* In each turn the kernel starts at the next group, and stops at the first that does not fit. */
static double share_of_turns(const struct mock_event *leader)
{
    const struct pmu *pmu = &machine->pmus[leader->pmu];
    uint64_t groups[GROUP_MAX], counters[GROUP_MAX];
    size_t group_count = 0, turns = 0;

    for (size_t i = 0; i < machine->used && group_count < GROUP_MAX; i++) {
        const struct mock_event *other = &machine->events[i];
        if (other == leader || (other->id && other->id == other->leader_id && other->enabled &&
                                other->tid == leader->tid && other->pmu == leader->pmu))
            groups[group_count++] = other->id;
    }
    for (size_t turn = 0; turn < group_count; turn++) {
        size_t count = 1;
        counters[0] = pmu->watchdog;
        for (size_t i = 0; i < group_count; i++) {
            uint64_t group = groups[(turn + i) % group_count];
            count = add_group(group, counters, count);
            if (!assign(counters, count, machine->pinned))
                break;
            turns += group == leader->id;
        }
    }
    return group_count ? (double)turns / (double)group_count : 0;
}

/* A thread that is bound to one processor stays on that kind of core. */
static double residency(const struct mock_event *leader)
{
    const struct pmu *pmu = &machine->pmus[leader->pmu];
    cpu_set_t cpus;

    if (machine->pmu_count > 1 && sched_getaffinity(leader->tid, sizeof cpus, &cpus) == 0 &&
        CPU_COUNT(&cpus) == 1)
        return CPU_ISSET(0, &cpus) == (pmu->cpu == 0);
    return pmu->residency;
}

static double time_running(struct mock_event *leader, uint64_t enabled)
{
    double share = share_of_turns(leader) * residency(leader);

    if (share != leader->share) {
        leader->running = leader->last_running;
        leader->since = leader->last_enabled;
        leader->share = share;
    }
    leader->last_enabled = enabled;
    leader->last_running = leader->running + share * (double)(int64_t)(enabled - leader->since);
    return leader->last_running;
}

void driver_read(const struct mock_event *event, uint64_t *words)
{
    struct mock_event *leader = driver_find(event->leader_id);
    uint64_t format = event->read_format;
    bool grouped = format & PERF_FORMAT_GROUP;
    size_t times =
        !!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) + !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING);
    size_t stride = 1 + (size_t)__builtin_popcountll(format & ~0xbULL);
    uint64_t *value = grouped ? words + 1 + times : words;

    if (!leader || leader->pmu < 0)
        return;
    uint64_t enabled = times ? words[1] : *value;
    double running = time_running(leader, enabled);
    if (times == 2)
        words[2] = (uint64_t)(running + 0.999);
    for (size_t i = 0; i < machine->used; i++) {
        const struct mock_event *member = &machine->events[i];
        if (!member->id || (grouped ? member->leader_id != leader->id : member != event))
            continue;
        if (member->is_hardware)
            *value = (uint64_t)(member->per_ns * (running - leader->running_at_reset));
        else if (enabled > 0)
            *value = (uint64_t)((double)*value * running / (double)enabled);
        value += stride;
    }
}
