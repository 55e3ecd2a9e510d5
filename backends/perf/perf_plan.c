/* Plans the perf_event groups by trying each event, and each group, on pptop's own thread. */
#include "backends/names/encode.h"
#include "backends/perf/perf.h"
#include "backends/perf/perf_ring.h"
#include "backends/perf/slots.h"
#include "backends/perf/trial.h"
#include "core/events/event_groups.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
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

static bool names_its_pmu(const struct event *event)
{
    return strchr(event->name, '/') || strstr(event->name, "::");
}

static void find_cores(struct planner *planner)
{
    planner->core_count = trial_cores(planner->cores);
    planner->plan->misses_cores = planner->core_count == 1 && sysfs_cores(planner->cores) > 1;
}

static bool try_hybrid(struct planner *planner, const struct event *event,
                       struct event_plan *planned, struct encoding *encodings)
{
    struct error ignored;
    size_t counting = 0;

    for (size_t core = 0; core < planner->core_count; core++) {
        struct encoding *encoding = &encodings[core];
        if (!encode_event(event, &planner->cores[core], encoding, &ignored) ||
            encoding->class == ENCODING_NONE || !trial_event(event, planned, encoding))
            encoding->class = ENCODING_NONE;
        else
            counting++;
    }
    if (!counting && !*planned->cause)
        trial_reject(planned, encodings, ENOENT);
    planned->misses_cores = counting && counting < planner->core_count && !names_its_pmu(event);
    return counting > 0;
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
        find_cores(planner);
    size_t slots = takes_turns || planned->forced_group ? planner->core_count : 1;
    /* One more, in case it needs a leader. */
    if (planner->slots + slots + 1 > PERF_SLOTS_MAX)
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
    for (size_t core = 0; takes_turns && core < slots; core++)
        grouping->inseparable[index] |= slots_role(&encodings[core].attr) != SLOTS_NONE;
    planner->slots += slots + grouping->inseparable[index];
    planned->misses_cores |= takes_turns && planner->plan->misses_cores;
    grouping->takes_turns[index] = takes_turns;
    return true;
}

/*
 * Takes the place of an event that a kind of core does not have. It counts nothing, and tells how
 * long the thread ran there. A group needs one hardware event to be bound to that kind of core.
 */
static struct perf_event_attr placeholder(const struct pmu *core, bool is_bound)
{
    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = is_bound ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
        .config = is_bound ? PERF_COUNT_SW_DUMMY : (uint64_t)core->type << PERF_PMU_TYPE_SHIFT,
        .exclude_user = !is_bound,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .exclude_guest = 1};
}

static bool have_same_modes(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
    return a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel &&
           a->exclude_guest == b->exclude_guest && a->exclude_host == b->exclude_host;
}

/* Puts Intel's `slots` first if a member needs it. Returns the new count; 0 if their modes differ.
 */
static size_t lead_with_slots(struct perf_slot *slots, size_t count)
{
    size_t leader = count, member = count;

    for (size_t i = count; i-- > 0;) {
        enum slots_role role = slots_role(&slots[i].attr);
        size_t other = leader < member ? leader : member;
        if (role != SLOTS_NONE && other < count &&
            !have_same_modes(&slots[i].attr, &slots[other].attr))
            return 0;
        leader = role == SLOTS_LEADER ? i : leader;
        member = role == SLOTS_MEMBER ? i : member;
    }
    if (member == count)
        return count;
    struct perf_slot first =
        leader < count ? slots[leader]
                       : (struct perf_slot){slots_leader_of(&slots[member].attr), .event = -1};
    memmove(slots + 1, slots, leader * sizeof *slots);
    slots[0] = first;
    return count + (leader == count);
}

/* A group's slots on one kind of core, and their number; 0 if they cannot be a group. */
static size_t fill_slots(const struct planner *planner, const int *events, size_t count,
                         size_t core, struct perf_slot *slots)
{
    size_t filled = 0;
    bool is_bound = false;

    for (size_t i = 0; i < count; i++) {
        const struct encoding *encoding = &planner->encodings[events[i]][core];
        is_bound |= encoding->class == ENCODING_HARDWARE;
        if (encoding->class != ENCODING_NONE)
            slots[filled++] = (struct perf_slot){.attr = encoding->attr, .event = events[i]};
    }
    for (size_t i = 0; i < count; i++) {
        if (planner->encodings[events[i]][core].class != ENCODING_NONE)
            continue;
        slots[filled++] =
            (struct perf_slot){placeholder(&planner->cores[core], is_bound), events[i],
                               .is_gap = planner->schema->plans[events[i]].misses_cores};
        is_bound = true;
    }
    /* Software events alone would count on every kind of core, and so several times. */
    if (!is_bound && core > 0)
        return 0;
    filled = lead_with_slots(slots, filled);
    for (size_t i = 0; i < filled; i++) {
        slots[i].members = i ? 0 : (int)filled;
        /* Only a leader can be pinned, and that holds for its group. */
        slots[0].attr.pinned |= slots[i].attr.pinned;
        slots[i].attr.pinned &= i == 0;
        slots[i].attr.read_format = PERF_READ_FORMAT;
        /* For the times of births; a group must agree on its clock. */
        slots[i].attr.use_clockid = 1;
        slots[i].attr.clockid = CLOCK_MONOTONIC;
    }
    return filled;
}

static enum trial_outcome try_on_core(const struct planner *planner, const struct perf_slot *slots,
                                      size_t core)
{
    enum trial_outcome outcome =
        trial_group(slots, planner->core_count > 1 ? &planner->cores[core] : NULL);

    /* pptop itself may be on the kind of core that does not count. */
    return outcome == TRIAL_STARVES && planner->plan->misses_cores ? TRIAL_RUNS : outcome;
}

static bool group_fits(void *context, const int *events, size_t count)
{
    const struct planner *planner = context;
    struct perf_slot slots[PERF_SLOTS_MAX];
    bool has_hardware = false;

    for (size_t i = 0; i < count; i++)
        has_hardware |= planner->encodings[events[i]]->class != ENCODING_SOFTWARE;
    for (size_t core = 0; core < (has_hardware ? planner->core_count : 1); core++)
        if (fill_slots(planner, events, count, core, slots) == 0 ||
            try_on_core(planner, slots, core) != TRIAL_RUNS)
            return false;
    return true;
}

static void add_group(struct planner *planner, int group, struct notices *notices)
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
    /* Larger groups have been seen to run. */
    if (group && count == 1 && !group_fits(planner, events, count)) {
        planner->schema->plans[events[0]].starved = true;
        event_report_starved(&planner->schema->events[events[0]], notices);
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
                                mem_alloc(schema->count, sizeof(bool)),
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
        add_group(planner, group, notices);
    perf_ring_configure(&plan->slots[0].attr);
    free(grouping.claimed);
    free(grouping.takes_turns);
    free(grouping.inseparable);
    free(planner->encodings);
    free(planner);
    return &plan->base;
}
