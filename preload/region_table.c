#include "region_table.h"

#include "link.h"
#include "post.h"

#include <string.h>

static bool mapped[REGIONS_MAX];

void region_table_touch(struct shared *shared, struct region *region, const struct meter *meter)
{
    size_t place = (size_t)(region - shared->regions);

    if (LOAD(mapped[place]))
        return;
    ADD(region->calls, 0);
    for (size_t i = 0; i < meter->measure_counts[place == REGION_GC ? SCOPE_GC : SCOPE_REGION];
         i++) {
        size_t event = meter->measures[i].event;
        ADD(region->sums[event].value, 0);
        ADD(region->sums[event].most, 0);
        ADD(region->samples_plus_one[event][0], 0);
        ADD(region->samples_plus_one[event][REGION_SAMPLES - 1], 0);
    }
    STORE(mapped[place], true);
}

void region_table_forget(void)
{
    memset(mapped, 0, sizeof mapped);
}

struct region *region_table_peek(struct shared *shared, uint64_t key)
{
    for (size_t i = REGION_GC + 1; i < REGIONS_MAX && LOAD(shared->region_keys[i]); i++)
        if (LOAD(shared->region_keys[i]) == key)
            return LOAD(mapped[i]) ? &shared->regions[i] : NULL;
    return NULL;
}

static void name_region(struct shared *shared, struct region *region, const struct region *parent,
                        const char *name)
{
    size_t length = parent ? strnlen(parent->path, REGION_PATH_MAX - 2) : 0;

    if (parent) {
        memcpy(region->path, parent->path, length);
        region->path[length++] = '/';
    }
    size_t room = REGION_PATH_MAX - 1 - length, wanted = strnlen(name, room + 1);
    if (wanted > room)
        link_warn(shared, WARNING_LONG_NAME);
    memcpy(region->path + length, name, wanted < room ? wanted : room);
    STORE(region->named, 1);
}

struct region *region_table_find(struct shared *shared, uint64_t key, const struct region *parent,
                                 const char *name)
{
    for (size_t i = REGION_GC + 1; i < REGIONS_MAX; i++) {
        uint64_t found = LOAD(shared->region_keys[i]);
        if (found == 0 && __atomic_compare_exchange_n(&shared->region_keys[i], &found, key, false,
                                                      __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
            name_region(shared, &shared->regions[i], parent, name);
            found = key;
        }
        if (found == key) {
            /* Another thread has just made it, and a region inside it will need the path. */
            for (uint64_t start_ns = 0; !LOAD(shared->regions[i].named);)
                if (!post_be_patient(shared,
                                     start_ns = start_ns ? start_ns : link_clock(CLOCK_MONOTONIC)))
                    STORE(shared->regions[i].named, 1);
            return &shared->regions[i];
        }
    }
    link_warn(shared, WARNING_TOO_MANY);
    return NULL;
}

/* Reservoir sampling: each call so far is equally likely to be among those kept. */
static uint64_t sample_place(uint64_t call)
{
    uint64_t mixed = (call + 1) * 0x9e3779b97f4a7c15ULL;

    mixed = (mixed ^ mixed >> 31) * 0xd6e8feb86659fd93ULL;
    return call < REGION_SAMPLES ? call : (mixed ^ mixed >> 32) % (call + 1);
}

void region_table_add_call(struct region *region, const struct meter *meter,
                           const struct snapshot *begin, const struct snapshot *end)
{
    uint64_t taken = begin->epoch == end->epoch ? begin->taken & end->taken : 0;
    uint64_t call = ADD(region->begun, 1) - 1, place = sample_place(call);

    for (size_t i = 0; i < meter->measure_counts[end->scope]; i++) {
        struct region_sums *sums = &region->sums[meter->measures[i].event];
        if (!(taken >> i & 1)) {
            ADD(sums->missed_calls, 1);
            continue;
        }
        const struct amount *from = &begin->amounts[i], *to = &end->amounts[i];
        uint64_t value = to->value - from->value, enabled = to->enabled - from->enabled;
        uint64_t running = to->running - from->running;
        if (value)
            ADD(sums->value, value);
        /* An atomic addition is dear, so the times are kept only for events that take turns. */
        if (meter->measures[i].takes_turns) {
            ADD(sums->enabled, enabled);
            ADD(sums->running, running);
            if (running == 0 && enabled > 0)
                continue;
            if (running < enabled)
                value = (uint64_t)((double)value * (double)enabled / (double)running);
        }
        if (call == 0)
            STORE(sums->first_plus_one, value + 1);
        link_raise(&sums->least_inverted, ~value);
        link_raise(&sums->most, value);
        if (place < REGION_SAMPLES)
            region->samples_plus_one[meter->measures[i].event][place] = value + 1;
    }
    ADD(region->calls, 1);
}

struct collection *region_table_open_collection(struct shared *shared, int tid,
                                                const struct meter *meter,
                                                const struct snapshot *begin)
{
    for (struct collection *open = shared->collections;
         open < shared->collections + COLLECTIONS_OPEN; open++) {
        int32_t nobody = 0;
        if (!__atomic_compare_exchange_n(&open->tid, &nobody, -1, false, __ATOMIC_ACQUIRE,
                                         __ATOMIC_RELAXED))
            continue;
        open->events = 0;
        for (size_t i = 0; i < meter->measure_counts[SCOPE_GC]; i++) {
            open->begin[meter->measures[i].event] = begin->amounts[i];
            open->events |= (begin->taken >> i & 1) << meter->measures[i].event;
        }
        STORE(open->tid, tid);
        return open;
    }
    return NULL;
}

void region_table_close_collection(struct collection *collection)
{
    if (collection)
        STORE(collection->tid, 0);
}
