#include "cli/follow.h"

#include "collect/launch/regions.h"

#define FIELD(name) offsetof(struct follow, name)

const struct option_spec follow_options[] = {
    {0, "no-children", NULL, option_flag, FIELD(no_children), "do not follow child processes"},
    {0, "no-preload", NULL, option_flag, FIELD(no_preload), "do not inject libpptop into CMD"},
    {0, "alloc", NULL, option_flag, FIELD(alloc), "count CMD's allocations and its peak heap"},
    {0},
};

bool follow_want(const struct follow *follow, struct schema *schema, bool launches,
                 struct error *error)
{
    return !launches || follow->no_preload || regions_want(schema, error);
}

bool follow_prepare(struct follow *follow, struct selection *selection, bool launches,
                    struct error *error)
{
    static struct buffer patterns;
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
        if (!launches || follow->no_preload)
            return error_set(error, ERROR_USAGE,
                             "%s is counted by libpptop: launch the program with '-- CMD', and "
                             "without --no-preload",
                             event->label);
        follow->alloc |= is_heap;
    }
    return follow_want(follow, schema, launches, error);
}
