#include "collect/launch/regions.h"

#include "collect/launch/marker_plan.h"
#include "core/memory.h"
#include "core/statistics.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct region_seen {
    uint64_t id, calls, missed_calls[REGION_EVENTS];
    struct reading readings[REGION_EVENTS];
};

bool regions_want(struct schema *schema, struct error *error)
{
    for (const struct generic_event *generic = generic_events; generic->name; generic++)
        if (generic->kind == GENERIC_REGION && !schema_want_unseen(schema, generic->name, error))
            return false;
    return true;
}

static void report_unserved(const struct regions *regions)
{
    const struct schema *schema = thread_table_chain(regions->table)->schema;

    for (size_t i = 0; i < schema->count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        if (planned->source == SOURCE_NONE || planned->optional ||
            marker_plan_serves_regions(schema, i) ||
            (event->generic && event->generic->kind >= GENERIC_REGION))
            continue;
        notices_add(thread_table_chain(regions->table)->notices, "regions cannot count %s: %s",
                    event->label,
                    !source_can(planned->source, CAN_LEND) &&
                            !source_can(planned->source, CAN_READ_ACCOUNTS)
                        ? "a thread cannot read PAPI's counters; use '--backend perf'"
                    : planned->is_extra
                        ? "it was added while an output was running; name it with -e"
                    : i >= REGION_EVENTS ? "they have only the first 48 events of a run"
                                         : "it would cost a file of /proc at every call");
    }
}

static void read_for_thread(const struct regions *regions, struct thread *thread)
{
    size_t event_count = thread_table_chain(regions->table)->schema->count;
    int tid = thread_info(thread)->tid;
    struct counter_reading *answer = &regions->channel->segment->requested[tid % COLLECTIONS_OPEN];
    struct counters *counters = thread_counters(thread, CAN_LEND);
    struct reading readings[event_count];

    for (size_t i = 0; i < event_count; i++)
        readings[i].state = VALUE_NOT_COUNTED;
    if (counters)
        counters->plan->backend->read(counters, readings);
    __atomic_store_n(&answer->tid, -1, __ATOMIC_SEQ_CST);
    answer->events = 0;
    for (size_t i = 0; i < event_count && i < REGION_EVENTS; i++) {
        if (readings[i].state != VALUE_EXACT)
            continue;
        answer->amounts[i] =
            (struct amount){readings[i].value, readings[i].enabled, readings[i].running};
        answer->events |= 1ULL << i;
    }
    __atomic_store_n(&answer->tid, tid, __ATOMIC_RELEASE);
}

void regions_serve(const struct regions *regions, struct thread *thread,
                   const struct message *message)
{
    int leaders[LENT_MAX];

    report_unserved(regions);
    if (!thread || message->generation != regions->channel->generation) {
        regions->channel->segment->requested[message->tid % COLLECTIONS_OPEN].tid = 0;
        return;
    }
    /* For a read too: it keeps the counters from being moved to another thread. */
    size_t count = thread_lend(thread, leaders);
    if (message->kind == MESSAGE_READ)
        read_for_thread(regions, thread);
    else if (count > 0)
        channel_send_descriptors(regions->channel, &message->address, leaders, count);
}

static struct reading read_event(const struct region *region, struct region_seen *seen,
                                 size_t event, uint64_t new_calls)
{
    const struct region_sums sums = region->sums[event];
    uint64_t missed = sums.missed_calls - seen->missed_calls[event];

    seen->missed_calls[event] = sums.missed_calls;
    return (struct reading){sums.value, sums.enabled, sums.running,
                            missed == 0          ? VALUE_EXACT
                            : missed < new_calls ? VALUE_PARTIAL
                                                 : VALUE_NOT_COUNTED};
}

static uint64_t excess(uint64_t now, uint64_t then)
{
    return (int64_t)(now - then) > 0 ? now - then : 0;
}

static const struct thread *collecting_thread(const struct regions *regions, size_t place)
{
    int tid = __atomic_load_n(&regions->channel->segment->collections[place].tid, __ATOMIC_ACQUIRE);

    return tid > 0 ? thread_table_find(regions->table, tid) : NULL;
}

static bool is_collecting(const struct regions *regions)
{
    for (size_t place = 0; place < COLLECTIONS_OPEN; place++)
        if (collecting_thread(regions, place))
            return true;
    return false;
}

/* The collections under way, as far as their threads' rows have got. */
static void add_unfinished(const struct regions *regions, size_t event, struct reading *reading)
{
    for (size_t place = 0; place < COLLECTIONS_OPEN; place++) {
        const struct counter_reading *open = &regions->channel->segment->collections[place];
        const struct thread *thread = collecting_thread(regions, place);
        if (!thread || !(open->events >> event & 1))
            continue;
        struct reading now = thread_counter_reading(thread, event);
        if (now.state != VALUE_EXACT)
            continue;
        reading->value += excess(now.value, open->amounts[event].value);
        if (thread_table_chain(regions->table)->schema->plans[event].group) {
            reading->enabled += excess(now.enabled, open->amounts[event].enabled);
            reading->running += excess(now.running, open->amounts[event].running);
        }
    }
}

/* Between its closing and its adding, a collection is in neither place. */
static struct reading keep_rising(struct reading *last, struct reading reading)
{
    last->value += excess(reading.value, last->value);
    last->enabled += excess(reading.enabled, last->enabled);
    last->running += excess(reading.running, last->running);
    last->state = reading.state;
    return *last;
}

static void add_spread(struct frame *frame, uint64_t id, const struct region *region, size_t event)
{
    const struct region_sums sums = region->sums[event];
    double samples[REGION_SAMPLES];
    size_t count = 0;

    for (size_t i = 0; i < REGION_SAMPLES; i++) {
        uint64_t sample = region->samples_plus_one[event][i];
        if (sample)
            samples[count++] = (double)((sample - 1) & INT64_MAX >> 1);
    }
    if (count == 0)
        return;
    struct summary summary = statistics_summary(samples, count);
    const int64_t statistics[SPREAD_STATISTICS] = {[SPREAD_FIRST] =
                                                       (int64_t)(sums.first_plus_one - 1),
                                                   [SPREAD_MIN] = (int64_t)~sums.least_inverted,
                                                   [SPREAD_BEST] = llround(summary.p10),
                                                   [SPREAD_MEDIAN] = llround(summary.median),
                                                   [SPREAD_MAX] = (int64_t)sums.most};
    for (size_t statistic = 0; statistic < SPREAD_STATISTICS; statistic++)
        if (statistics[statistic] >= 0)
            *LIST_PUSH(&frame->spreads) =
                (struct spread_value){id, event, statistic, statistics[statistic]};
}

static void report_region(const struct regions *regions, struct frame *frame, size_t place,
                          struct region_seen *seen)
{
    const struct schema *schema = thread_table_chain(regions->table)->schema;
    const struct region *region = &regions->channel->whole->regions[place];
    uint64_t calls = __atomic_load_n(&region->calls, __ATOMIC_ACQUIRE);
    struct reading readings[schema->count];

    if (calls <= seen->calls && !(place == REGION_GC && is_collecting(regions)))
        return;
    if (!seen->id)
        seen->id = thread_table_new_id(regions->table);
    struct task_info info = {.id = seen->id, .kind = place == REGION_GC ? TASK_GC : TASK_REGION};
    memcpy(info.name, region->path, sizeof info.name - 1);
    text_clean(info.name);
    for (size_t i = 0; i < frame->event_count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        if (planned->wanted && strcmp(event->name, "calls") == 0) {
            readings[i] = (struct reading){.value = calls};
        } else if (place == REGION_GC ? marker_plan_serves_gc(schema, i)
                                      : marker_plan_serves_regions(schema, i)) {
            readings[i] = read_event(region, seen, i, calls - seen->calls);
            if (place == REGION_GC)
                add_unfinished(regions, i, &readings[i]);
            readings[i] = keep_rising(&seen->readings[i], readings[i]);
            /* Its times do not tell what was missed, so all of the region's time counts as that. */
            if (planned->misses_cores && reading_known(&readings[i]))
                readings[i] = (struct reading){readings[i].value, .state = VALUE_PARTIAL};
            add_spread(frame, seen->id, region, i);
        } else {
            readings[i] = chain_blank_reading(schema, i);
        }
    }
    seen->calls = calls;
    frame_add(frame, &info, readings);
}

#define DETACHED "there, new threads are counted late and there are no regions"

static void report_warnings(const struct regions *regions)
{
    static const char *const texts[WARNINGS] = {
        [WARNING_UNBALANCED] =
            "unbalanced markers were ignored: each end needs its own begin, in the same "
            "thread, and pptop_region_units needs an open region",
        [WARNING_NO_NAME] = "a region without a name was ignored",
        [WARNING_LONG_NAME] = "a region's path was cut to 127 bytes; use shorter names",
        [WARNING_TOO_MANY] = "too many regions: those after the first 255 were ignored",
        [WARNING_TOO_DEEP] = "regions nested more than 32 deep were ignored",
        [WARNING_FORK_INSIDE] = "a fork inside a region: the child starts outside it",
        [WARNING_EXIT_INSIDE] = "a thread exited inside a region; that call is not counted",
        [WARNING_NO_COUNTERS] =
            "a thread's regions could not get its counters, and have only time, faults and "
            "switches; it may be short of descriptors ('ulimit -n'), or in another network "
            "namespace",
        [WARNING_NO_MEMORY] = "a process could not map memory for regions or allocations, which "
                              "are left out; raise 'ulimit -l' or 'ulimit -v'",
        [WARNING_PID_NAMESPACE] =
            "libpptop has detached from a process in another PID namespace: " DETACHED,
        [WARNING_SANDBOX] = "a process has begun to sandbox itself, so libpptop has detached from "
                            "it: " DETACHED,
        [WARNING_RACE_DETECTOR] =
            "libpptop has detached from a process under Helgrind or DRD: " DETACHED,
        [WARNING_OWN_MALLOC] = "allocations cannot be counted in a program with a sanitizer or its "
                               "own malloc built in",
    };
    uint32_t warnings =
        __atomic_exchange_n(&regions->channel->segment->warnings, 0, __ATOMIC_RELAXED);

    for (size_t i = 0; i < WARNINGS; i++)
        if (warnings >> i & 1)
            notices_add(thread_table_chain(regions->table)->notices, "%s", texts[i]);
}

void regions_report(struct regions *regions, struct frame *frame)
{
    if (!channel_is_intact(regions->channel)) {
        notices_add(thread_table_chain(regions->table)->notices,
                    "the program has written over the memory that it shares with "
                    "pptop, so that regions and allocations are no longer counted");
        return;
    }
    const struct segment *segment = regions->channel->segment;
    report_warnings(regions);
    if (!regions->seen && (segment->region_keys[REGION_GC + 1] || segment->collections[0].events))
        regions->seen = mem_alloc(REGIONS_MAX, sizeof *regions->seen);
    for (size_t i = 0;
         regions->seen && i < REGIONS_MAX && (i == REGION_GC || segment->region_keys[i]); i++)
        report_region(regions, frame, i, &regions->seen[i]);
}

void regions_free(struct regions *regions)
{
    free(regions->seen);
}
