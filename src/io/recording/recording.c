#include "io/recording/recording.h"

#include "core/events/catalog.h"

void recording_blank_event(struct schema *schema, size_t index)
{
    schema->events[index] = (struct event){.scale = 1};
    schema->plans[index] =
        (struct event_plan){.source = SOURCE_NONE, .state = VALUE_EXACT, .wanted = true};
}

const char *const recording_fields[FIELDS + 1] = {"record",  "time_ns", "id",      "key", "value",
                                                  "enabled", "running", "state",   "pid", "tid",
                                                  "ppid",    "born_ns", "exit_ns", "text"};

const char *const recording_sources[] = {EACH_SOURCE(SOURCE_WORD) "none", NULL};

const char *const recording_betters[] = {
    [BETTER_LOWER] = "lower", [BETTER_HIGHER] = "higher", [BETTER_NEITHER] = "neither", NULL};

uint64_t recording_check(uint64_t check, const struct reading *reading)
{
    enum { PRIME = 999999937 };

    return (check + reading->value % PRIME + reading->enabled % PRIME + reading->running % PRIME) %
           PRIME;
}
