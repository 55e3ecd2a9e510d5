#include "cli/session/stack_options.h"

#include "core/events/grammar.h"
#include "core/text.h"

#define FIELD(name) offsetof(struct stack_settings, name)

static bool take_rate(void *hz, const char *value, struct error *error)
{
    enum { HZ_MAX = 20000 };

    return text_to_count(value, 1, HZ_MAX, hz) ||
           error_set(error, ERROR_USAGE, "'%s' is no rate; give 1 to %d samples a second", value,
                     HZ_MAX);
}

static bool take_stack_size(void *kib, const char *value, struct error *error)
{
    enum { KIB_MAX = 64 }; /* the kernel's */

    return text_to_count(value, 1, KIB_MAX, kib) ||
           error_set(error, ERROR_USAGE, "'%s' is no stack size; give 1 to %d (KiB)", value,
                     KIB_MAX);
}

static bool take_event(void *field, const char *value, struct error *error)
{
    struct event *event = field;

    if (*event->name)
        return error_set(error, ERROR_USAGE, "a profile is of one event; give -e once");
    return grammar_parse_one(value, event, error);
}

const struct option_spec stacks_switch_options[] = {
    {0, "stacks", NULL, option_flag, FIELD(wanted),
     "sample stacks all the time, and keep them in the recording"},
    {0},
};

const struct option_spec sampled_event_options[] = {
    {'e', "event", "EVENT", take_event, FIELD(sampler.event),
     "sample this event, not time: page-faults, cycles..."},
    {'c', "period", "N", option_count, FIELD(sampler.period),
     "a sample every N events, in place of a rate"},
    {0},
};

const struct option_spec stack_options[] = {
    {'F', "freq", "HZ", take_rate, FIELD(sampler.hz),
     "samples a second of each running thread; default 199"},
    {0, "stack-size", "KIB", take_stack_size, FIELD(sampler.stack_kib),
     "how much of a stack is unwound; default 32, most 64"},
    {0, "no-inline", NULL, option_flag, FIELD(unwinder.no_inline),
     "count an inlined function as the one that it is in"},
    {0, "debuginfod", NULL, option_flag, FIELD(unwinder.debuginfod),
     "fetch missing debug files from DEBUGINFOD_URLS"},
    {0},
};
