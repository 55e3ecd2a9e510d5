#include "core/events/event_groups.h"

/* A group is known by its first event until they are all numbered. */
enum { NO_GROUP = -1 };

struct work {
    const struct grouping *grouping;
    const struct schema *schema;
    int *group_of; /* by event */
};

/* Moves group `b` into group `a`, or the other way round, if they fit together. */
static bool join(struct work *work, int a, int b)
{
    int members[work->schema->count];
    size_t count = 0;

    for (size_t i = 0; i < work->schema->count; i++)
        if (work->group_of[i] == a || work->group_of[i] == b)
            members[count++] = (int)i;
    if (count == 0 || !work->grouping->fits(work->grouping->context, members, count))
        return false;
    for (size_t i = 0; i < count; i++)
        work->group_of[members[i]] = members[0];
    return true;
}

static bool typed_with_hardware(const struct work *work, int typed_group)
{
    for (size_t i = 0; typed_group && i < work->schema->count; i++)
        if (work->grouping->takes_turns[i] && work->schema->plans[i].forced_group == typed_group)
            return true;
    return false;
}

static void join_typed(struct work *work, int first, struct notices *notices)
{
    const struct event_plan *plans = work->schema->plans;
    int current = first, parts = 1;

    for (int i = first + 1; i < (int)work->schema->count; i++) {
        if (work->group_of[i] != NO_GROUP && plans[i].forced_group == plans[first].forced_group &&
            !join(work, current, i)) {
            current = i;
            parts++;
        }
    }
    if (parts > 1)
        notices_add(notices,
                    "the group of %s does not fit the free counters, so it is split into %d "
                    "groups that take turns",
                    work->schema->events[first].label, parts);
}

static void join_operands(struct work *work, const struct formula *formula)
{
    int first = NO_GROUP;

    for (const struct step *step = formula->items; step < formula->items + formula->count; step++) {
        if (step->kind != STEP_EVENT || work->group_of[step->event] == NO_GROUP ||
            work->schema->plans[step->event].forced_group)
            continue;
        if (first == NO_GROUP)
            first = step->event;
        else if (work->group_of[first] != work->group_of[step->event])
            join(work, work->group_of[first], work->group_of[step->event]);
    }
}

/* An event that was typed in a group stays there; the others join the first that takes them. */
static void join_inseparable(struct work *work, int event)
{
    const bool *inseparable = work->grouping->inseparable;

    if (!inseparable || !inseparable[event] || work->schema->plans[event].forced_group)
        return;
    for (int i = 0; i < (int)work->schema->count; i++)
        if (inseparable[i] && work->group_of[i] != work->group_of[event] &&
            join(work, work->group_of[i], work->group_of[event]))
            return;
}

static bool starts_typed_group(const struct work *work, size_t event)
{
    int typed_group = work->schema->plans[event].forced_group;

    for (size_t i = 0; i < event; i++)
        if (work->group_of[i] != NO_GROUP && work->schema->plans[i].forced_group == typed_group)
            return false;
    return typed_group && work->group_of[event] != NO_GROUP;
}

int grouping_assign(const struct grouping *grouping, struct schema *schema,
                    const struct columns *const *columns, size_t columns_count,
                    struct notices *notices)
{
    int group_of[schema->count], groups = 0;
    struct work work = {grouping, schema, group_of};

    for (size_t i = 0; i < schema->count; i++) {
        if (!grouping->claimed[i] && schema->plans[i].group > groups)
            groups = schema->plans[i].group;
        bool on_pmu =
            grouping->takes_turns[i] || typed_with_hardware(&work, schema->plans[i].forced_group);
        work.group_of[i] = grouping->claimed[i] && on_pmu ? (int)i : NO_GROUP;
    }
    for (size_t i = 0; i < schema->count; i++)
        if (starts_typed_group(&work, i))
            join_typed(&work, (int)i, notices);
    for (size_t i = 0; i < schema->count; i++)
        join_inseparable(&work, (int)i);
    for (size_t set = 0; set < columns_count; set++)
        for (size_t i = 0; i < columns[set]->count; i++)
            join_operands(&work, &columns[set]->items[i].formula);
    for (size_t i = 0; i < schema->count; i++) {
        int first = work.group_of[i];
        if (first != NO_GROUP)
            schema->plans[i].group = first == (int)i ? ++groups : schema->plans[first].group;
    }
    return groups;
}
