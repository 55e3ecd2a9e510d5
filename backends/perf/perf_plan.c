/* Plans the perf_event groups by trying each event, and each group, on pptop's own thread. */
#include "backends/names/encode.h"
#include "backends/perf/perf.h"
#include "backends/perf/perf_ring.h"
#include "backends/perf/trial.h"
#include "core/events/event_groups.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* An event is encoded for each kind of core; where it does not open, its class is ENCODING_NONE. */
struct planner {
    struct schema *schema;
    struct perf_plan *plan;
    struct pmu cores[CORES_MAX];
    size_t core_count; /* 0 until an event needs it; 1 unless the processor is hybrid */
    size_t slots;      /* the most that the claimed events can take */
    struct encoding (*encodings)[CORES_MAX]; /* by event */
    /* They stay open while planning, as a processor has only a few. */
    int breakpoints[PERF_SLOTS_MAX];
    size_t breakpoint_count;
};

static bool try_hybrid(struct planner *planner, const struct event *event,
                       struct event_plan *planned, struct encoding *encodings)
{
    struct error ignored;
    bool counts = false;

    for (size_t core = 0; core < planner->core_count; core++) {
        struct encoding *encoding = &encodings[core];
        const struct perf_event_attr *attr = &encoding->attr;
        if (!encode_event(event, &planner->cores[core], encoding, &ignored) ||
            encoding->class == ENCODING_NONE || !trial_event(event, planned, encoding))
            encoding->class = ENCODING_NONE;
        else
            counts |= !(attr->exclude_user && attr->exclude_kernel && attr->exclude_hv);
    }
    if (!counts && !*planned->cause)
        trial_reject(planned, encodings, ENOENT);
    return counts;
}

static bool hold_breakpoint(struct planner *planner, struct event_plan *planned,
                            const struct encoding *encoding)
{
    int fd = perf_open_event(&encoding->attr, 0, -1);

    if (fd < 0)
        trial_reject(planned, encoding, errno);
    else
        planner->breakpoints[planner->breakpoint_count++] = fd;
    return fd >= 0;
}

static bool claim(struct planner *planner, size_t index, struct grouping *grouping)
{
    const struct event *event = &planner->schema->events[index];
    struct event_plan *planned = &planner->schema->plans[index];
    struct encoding *encodings = planner->encodings[index];
    struct error ignored;

    if (!encode_event(event, NULL, encodings, &ignored) || encodings->class == ENCODING_NONE)
        return encodings->cause && event_plan_refuse(planned, VALUE_UNSUPPORTED, encodings->cause);
    bool takes_turns = encodings->class == ENCODING_HARDWARE;
    if ((takes_turns || planned->forced_group) && planner->core_count == 0)
        planner->core_count = trial_cores(planner->cores);
    size_t slots = takes_turns || planned->forced_group ? planner->core_count : 1;
    if (planner->slots + slots > PERF_SLOTS_MAX)
        return event_plan_refuse(
            planned, VALUE_UNSUPPORTED,
            "each event is opened for each kind of core, and a thread is limited "
            "to 240 counters; ask for fewer");
    if (!(takes_turns && slots > 1 ? try_hybrid(planner, event, planned, encodings)
                                   : trial_event(event, planned, encodings)) ||
        (encodings->attr.type == PERF_TYPE_BREAKPOINT &&
         !hold_breakpoint(planner, planned, encodings)))
        return false;
    for (size_t core = 1; !takes_turns && core < slots; core++)
        encodings[core] = encodings[0];
    planner->slots += slots;
    grouping->takes_turns[index] = takes_turns;
    return true;
}

/* A group's slots on one kind of core. Without a hardware event there, it has none. */
static size_t fill_slots(const struct planner *planner, const int *events, size_t count,
                         size_t core, struct perf_slot *slots)
{
    size_t filled = 0;
    bool any_hardware = false, all_software = true;

    for (size_t i = 0; i < count; i++) {
        const struct encoding *encoding = &planner->encodings[events[i]][core];
        any_hardware |= encoding->class == ENCODING_HARDWARE;
        all_software &= encoding->class == ENCODING_SOFTWARE;
        if (encoding->class == ENCODING_NONE)
            continue;
        struct perf_slot *slot = &slots[filled++];
        *slot = (struct perf_slot){.attr = encoding->attr, .event = events[i]};
        slot->attr.read_format = PERF_READ_FORMAT;
        /* For the times of births; a group must agree on its clock. */
        slot->attr.use_clockid = 1;
        slot->attr.clockid = CLOCK_MONOTONIC;
    }
    if (filled == 0 || !(any_hardware || (all_software && core == 0)))
        return 0;
    slots[0].members = (int)filled;
    return filled;
}

static bool group_fits(void *context, const int *events, size_t count)
{
    const struct planner *planner = context;
    struct perf_slot slots[PERF_SLOTS_MAX];

    for (size_t core = 0; core < planner->core_count; core++)
        if (fill_slots(planner, events, count, core, slots) > 0 &&
            trial_group(slots, planner->core_count > 1 ? &planner->cores[core] : NULL) !=
                TRIAL_RUNS)
            return false;
    return true;
}

static void add_group(struct planner *planner, int group)
{
    struct perf_plan *plan = planner->plan;
    int events[PERF_SLOTS_MAX] = {0};
    struct perf_slot slots[PERF_SLOTS_MAX];
    size_t count = 0;

    for (size_t i = 0; i < planner->schema->count; i++) {
        const struct event_plan *planned = &planner->schema->plans[i];
        if (planned->source == SOURCE_PERF && planned->group == group)
            events[count++] = (int)i;
    }
    for (size_t core = 0; core < (group ? planner->core_count : 1); core++) {
        size_t filled = fill_slots(planner, events, count, core, slots);
        for (size_t i = 0; i < filled; i++)
            plan->slots[plan->count++] = slots[i];
    }
}

struct plan *perf_make_plan(struct schema *schema, const struct columns *const *columns,
                            size_t columns_count, struct notices *notices)
{
    struct planner *planner = mem_alloc(1, sizeof *planner);
    struct perf_plan *plan = mem_alloc(1, sizeof *plan);
    struct grouping grouping = {mem_alloc(schema->count, sizeof(bool)),
                                mem_alloc(schema->count, sizeof(bool)), group_fits, planner};

    planner->schema = schema;
    planner->plan = plan;
    planner->encodings = mem_alloc(schema->count, sizeof *planner->encodings);
    plan->base.backend = &perf_backend;
    for (size_t i = 0; i < schema->count; i++) {
        struct event_plan *planned = &schema->plans[i];
        if (!planned->wanted || planned->source != SOURCE_NONE || planned->prefer_proc ||
            !claim(planner, i, &grouping))
            continue;
        planned->source = SOURCE_PERF;
        plan->base.claimed++;
        grouping.claimed[i] = true;
    }
    while (planner->breakpoint_count > 0)
        close(planner->breakpoints[--planner->breakpoint_count]);
    int groups = grouping_assign(&grouping, schema, columns, columns_count, notices);
    for (int group = 0; group <= groups; group++)
        add_group(planner, group);
    perf_ring_configure(&plan->slots[0].attr);
    free(grouping.claimed);
    free(grouping.takes_turns);
    free(planner->encodings);
    free(planner);
    return &plan->base;
}
