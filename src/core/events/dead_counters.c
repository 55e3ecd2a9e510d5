#include "core/events/dead_counters.h"

#include <string.h>

/* In one mode alone a 0 can be true: a thread may spend a whole interval in a system call. */
static bool is_dead(const struct event *event, const struct event_plan *planned,
                    const struct value *value)
{
    enum { ENOUGH_NS = 1000000 };

    return planned->group && value->amount == 0 && value->running > ENOUGH_NS && !event->modes &&
           !planned->narrowed &&
           (strcmp(event->name, "cycles") == 0 || strcmp(event->name, "instructions") == 0);
}

void dead_counters_mark(const struct schema *schema, struct value *values, size_t count)
{
    bool dead = false;

    for (size_t i = 0; i < count; i++)
        dead |= is_dead(&schema->events[i], &schema->plans[i], &values[i]);
    for (size_t i = 0; dead && i < count; i++)
        if (schema->plans[i].group && value_known(&values[i]) && values[i].amount == 0 &&
            !event_is_of(&schema->events[i], GENERIC_SOFTWARE))
            values[i] = (struct value){.state = VALUE_NOT_COUNTED,
                                       .missed = values[i].enabled + values[i].missed};
}
