#include "cli/session/target.h"

#include <string.h>

#define FIELD(name) offsetof(struct target, name)

const struct option_spec target_options[] = {
    {'p', "pid", "PID[,PID...]", option_ids, FIELD(pids),
     "running processes and their descendants"},
    {'t', "tid", "TID[,TID...]", option_ids, FIELD(tids), "single threads"},
    {0},
};

const struct option_spec timeout_options[] = {
    {0, "timeout", "TIME", option_duration, FIELD(timeout_ns),
     "stop watching, or end CMD, after 250 (ms), 250ms or 2s"},
    {0},
};

const struct option_spec follow_options[] = {
    {0, "no-children", NULL, option_flag, FIELD(follow.no_children),
     "do not follow child processes"},
    {0, "no-preload", NULL, option_flag, FIELD(follow.no_preload),
     "do not inject libpptop into CMD"},
    {0, "alloc", NULL, option_flag, FIELD(follow.alloc),
     "count CMD's allocations and its peak heap"},
    {0},
};

const struct option_ids *target_ids(const struct target *target)
{
    return target->pids.count > 0 ? &target->pids : &target->tids;
}

bool target_take_operands(struct target *target, char **operands, const struct usage *usage,
                          struct error *error)
{
    if (*operands && strcmp(operands[-1], "--") == 0)
        target->program = operands;
    else
        target->recording = *operands;
    if (target->recording && operands[1])
        return error_set(error, ERROR_USAGE,
                         "give one recording, after the options; to launch a program write '%s -- "
                         "%s ...'",
                         usage->command, *operands);
    if (*operands && target_ids(target)->count > 0)
        return error_set(error, ERROR_USAGE, "give either -p or -t, or %s, not both",
                         target->program ? "a program to launch" : "a recording");
    return *operands || target_ids(target)->count > 0 ||
           error_set(error, ERROR_USAGE,
                     "nothing to watch: give -p PID or '-- CMD'; see '%s --help'", usage->command);
}

bool target_prepare(struct target *target, struct selection *selection, struct error *error)
{
    static struct buffer patterns;
    struct follow *follow = &target->follow;
    struct schema *schema = &selection->schema;

    patterns.length = 0;
    catalog_collectors(&selection->catalog, &patterns);
    follow->collectors = buffer_string(&patterns);
    if (follow->alloc &&
        !columns_add_list(selection->columns, "allocations,allocated-bytes,peak-live-bytes", false,
                          error))
        return false;
    columns_want(selection->columns);
    for (size_t i = 0; i < schema->count; i++) {
        const struct event *event = &schema->events[i];
        bool is_heap = event_is_of(event, GENERIC_HEAP);
        if (!schema->plans[i].wanted || schema->plans[i].optional ||
            !(is_heap || event_is_of(event, GENERIC_REGION)))
            continue;
        if (!target->program || follow->no_preload)
            return error_set(error, ERROR_USAGE,
                             "%s is counted by libpptop: launch the program with '-- CMD', and "
                             "without --no-preload",
                             event->label);
        follow->alloc |= is_heap;
    }
    return true;
}
