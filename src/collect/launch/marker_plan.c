#include "collect/launch/marker_plan.h"

#include <string.h>

_Static_assert((int)LENT_MAX <= (int)COUNTERS_MAX, "a thread's counters must fit a marker plan");

static const enum account account_of_field[USAGE_FIELDS] = {
    [USAGE_CPU_TIME] = ACCOUNT_CPU_TIME,
    [USAGE_USER_TIME] = ACCOUNT_USER_TIME,
    [USAGE_SYSTEM_TIME] = ACCOUNT_SYSTEM_TIME,
    [USAGE_VOLUNTARY] = ACCOUNT_VOLUNTARY,
    [USAGE_INVOLUNTARY] = ACCOUNT_INVOLUNTARY,
    [USAGE_SWITCHES] = ACCOUNT_SWITCHES,
    [USAGE_MINOR_FAULTS] = ACCOUNT_MINOR_FAULTS,
    [USAGE_MAJOR_FAULTS] = ACCOUNT_MAJOR_FAULTS,
    [USAGE_FAULTS] = ACCOUNT_FAULTS,
};

struct accounts accounts_from_target(const struct thread_usage *usage)
{
    struct accounts accounts = {0};

    for (size_t i = 0; i < USAGE_FIELDS; i++)
        if (usage->known & USAGE_BIT(i))
            accounts_set(&accounts, account_of_field[i], usage->totals[i]);
    return accounts;
}

static uint8_t field_of(enum account account)
{
    uint8_t field = 0;

    while (field < USAGE_FIELDS && account_of_field[field] != account)
        field++;
    return field;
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
        return source_can(planned->source, CAN_LEND) && !planned->is_extra ? MEASURE_COUNTER : -1;
    if (account == ACCOUNT_ALLOCATIONS || account == ACCOUNT_ALLOCATED)
        return account == ACCOUNT_ALLOCATIONS ? MEASURE_ALLOCATIONS : MEASURE_ALLOCATED;
    if (field_of(account) < USAGE_FIELDS)
        return MEASURE_USAGE;
    return strcmp(event->name, "real-time") == 0   ? MEASURE_REAL_TIME
           : strcmp(event->name, "units") == 0     ? MEASURE_UNITS
           : strcmp(event->name, "tsc-ticks") == 0 ? ticks
                                                   : -1;
}

bool marker_plan_serves_gc(const struct schema *schema, size_t event)
{
    return event < REGION_EVENTS && source_of(schema, event) >= 0;
}

bool marker_plan_serves_regions(const struct schema *schema, size_t event)
{
    return marker_plan_serves_gc(schema, event) &&
           !(schema->plans[event].prefer_proc && source_of(schema, event) == MEASURE_USAGE);
}

static uint32_t add_measures(struct marker_plan *plan, uint32_t count, const struct schema *schema,
                             bool for_regions)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        if (marker_plan_serves_gc(schema, i) &&
            marker_plan_serves_regions(schema, i) == for_regions)
            plan->measures[count++] =
                (struct measure){(uint8_t)i, (uint8_t)source_of(schema, i),
                                 field_of(event_account(event)), planned->group != 0};
    }
    return count;
}

void marker_plan_write(struct marker_plan *plan, const struct backend_chain *chain)
{
    const struct plan *lender = chain_plan_with(chain, CAN_LEND);
    uint32_t count = 0;

    for (int event, members; lender && lender->backend->layout(lender, count, &event, &members);)
        plan->counters[count++] = (struct planned_counter){(int16_t)event, (uint8_t)members};
    plan->counter_count = count;
    plan->measure_counts[SCOPE_REGION] = count = add_measures(plan, 0, chain->schema, true);
    plan->measure_counts[SCOPE_GC] = add_measures(plan, count, chain->schema, false);
}
