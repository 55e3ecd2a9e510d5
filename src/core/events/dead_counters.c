#include "core/events/dead_counters.h"

#include <string.h>

static bool always_happens(const struct schema *schema, size_t index)
{
    const char *name = schema->events[index].name;

    return schema->plans[index].group &&
           (strcmp(name, "cycles") == 0 || strcmp(name, "instructions") == 0);
}

/* Whether cycles or instructions, counted in the same group and modes, show that code ran there. */
static bool ran_in_its_modes(const struct schema *schema, const struct value *values, size_t count,
                             size_t index)
{
    enum { ENOUGH = 100000 };
    const struct event_plan *plans = schema->plans;

    for (size_t i = 0; i < count; i++)
        if (values[i].amount > ENOUGH && plans[i].group == plans[index].group &&
            plans[i].narrowed == plans[index].narrowed &&
            schema->events[i].modes == schema->events[index].modes && always_happens(schema, i))
            return true;
    return false;
}

/* In one mode alone a 0 can be true: a thread may spend a whole interval in a system call. */
static bool is_dead(const struct schema *schema, const struct value *values, size_t count,
                    size_t index)
{
    enum { ENOUGH_NS = 1000000 };
    bool counts_all_modes = !schema->events[index].modes && !schema->plans[index].narrowed;

    return values[index].amount == 0 && values[index].running > ENOUGH_NS &&
           always_happens(schema, index) &&
           (counts_all_modes || ran_in_its_modes(schema, values, count, index));
}

void dead_counters_mark(const struct schema *schema, struct value *values, size_t count)
{
    bool dead = false;

    for (size_t i = 0; i < count; i++)
        dead |= is_dead(schema, values, count, i);
    for (size_t i = 0; dead && i < count; i++)
        if (schema->plans[i].group && value_known(&values[i]) && values[i].amount == 0 &&
            !event_is_of(&schema->events[i], GENERIC_SOFTWARE))
            values[i] = (struct value){.state = VALUE_NOT_COUNTED,
                                       .missed = values[i].enabled + values[i].missed};
}
