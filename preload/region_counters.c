#include "region_counters.h"

#include "client.h"
#include "descriptors.h"
#include "heap.h"
#include "usage.h"

#include <linux/perf_event.h>
#include <sys/prctl.h>

static THREAD_LOCAL bool avoids_tsc;

/* False if the program has closed the descriptor, and perhaps reused its number. */
static bool is_still_ours(const struct region_counters *counters, size_t group)
{
    uint64_t id = 0;

    return syscall(SYS_ioctl, counters->groups[group].fd, PERF_EVENT_IOC_ID, &id) == 0 &&
           id == counters->groups[group].id;
}

void region_counters_close(struct region_counters *counters)
{
    while (counters->group_count > 0)
        if (is_still_ours(counters, --counters->group_count))
            syscall(SYS_close, counters->groups[counters->group_count].fd);
    counters->generation = 0;
}

void region_counters_avoid_tsc(void)
{
    avoids_tsc = true;
}

static int measure_of_event(const struct region_counters *counters, int event)
{
    for (size_t i = 0; i < counters->measure_counts[SCOPE_REGION]; i++)
        if (counters->measures[i].event == event)
            return (int)i;
    return -1;
}

static void fetch_groups(struct region_counters *counters, struct segment *segment,
                         uint32_t generation)
{
    const struct marker_plan *plan = &segment->plan;
    int fds[COUNTERS_MAX];
    bool whole = true;

    counters->group_count = segment_usable() ? descriptors_fetch(segment, generation, fds) : 0;
    for (size_t group = 0, first = 0; group < counters->group_count; group++) {
        size_t members = first < COUNTERS_MAX ? LOAD(plan->counters[first].members) : 0;
        whole &= fds[group] >= 0 && members > 0 && members <= COUNTERS_MAX - first;
        counters->groups[group].fd = fds[group];
        syscall(SYS_ioctl, fds[group], PERF_EVENT_IOC_ID, &counters->groups[group].id);
        counters->groups[group].first = (uint8_t)first;
        counters->groups[group].members = (uint8_t)members;
        for (size_t end = first + (whole ? members : 0); first < end; first++)
            counters->measure_of_counter[first] =
                (int8_t)measure_of_event(counters, plan->counters[first].event);
    }
    if (!whole)
        region_counters_close(counters);
    if (counters->group_count == 0 && plan->counter_count > 0)
        segment_warn(segment, WARNING_NO_COUNTERS);
}

static void copy_measures(struct region_counters *counters, const struct marker_plan *plan)
{
    size_t count = 0;

    for (size_t scope = 0; scope < SCOPES; scope++) {
        for (; count < LOAD(plan->measure_counts[scope]) && count < REGION_EVENTS; count++) {
            counters->measures[count] = plan->measures[count];
            counters->measures[count].event %= REGION_EVENTS;
            counters->measures[count].usage_field %= USAGE_FIELDS + 1;
        }
        counters->measure_counts[scope] = count;
    }
}

/* Without counters, the kernel's own totals are the fallback for the events that have one. */
static void choose_usage_fields(struct region_counters *counters)
{
    for (size_t scope = 0; scope < SCOPES; scope++) {
        counters->usage_fields[scope] = 0;
        for (size_t i = 0; i < counters->measure_counts[scope]; i++) {
            struct measure *measure = &counters->measures[i];
            if (measure->source == MEASURE_COUNTER && !counters->group_count &&
                !counters->read_by_pptop)
                measure->source = MEASURE_USAGE;
            if (measure->source == MEASURE_USAGE)
                counters->usage_fields[scope] |= USAGE_BIT(measure->usage_field) & USAGE_ALL;
        }
    }
}

void region_counters_refresh(struct region_counters *counters, struct segment *segment,
                             bool may_keep_descriptors)
{
    uint32_t generation = LOAD(segment->plan.generation);
    int tsc_mode = PR_TSC_ENABLE;

    if (generation == counters->generation && !(counters->read_by_pptop && may_keep_descriptors))
        return;
    /* A thread inherits the mode from its creator. */
    if (syscall(SYS_prctl, PR_GET_TSC, &tsc_mode, 0, 0, 0) == 0)
        avoids_tsc = tsc_mode != PR_TSC_ENABLE;
    region_counters_close(counters);
    copy_measures(counters, &segment->plan);
    counters->read_by_pptop = !may_keep_descriptors;
    if (may_keep_descriptors)
        fetch_groups(counters, segment, generation);
    choose_usage_fields(counters);
    counters->generation = generation;
    counters->epoch++;
}

/*
 * Had the program closed a descriptor and reused its number, a read would take its data. It cannot
 * reach such high numbers within so short a time, so calls in quick succession skip the check.
 */
static void check_descriptors(struct region_counters *counters, uint64_t now_ns)
{
    enum { TRUSTED_NS = 50000 };

    if (now_ns - counters->checked_ns < TRUSTED_NS)
        return;
    counters->checked_ns = now_ns;
    for (size_t i = 0; i < counters->group_count; i++)
        if (!is_still_ours(counters, i))
            region_counters_close(counters);
}

static void read_group(struct region_counters *counters, size_t index, bool is_begin,
                       struct snapshot *snapshot)
{
    uint64_t data[3 + COUNTERS_MAX]; /* members, enabled, running, values */
    size_t members = counters->groups[index].members, size = (3 + members) * sizeof *data;

    if (syscall(SYS_read, counters->groups[index].fd, data, size) != (long)size)
        return;
    for (size_t i = 0; i < members; i++) {
        int measure = (int)counters->measure_of_counter[counters->groups[index].first + i];
        if (measure < 0)
            continue;
        /*
         * On a hybrid processor an event has a counter for each kind of core. They were started at
         * different moments, so both ends of a call take the time enabled from the same one: the
         * last, which is read nearest to the call.
         */
        struct amount *amount = &snapshot->amounts[measure];
        if (!(snapshot->taken >> measure & 1))
            *amount = (struct amount){.enabled = data[1]};
        amount->value += data[3 + i];
        amount->running += data[2];
        amount->enabled = is_begin ? data[1] : amount->enabled;
        snapshot->taken |= 1ULL << measure;
    }
}

static void put(struct snapshot *snapshot, size_t measure, uint64_t value)
{
    snapshot->amounts[measure] = (struct amount){.value = value};
    snapshot->taken |= 1ULL << measure;
}

static void read_through_pptop(const struct region_counters *counters, struct snapshot *snapshot)
{
    struct segment *segment = counters->read_by_pptop ? segment_usable() : NULL;
    struct message message = {.kind = MESSAGE_READ, .generation = counters->generation};

    if (!segment || !client_send(segment, &message))
        return;
    const struct counter_reading *answer = &segment->requested[message.tid % COLLECTIONS_OPEN];
    uint64_t taken = 0;
    for (size_t i = 0; i < counters->measure_counts[snapshot->scope]; i++) {
        size_t event = counters->measures[i].event;
        if (counters->measures[i].source == MEASURE_COUNTER && answer->events >> event & 1) {
            snapshot->amounts[i] = answer->amounts[event];
            taken |= 1ULL << i;
        }
    }
    /* Another thread's answer may have replaced it meanwhile. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    snapshot->taken |= LOAD(answer->tid) == message.tid ? taken : 0;
}

static void read_usage(const struct region_counters *counters, struct snapshot *snapshot)
{
    struct thread_usage usage;

    if (!counters->usage_fields[snapshot->scope])
        return;
    usage_read(&usage, counters->usage_fields[snapshot->scope]);
    for (size_t i = 0; i < counters->measure_counts[snapshot->scope]; i++)
        if (counters->measures[i].source == MEASURE_USAGE &&
            (usage.known & USAGE_BIT(counters->measures[i].usage_field)))
            put(snapshot, i, usage.totals[counters->measures[i].usage_field]);
}

static uint64_t read_clock(void)
{
    struct timespec now;

    if (avoids_tsc || clock_gettime(CLOCK_MONOTONIC, &now) != 0)
        return clock_ns(CLOCK_MONOTONIC);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t read_ticks(void)
{
#if defined(__x86_64__) || defined(__i386__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

/* What takes no system call. Returns the time. */
static uint64_t read_own(const struct region_counters *counters, struct snapshot *snapshot)
{
    uint64_t now_ns = read_clock();

    for (size_t i = 0; i < counters->measure_counts[snapshot->scope]; i++) {
        enum measure_source source = counters->measures[i].source;
        const struct heap *heap = NULL;
        if (source == MEASURE_REAL_TIME)
            put(snapshot, i, now_ns);
        else if (source == MEASURE_TICKS && !avoids_tsc)
            put(snapshot, i, read_ticks());
        else if (source == MEASURE_UNITS)
            put(snapshot, i, 0);
        else if ((source == MEASURE_ALLOCATIONS || source == MEASURE_ALLOCATED) &&
                 (heap = heap_of_thread(false)))
            put(snapshot, i, source == MEASURE_ALLOCATIONS ? heap->allocations : heap->bytes);
    }
    return now_ns;
}

void region_counters_read_begin(struct region_counters *counters, struct snapshot *snapshot)
{
    check_descriptors(counters, read_clock());
    snapshot->epoch = counters->epoch;
    snapshot->taken = 0;
    read_usage(counters, snapshot);
    read_through_pptop(counters, snapshot);
    for (size_t i = 0; i < counters->group_count; i++)
        read_group(counters, i, true, snapshot);
    read_own(counters, snapshot);
}

void region_counters_read_end(struct region_counters *counters, struct snapshot *snapshot)
{
    snapshot->epoch = counters->epoch;
    snapshot->taken = 0;
    check_descriptors(counters, read_own(counters, snapshot));
    for (size_t i = counters->group_count; i-- > 0;)
        read_group(counters, i, false, snapshot);
    read_through_pptop(counters, snapshot);
    read_usage(counters, snapshot);
}
