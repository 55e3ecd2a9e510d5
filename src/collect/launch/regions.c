#include "collect/launch/regions.h"

#include "backends/perf/perf.h"
#include "collect/launch/recipe.h"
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

static void report_unserved(const struct thread_table *table)
{
    const struct schema *schema = table->chain->schema;

    for (size_t i = 0; i < schema->count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        if (planned->source == SOURCE_NONE || planned->optional ||
            recipe_serves_regions(schema, i) ||
            (event->generic && event->generic->kind >= GENERIC_REGION))
            continue;
        notices_add(table->chain->notices, "regions cannot count %s: %s", event->label,
                    planned->source == SOURCE_PAPI
                        ? "a thread cannot read PAPI's counters; use '--backend perf'"
                    : i >= REGION_EVENTS ? "they have only the first 48 events of a run"
                                         : "it would cost a file of /proc at every call");
    }
}

void regions_lend(struct thread_table *table, struct thread *thread, struct delivery *delivery)
{
    struct counters *counters = thread ? thread->set.counters[SOURCE_PERF] : NULL;
    int leaders[PERF_SLOTS_MAX];
    size_t count = 0;

    report_unserved(table);
    if (counters && delivery->message.generation == table->channel->generation)
        count = perf_lend(counters, leaders);
    if (count > 0)
        thread->has_lent = true;
    channel_answer(delivery, leaders, count);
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

static uint64_t beyond(uint64_t now, uint64_t then)
{
    return (int64_t)(now - then) > 0 ? now - then : 0;
}

static const struct thread *collecting_thread(const struct thread_table *table, size_t place)
{
    int tid = __atomic_load_n(&table->channel->shared->collections[place].tid, __ATOMIC_ACQUIRE);

    return tid > 0 ? thread_table_find_thread(table, tid) : NULL;
}

static bool is_collecting(const struct thread_table *table)
{
    for (size_t place = 0; place < COLLECTIONS_OPEN; place++)
        if (collecting_thread(table, place))
            return true;
    return false;
}

/* The collections under way, as far as their threads' rows have got. */
static void add_unfinished(const struct thread_table *table, size_t event, struct reading *reading)
{
    for (size_t place = 0; place < COLLECTIONS_OPEN; place++) {
        const struct collection *open = &table->channel->shared->collections[place];
        const struct thread *thread = collecting_thread(table, place);
        if (!thread || !(open->events >> event & 1) ||
            thread->set.readings[event].state != VALUE_EXACT)
            continue;
        const struct reading *row = &thread->set.readings[event],
                             *offset = &thread->set.offsets[event];
        reading->value += beyond(row->value - offset->value, open->begin[event].value);
        if (table->chain->schema->plans[event].group) {
            reading->enabled += beyond(row->enabled - offset->enabled, open->begin[event].enabled);
            reading->running += beyond(row->running - offset->running, open->begin[event].running);
        }
    }
}

/* Between its closing and its adding, a collection is in neither place. */
static struct reading never_back(struct reading *last, struct reading reading)
{
    last->value += beyond(reading.value, last->value);
    last->enabled += beyond(reading.enabled, last->enabled);
    last->running += beyond(reading.running, last->running);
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
    const int64_t figures[SPREAD_FIGURES] = {[SPREAD_FIRST] = (int64_t)(sums.first_plus_one - 1),
                                             [SPREAD_MIN] = (int64_t)~sums.least_inverted,
                                             [SPREAD_BEST] = llround(summary.p10),
                                             [SPREAD_MEDIAN] = llround(summary.median),
                                             [SPREAD_MAX] = (int64_t)sums.most};
    for (size_t figure = 0; figure < SPREAD_FIGURES; figure++)
        if (figures[figure] >= 0)
            *LIST_PUSH(&frame->spreads) =
                (struct spread_figure){id, event, figure, figures[figure]};
}

static void report_region(struct thread_table *table, size_t place, struct region_seen *seen)
{
    const struct schema *schema = table->chain->schema;
    const struct region *region = &table->channel->shared->regions[place];
    uint64_t calls = __atomic_load_n(&region->calls, __ATOMIC_ACQUIRE);
    struct reading readings[EVENTS_MAX];

    if (calls <= seen->calls && !(place == REGION_GC && is_collecting(table)))
        return;
    if (!seen->id)
        seen->id = ++table->last_id;
    struct task_info info = {.id = seen->id, .kind = place == REGION_GC ? TASK_GC : TASK_REGION};
    memcpy(info.name, region->path, sizeof info.name - 1);
    text_clean(info.name);
    for (size_t i = 0; i < table->frame->event_count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        if (planned->wanted && strcmp(event->name, "calls") == 0) {
            readings[i] = (struct reading){.value = calls};
        } else if (place == REGION_GC ? recipe_serves_gc(schema, i)
                                      : recipe_serves_regions(schema, i)) {
            readings[i] = read_event(region, seen, i, calls - seen->calls);
            if (place == REGION_GC)
                add_unfinished(table, i, &readings[i]);
            readings[i] = never_back(&seen->readings[i], readings[i]);
            add_spread(table->frame, seen->id, region, i);
        } else {
            readings[i] = counter_set_blank(schema, i);
        }
    }
    seen->calls = calls;
    frame_add(table->frame, &info, readings);
}

static void report_warnings(const struct thread_table *table)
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
            "a thread's regions could not get its counters, and have only time, faults "
            "and switches; the program may be short of descriptors ('ulimit -n')",
        [WARNING_UNREACHABLE] =
            "libpptop cannot reach pptop from another network or PID namespace: there, new threads "
            "are counted late and there are no regions",
        [WARNING_SANDBOX] = "a process has begun to sandbox itself, so libpptop has withdrawn from "
                            "it: there, new threads are counted late and there are no regions",
        [WARNING_OWN_MALLOC] = "allocations cannot be counted in a program with a sanitizer or its "
                               "own malloc built in",
    };
    uint32_t warnings = __atomic_exchange_n(&table->channel->shared->warnings, 0, __ATOMIC_RELAXED);

    for (size_t i = 0; i < WARNINGS; i++)
        if (warnings >> i & 1)
            notices_add(table->chain->notices, "%s", texts[i]);
}

void regions_report(struct regions *regions, struct thread_table *table)
{
    if (!table->channel)
        return;
    if (!channel_is_intact(table->channel)) {
        notices_add(table->chain->notices,
                    "the program has written over the memory that it shares with "
                    "pptop, so that regions and allocations are no longer counted");
        return;
    }
    const struct shared *shared = table->channel->shared;
    report_warnings(table);
    if (!regions->seen && (shared->region_keys[REGION_GC + 1] || shared->collections[0].events))
        regions->seen = mem_alloc(REGIONS_MAX, sizeof *regions->seen);
    for (size_t i = 0;
         regions->seen && i < REGIONS_MAX && (i == REGION_GC || shared->region_keys[i]); i++)
        report_region(table, i, &regions->seen[i]);
}

void regions_free(struct regions *regions)
{
    free(regions->seen);
}
