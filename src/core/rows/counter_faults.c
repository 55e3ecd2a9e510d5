#include "core/rows/counter_faults.h"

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

void counter_faults_mark_dead(const struct schema *schema, struct value *values, size_t count)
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

void counter_faults_report_starved(const struct interval *interval, const struct schema *schema,
                                   struct notices *notices)
{
    /* The kernel turns to the next group at each tick, which is at most this long. */
    const double turn_ns = 10e6;
    int groups = 0;

    for (size_t i = 0; i < interval->event_count; i++)
        groups = schema->plans[i].group > groups ? schema->plans[i].group : groups;
    for (size_t task = 0; groups && task < interval->sample_count; task++) {
        const struct value *values = interval->samples[task].values;
        if (!values || interval->samples[task].task->info.kind != TASK_THREAD)
            continue;
        for (size_t i = 0; i < interval->event_count; i++)
            if (values[i].running == 0 && values[i].enabled > 4 * turn_ns * groups)
                event_report_starved(&schema->events[i], notices);
    }
}
