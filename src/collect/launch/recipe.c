#include "collect/launch/recipe.h"

#include "backends/perf/perf.h"

#include <string.h>

_Static_assert((int)PERF_SLOTS_MAX <= (int)CHANNEL_SLOTS_MAX, "a plan must fit a recipe");

static const enum account account_of_tally[TALLIES] = {
    [TALLY_CPU_TIME] = ACCOUNT_CPU_TIME,
    [TALLY_USER_TIME] = ACCOUNT_USER_TIME,
    [TALLY_SYSTEM_TIME] = ACCOUNT_SYSTEM_TIME,
    [TALLY_VOLUNTARY] = ACCOUNT_VOLUNTARY,
    [TALLY_INVOLUNTARY] = ACCOUNT_INVOLUNTARY,
    [TALLY_SWITCHES] = ACCOUNT_SWITCHES,
    [TALLY_MINOR_FAULTS] = ACCOUNT_MINOR_FAULTS,
    [TALLY_MAJOR_FAULTS] = ACCOUNT_MAJOR_FAULTS,
    [TALLY_FAULTS] = ACCOUNT_FAULTS,
    [TALLY_WAIT_TIME] = ACCOUNT_WAIT_TIME,
    [TALLY_MIGRATIONS] = ACCOUNT_MIGRATIONS,
};

struct accounts recipe_accounts(const struct tallies *tallies)
{
    struct accounts accounts = {0};

    for (size_t i = 0; i < TALLIES; i++)
        if (tallies->known & TALLY_BIT(i))
            accounts_set(&accounts, account_of_tally[i], tallies->totals[i]);
    return accounts;
}

static uint8_t tally_of(enum account account)
{
    uint8_t tally = 0;

    while (tally < TALLIES && account_of_tally[tally] != account)
        tally++;
    return tally;
}

/* -1 if a marker cannot read it. */
static int source_of(const struct schema *schema, size_t index)
{
    const struct event *event = &schema->events[index];
    const struct event_plan *planned = &schema->plans[index];
    enum account account = event_account(event);
#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__)
    const int ticks = MEASURE_TICKS;
#else
    const int ticks = -1;
#endif

    if (!source_can(planned->source, CAN_READ_ACCOUNTS))
        return source_can(planned->source, CAN_LEND) ? MEASURE_COUNTER : -1;
    if (account == ACCOUNT_ALLOCATIONS || account == ACCOUNT_ALLOCATED)
        return account == ACCOUNT_ALLOCATIONS ? MEASURE_ALLOCATIONS : MEASURE_ALLOCATED;
    if (tally_of(account) < TALLY_WAIT_TIME)
        return MEASURE_TALLY;
    return strcmp(event->name, "real-time") == 0   ? MEASURE_REAL_TIME
           : strcmp(event->name, "units") == 0     ? MEASURE_UNITS
           : strcmp(event->name, "tsc-ticks") == 0 ? ticks
                                                   : -1;
}

bool recipe_serves_gc(const struct schema *schema, size_t event)
{
    return event < REGION_EVENTS && source_of(schema, event) >= 0;
}

bool recipe_serves_regions(const struct schema *schema, size_t event)
{
    return recipe_serves_gc(schema, event) &&
           !(schema->plans[event].prefer_proc && source_of(schema, event) == MEASURE_TALLY);
}

static uint32_t add_measures(struct recipe *recipe, uint32_t count, const struct schema *schema,
                             bool for_regions)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        if (recipe_serves_gc(schema, i) && recipe_serves_regions(schema, i) == for_regions)
            recipe->measures[count++] =
                (struct measure){(uint8_t)i, (uint8_t)source_of(schema, i),
                                 tally_of(event_account(event)), planned->group != 0};
    }
    return count;
}

size_t recipe_write(struct recipe *recipe, const struct backend_chain *chain)
{
    const struct perf_plan *plan = (const struct perf_plan *)chain_plan_with(chain, CAN_LEND);
    size_t slots = plan ? plan->count : 0;
    unsigned wanted = accounts_wanted(chain->schema);
    uint32_t tallies = 0;

    for (size_t i = 0; i < slots; i++) {
        recipe->slots[i] =
            (struct recipe_slot){plan->slots[i].event, plan->slots[i].members, plan->slots[i].attr};
        recipe->slots[i].attr.disabled = plan->slots[i].members > 0;
    }
    for (size_t i = 0; i < TALLIES; i++)
        if (wanted & ACCOUNT_BIT(account_of_tally[i]))
            tallies |= TALLY_BIT(i);
    recipe->slot_count = (uint32_t)slots;
    recipe->tallies = tallies;
    recipe->must_wait = chain_claimed_without(chain, CAN_LEND | CAN_READ_ACCOUNTS) > 0;
    uint32_t for_regions = add_measures(recipe, 0, chain->schema, true);
    recipe->measure_counts[SCOPE_REGION] = for_regions;
    recipe->measure_counts[SCOPE_GC] = add_measures(recipe, for_regions, chain->schema, false);
    return slots;
}
