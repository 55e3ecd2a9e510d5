#include "cli/bench/multipass.h"

#include "collect/trial_plans.h"
#include "core/bench/passes.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

static bool has_event(const struct schema *schema, const char *name)
{
    for (size_t i = 0; i < schema->count; i++)
        if (schema->plans[i].wanted && strcmp(schema->events[i].name, name) == 0)
            return true;
    return false;
}

bool multipass_add_anchors(struct selection *selection, struct error *error)
{
    for (const char *const *name = pass_anchors; *name; name++) {
        struct event event;
        event_init(&event, *name, 0);
        if (chain_try(&selection->chain, &event).state == VALUE_EXACT &&
            !has_event(&selection->schema, *name) &&
            !columns_add_list(selection->columns, *name, true, error))
            return false;
    }
    columns_want(selection->columns);
    return true;
}

/* As one group, the chosen events are on the PMU together or not at all. */
static void plan_pass(struct pass *pass, const struct backend_chain *whole, const bool *chosen)
{
    struct notices said_before = {0};

    pass->schema = *whole->schema;
    pass->chain = *whole;
    pass->chain.schema = &pass->schema;
    pass->chain.notices = &said_before;
    memset(pass->chain.plans, 0, sizeof pass->chain.plans);
    for (size_t i = 0; i < pass->schema.count; i++) {
        struct event_plan *planned = &pass->schema.plans[i];
        planned->wanted &= !planned->group || chosen[i];
        planned->forced_group = planned->group && i != EVENT_TASK_CLOCK;
    }
    chain_plan(&pass->chain, NULL, 0);
    pass->chain.notices = whole->notices;
    notices_free(&said_before);
}

static bool takes_turns(const struct schema *schema)
{
    for (size_t i = 0; i < schema->count; i++)
        if (schema->plans[i].group > 1 || schema->plans[i].running_hidden)
            return true;
    return false;
}

static bool fits(void *context, const bool *chosen)
{
    struct pass *trial = mem_alloc(1, sizeof *trial);

    plan_pass(trial, context, chosen);
    bool fit = !takes_turns(&trial->schema);
    multipass_free(trial, 1);
    return fit;
}

/* What the plan for everything at once says of groups does not hold for the passes. */
static void plan_whole(struct selection *selection)
{
    struct schema *schema = &selection->schema;
    struct notices of_groups = {0};

    for (size_t i = 0; i < schema->count; i++)
        schema->plans[i].forced_group = 0;
    chain_plan(&selection->chain, NULL, 0);
    for (size_t i = 0; i < schema->count; i++)
        schema->plans[i].forced_group = schema->events[i].typed_group;
    selection->chain.notices = &of_groups;
    chain_plan(&selection->chain, (const struct columns *const[]){selection->columns}, 1);
    selection->chain.notices = &selection->notices;
    notices_free(&of_groups);
}

struct pass *multipass_plan(struct selection *selection, size_t *count)
{
    struct schema *schema = &selection->schema;
    int pass_of[schema->count];

    plan_whole(selection);
    *count = (size_t)passes_assign(schema, fits, &selection->chain, pass_of);
    struct pass *passes = mem_alloc(*count, sizeof *passes);
    for (int pass = 0; pass < (int)*count; pass++) {
        bool *chosen = mem_alloc(schema->count, sizeof *chosen);
        for (size_t i = 0; i < schema->count; i++)
            chosen[i] = pass_of[i] == pass || pass_of[i] == PASS_EVERY;
        plan_pass(&passes[pass], &selection->chain, chosen);
        free(chosen);
        if (takes_turns(&passes[pass].schema))
            notices_add(&selection->notices,
                        "too few counters are free for an event beside cycles and instructions, "
                        "so pass %d is multiplexed",
                        pass + 1);
    }
    for (size_t i = 0; i < schema->count; i++) {
        struct event_plan *planned = &schema->plans[i];
        int pass = pass_of[i] == PASS_EVERY ? 0 : pass_of[i];
        planned->group = planned->group ? pass + 1 : 0;
        planned->running_hidden = passes[pass].schema.plans[i].running_hidden;
    }
    if (*count == 1)
        notices_add(&selection->notices, "--multipass: all the events fit in one pass");
    return passes;
}

void multipass_free(struct pass *passes, size_t count)
{
    for (size_t i = 0; passes && i < count; i++)
        chain_free(&passes[i].chain);
    free(passes);
}
