#include "region_table.h"

#include <string.h>

static void *mapped[REGIONS_MAX];
static bool faulted_in[REGIONS_MAX];

static struct region *map_region(struct segment *segment, size_t place,
                                 const struct region_counters *counters)
{
    struct region *region = segment_map(
        segment, &mapped[place], offsetof(struct whole_segment, regions) + place * sizeof *region,
        sizeof *region);

    if (!region || LOAD(faulted_in[place]))
        return region;
    ADD(region->calls, 0);
    for (size_t i = 0; i < counters->measure_counts[place == REGION_GC ? SCOPE_GC : SCOPE_REGION];
         i++) {
        size_t event = counters->measures[i].event;
        ADD(region->sums[event].value, 0);
        ADD(region->sums[event].most, 0);
        ADD(region->samples_plus_one[event][0], 0);
        ADD(region->samples_plus_one[event][REGION_SAMPLES - 1], 0);
    }
    STORE(faulted_in[place], true);
    return region;
}

struct region *region_table_gc(struct segment *segment, const struct region_counters *counters)
{
    return map_region(segment, REGION_GC, counters);
}

void region_table_forget(void)
{
    memset(faulted_in, 0, sizeof faulted_in);
}

struct region *region_table_peek(struct segment *segment, uint64_t key)
{
    for (size_t i = REGION_GC + 1; i < REGIONS_MAX && LOAD(segment->region_keys[i]); i++)
        if (LOAD(segment->region_keys[i]) == key)
            return LOAD(faulted_in[i]) ? mapped[i] : NULL;
    return NULL;
}

static void name_region(struct segment *segment, struct region *region, const struct region *parent,
                        const char *name)
{
    size_t length = parent ? strnlen(parent->path, REGION_PATH_MAX - 2) : 0;

    if (parent) {
        memcpy(region->path, parent->path, length);
        region->path[length++] = '/';
    }
    size_t room = REGION_PATH_MAX - 1 - length, wanted = strnlen(name, room + 1);
    if (wanted > room)
        segment_warn(segment, WARNING_LONG_NAME);
    memcpy(region->path + length, name, wanted < room ? wanted : room);
    STORE(region->named, 1);
}

struct region *region_table_find(struct segment *segment, uint64_t key, const struct region *parent,
                                 const char *name, const struct region_counters *counters)
{
    for (size_t i = REGION_GC + 1; i < REGIONS_MAX; i++) {
        uint64_t found = 0;
        if (!REPLACE(segment->region_keys[i], found, key) && found != key)
            continue;
        struct region *region = map_region(segment, i, counters);
        /* Threads that do this at once write the same bytes. */
        if (region && !LOAD(region->named))
            name_region(segment, region, parent, name);
        return region;
    }
    segment_warn(segment, WARNING_TOO_MANY);
    return NULL;
}

/* Reservoir sampling: each call so far is equally likely to be among those kept. */
static uint64_t sample_place(uint64_t call)
{
    uint64_t mixed = (call + 1) * 0x9e3779b97f4a7c15ULL;

    mixed = (mixed ^ mixed >> 31) * 0xd6e8feb86659fd93ULL;
    return call < REGION_SAMPLES ? call : (mixed ^ mixed >> 32) % (call + 1);
}

void region_table_add_call(struct region *region, const struct region_counters *counters,
                           const struct snapshot *begin, const struct snapshot *end)
{
    uint64_t taken = begin->epoch == end->epoch ? begin->taken & end->taken : 0;
    uint64_t call = ADD(region->begun, 1) - 1, place = sample_place(call);

    for (size_t i = 0; i < counters->measure_counts[end->scope]; i++) {
        struct region_sums *sums = &region->sums[counters->measures[i].event];
        if (!(taken >> i & 1)) {
            ADD(sums->missed_calls, 1);
            continue;
        }
        const struct amount *from = &begin->amounts[i], *to = &end->amounts[i];
        uint64_t value = to->value - from->value, enabled = to->enabled - from->enabled;
        uint64_t running = to->running - from->running;
        if (value)
            ADD(sums->value, value);
        /* An atomic addition is expensive, so the times are kept only for multiplexed events. */
        if (counters->measures[i].multiplexed) {
            ADD(sums->enabled, enabled);
            ADD(sums->running, running);
            if (running == 0 && enabled > 0)
                continue;
            if (running < enabled)
                value = (uint64_t)((double)value * (double)enabled / (double)running);
        }
        if (call == 0)
            STORE(sums->first_plus_one, value + 1);
        atomic_raise(&sums->least_inverted, ~value);
        atomic_raise(&sums->most, value);
        if (place < REGION_SAMPLES)
            region->samples_plus_one[counters->measures[i].event][place] = value + 1;
    }
    ADD(region->calls, 1);
}

struct counter_reading *region_table_open_collection(struct segment *segment, int tid,
                                                     const struct region_counters *counters,
                                                     const struct snapshot *begin)
{
    for (struct counter_reading *open = segment->collections;
         open < segment->collections + COLLECTIONS_OPEN; open++) {
        int32_t nobody = 0;
        if (!REPLACE(open->tid, nobody, -1))
            continue;
        open->events = 0;
        for (size_t i = 0; i < counters->measure_counts[SCOPE_GC]; i++) {
            open->amounts[counters->measures[i].event] = begin->amounts[i];
            open->events |= (begin->taken >> i & 1) << counters->measures[i].event;
        }
        STORE(open->tid, tid);
        return open;
    }
    return NULL;
}

void region_table_close_collection(struct counter_reading *collection)
{
    if (collection)
        STORE(collection->tid, 0);
}
