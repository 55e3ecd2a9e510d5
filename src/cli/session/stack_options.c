#include "cli/session/stack_options.h"

#include "core/events/grammar.h"
#include "core/text.h"

#define FIELD(name) offsetof(struct stack_settings, name)

static bool take_rate(void *hz, const char *value, struct error *error)
{
    enum { HZ_MAX = 20000 };

    return text_to_count(value, 1, HZ_MAX, hz) ||
           error_set(error, ERROR_USAGE, "'%s' is not a valid rate; give 1 to %d samples a second",
                     value, HZ_MAX);
}

static bool take_stack_size(void *kib, const char *value, struct error *error)
{
    enum { KIB_MAX = 64 }; /* the kernel's */

    return text_to_count(value, 1, KIB_MAX, kib) ||
           error_set(error, ERROR_USAGE, "'%s' is not a valid stack size; give 1 to %d (KiB)",
                     value, KIB_MAX);
}

static bool take_event(void *field, const char *value, struct error *error)
{
    struct event *event = field;

    if (*event->name)
        return error_set(error, ERROR_USAGE, "a profile samples only one event; give -e once");
    return grammar_parse_one(value, event, error);
}

const struct option_spec stacks_switch_options[] = {
    {0, "stacks", NULL, option_flag, FIELD(wanted),
     .help = "sample stacks all the time, and keep them in the recording"},
    {0},
};

const struct option_spec sampled_event_options[] = {
    {'e', "event", "EVENT", take_event, FIELD(sampler.event),
     .help = "sample an event such as page-faults, in place of time"},
    {'c', "period", "N", option_count, FIELD(sampler.period),
     .help = "with -e, take a sample every N events, in place of -F"},
    {0},
};

const struct option_spec stack_options[] = {
    {'F', "freq", "HZ", take_rate, FIELD(sampler.hz),
     .help = "sample HZ times a second; default 199"},
    {0, "stack-size", "KIB", take_stack_size, FIELD(sampler.stack_kib),
     .help = "unwind up to 64 KiB of each stack; default 32"},
    {0, "no-inline", NULL, option_flag, FIELD(unwinder.no_inline),
     .help = "count an inlined function as part of its caller"},
    {0, "debuginfod", NULL, option_flag, FIELD(unwinder.debuginfod),
     .help = "fetch missing debug files from DEBUGINFOD_URLS"},
    {0},
};
