#include "core/rows/starved_events.h"

void starved_events_report(const struct interval *interval, const struct schema *schema,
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
