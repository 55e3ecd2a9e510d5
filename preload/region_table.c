#include "region_table.h"

#include "link.h"

#include <string.h>

void region_table_touch(const struct shared *shared)
{
    enum { PAGE = 4096 };
    static bool touched;
    const volatile char *start = (const volatile char *)shared->regions;

    for (size_t at = 0; !LOAD(touched) && at < REGIONS_PREPARED * sizeof *shared->regions;
         at += PAGE)
        (void)start[at];
    STORE(touched, true);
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
                if (!link_be_patient(shared,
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
