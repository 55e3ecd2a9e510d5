#include "meter.h"

#include "link.h"
#include "post.h"
#include "tally.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

void meter_release(struct meter *meter)
{
    for (; meter->group_count > 0; meter->group_count--) {
        uint64_t id = 0;
        int fd = meter->groups[meter->group_count - 1].fd;
        if (syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0 &&
            id == meter->groups[meter->group_count - 1].id)
            syscall(SYS_close, fd);
    }
    meter->generation = 0;
}

/* Only the last eighth of the program's descriptors, which it reaches last, may be kept. */
static int move_out_of_the_way(int fd)
{
    enum { HIGHEST = 8192 };
    int limit = link_descriptor_limit() < HIGHEST ? link_descriptor_limit() : HIGHEST;
    int moved = (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC, limit - limit / 8);

    link_close_counter(fd);
    return moved;
}

static int measure_of_event(const struct meter *meter, int event)
{
    for (size_t i = 0; i < meter->measure_counts[SCOPE_REGION]; i++)
        if (meter->measures[i].event == event)
            return (int)i;
    return -1;
}

/* `fds` has the leader of each group. */
static void keep_groups(struct meter *meter, const struct recipe *recipe, const int *fds, int count)
{
    bool whole = true;

    for (int group = 0, first = 0; group < count; group++) {
        int members = first < CHANNEL_SLOTS_MAX ? LOAD(recipe->slots[first].members) : 0;
        int fd = move_out_of_the_way(fds[group]);
        whole &= fd >= 0 && members > 0 && members <= CHANNEL_SLOTS_MAX - first;
        meter->groups[group].fd = fd;
        syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &meter->groups[group].id);
        meter->groups[group].first = (uint8_t)first;
        meter->groups[group].members = (uint8_t)members;
        for (int end = first + (whole ? members : 0); first < end; first++)
            meter->measure_of_slot[first] =
                (int8_t)measure_of_event(meter, recipe->slots[first].event);
        meter->group_count++;
    }
    if (!whole)
        meter_release(meter);
}

static void copy_measures(struct meter *meter, const struct recipe *recipe)
{
    size_t count = 0;

    for (size_t scope = 0; scope < SCOPES; scope++) {
        for (; count < LOAD(recipe->measure_counts[scope]) && count < REGION_EVENTS; count++) {
            meter->measures[count] = recipe->measures[count];
            meter->measures[count].event %= REGION_EVENTS;
            meter->measures[count].tally %= TALLIES + 1;
        }
        meter->measure_counts[scope] = count;
    }
}

/* Without counters, the kernel's own totals stand in for those that have one. */
static void choose_tallies(struct meter *meter)
{
    for (size_t scope = 0; scope < SCOPES; scope++) {
        meter->tallies[scope] = 0;
        for (size_t i = 0; i < meter->measure_counts[scope]; i++) {
            struct measure *measure = &meter->measures[i];
            if (measure->source == MEASURE_COUNTER && meter->group_count == 0)
                measure->source = MEASURE_TALLY;
            if (measure->source == MEASURE_TALLY)
                meter->tallies[scope] |= TALLY_BIT(measure->tally) & TALLIES_CHEAP;
        }
    }
}

void meter_refresh(struct meter *meter, struct shared *shared)
{
    const struct recipe *recipe = &shared->recipe;
    uint32_t generation = LOAD(recipe->generation);
    int fds[CHANNEL_SLOTS_MAX];

    if (generation == meter->generation)
        return;
    meter_release(meter);
    copy_measures(meter, recipe);
    int count = link_usable()
                    ? post_send(shared,
                                &(struct message){
                                    .kind = MESSAGE_COUNTERS, .generation = generation, .waits = 1},
                                NULL, 0, fds, CHANNEL_SLOTS_MAX)
                    : 0;
    keep_groups(meter, recipe, fds, count);
    if (meter->group_count == 0 && recipe->slot_count > 0 && link_shared)
        link_warn(shared, WARNING_NO_COUNTERS);
    choose_tallies(meter);
    meter->generation = generation;
    meter->epoch++;
}

/*
 * Had the program closed a descriptor and reused its number, a read would take its data. It cannot
 * get that high within so short a time, so calls in quick succession are spared the check.
 */
static void check_descriptors(struct meter *meter, uint64_t now_ns)
{
    enum { TRUSTED_NS = 50000 };

    if (now_ns - meter->checked_ns < TRUSTED_NS)
        return;
    meter->checked_ns = now_ns;
    for (size_t i = 0; i < meter->group_count; i++) {
        uint64_t id = 0;
        if (syscall(SYS_ioctl, meter->groups[i].fd, PERF_EVENT_IOC_ID, &id) != 0 ||
            id != meter->groups[i].id)
            meter_release(meter);
    }
}

static void read_group(struct meter *meter, size_t index, struct snapshot *snapshot)
{
    uint64_t data[3 + CHANNEL_SLOTS_MAX]; /* members, enabled, running, values */
    size_t members = meter->groups[index].members, size = (3 + members) * sizeof *data;

    if (syscall(SYS_read, meter->groups[index].fd, data, size) != (long)size)
        return;
    for (size_t i = 0; i < members; i++) {
        int measure = (int)meter->measure_of_slot[meter->groups[index].first + i];
        if (measure < 0)
            continue;
        /* On a hybrid processor an event has a slot for each kind of core. */
        struct amount *amount = &snapshot->amounts[measure];
        bool again = snapshot->taken >> measure & 1;
        *amount = (struct amount){data[3 + i] + (again ? amount->value : 0), data[1],
                                  data[2] + (again ? amount->running : 0)};
        snapshot->taken |= 1ULL << measure;
    }
}

static void put(struct snapshot *snapshot, size_t measure, uint64_t value)
{
    snapshot->amounts[measure] = (struct amount){.value = value};
    snapshot->taken |= 1ULL << measure;
}

static void read_tallies(const struct meter *meter, struct snapshot *snapshot)
{
    struct tallies tallies;

    if (!meter->tallies[snapshot->scope])
        return;
    tally_take(&tallies, meter->tallies[snapshot->scope]);
    for (size_t i = 0; i < meter->measure_counts[snapshot->scope]; i++)
        if (meter->measures[i].source == MEASURE_TALLY &&
            (tallies.known & TALLY_BIT(meter->measures[i].tally)))
            put(snapshot, i, tallies.totals[meter->measures[i].tally]);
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
static uint64_t read_own(const struct meter *meter, struct snapshot *snapshot)
{
    uint64_t now_ns = link_clock(CLOCK_MONOTONIC);

    for (size_t i = 0; i < meter->measure_counts[snapshot->scope]; i++) {
        enum measure_source source = meter->measures[i].source;
        const struct heap *heap = NULL;
        if (source == MEASURE_REAL_TIME)
            put(snapshot, i, now_ns);
        else if (source == MEASURE_TICKS)
            put(snapshot, i, read_ticks());
        else if (source == MEASURE_UNITS)
            put(snapshot, i, 0);
        else if ((source == MEASURE_ALLOCATIONS || source == MEASURE_ALLOCATED) &&
                 (heap = link_heap(false)))
            put(snapshot, i, source == MEASURE_ALLOCATIONS ? heap->allocations : heap->bytes);
    }
    return now_ns;
}

void meter_read_begin(struct meter *meter, struct snapshot *snapshot)
{
    check_descriptors(meter, link_clock(CLOCK_MONOTONIC));
    snapshot->epoch = meter->epoch;
    snapshot->taken = 0;
    read_tallies(meter, snapshot);
    for (size_t i = 0; i < meter->group_count; i++)
        read_group(meter, i, snapshot);
    read_own(meter, snapshot);
}

void meter_read_end(struct meter *meter, struct snapshot *snapshot)
{
    snapshot->epoch = meter->epoch;
    snapshot->taken = 0;
    check_descriptors(meter, read_own(meter, snapshot));
    for (size_t i = meter->group_count; i-- > 0;)
        read_group(meter, i, snapshot);
    read_tallies(meter, snapshot);
}
