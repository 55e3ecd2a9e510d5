#include "collect/threads/counter_set.h"

#include "core/memory.h"

#include <stdlib.h>

static void widen(struct counter_set *set, size_t event_count)
{
    if (set->event_count >= event_count)
        return;
    set->readings = mem_resize(set->readings, event_count, sizeof *set->readings);
    set->offsets = mem_resize(set->offsets, event_count, sizeof *set->offsets);
    for (; set->event_count < event_count; set->event_count++)
        set->readings[set->event_count] = set->offsets[set->event_count] = (struct reading){0};
}

static bool plan_can(size_t plan, unsigned capabilities)
{
    return source_can(plan % SOURCES, capabilities);
}

/* PLANS if it is in none. */
static size_t plan_of(const struct schema *schema, size_t event)
{
    const struct event_plan *planned = &schema->plans[event];

    return planned->source == SOURCE_NONE ? PLANS
                                          : planned->source + (planned->is_extra ? SOURCES : 0);
}

bool counter_set_open(struct counter_set *set, const struct backend_chain *chain, int pid, int tid,
                      unsigned flags, struct error *error)
{
    enum event_source clock = chain->schema->plans[EVENT_TASK_CLOCK].source;
    struct error later;
    bool whole = true;

    widen(set, chain->schema->count);
    for (size_t i = 0; i < PLANS; i++) {
        const struct plan *plan = chain->plans[i];
        bool has_accounts = plan_can(i, CAN_READ_ACCOUNTS);
        bool is_fallback = has_accounts && clock < i % SOURCES && !set->counters[clock];
        if (!plan || set->counters[i] || (plan->claimed == 0 && !is_fallback) ||
            ((flags & OPEN_FALLBACK) && !has_accounts))
            continue;
        unsigned own_flags =
            (i < SOURCES ? flags & ~OPEN_FALLBACK : 0) | (is_fallback ? OPEN_FALLBACK : 0);
        set->counters[i] = plan->backend->open(plan, pid, tid, own_flags, whole ? error : &later);
        whole &= set->counters[i] != NULL;
    }
    return whole;
}

struct counters *counter_set_find(const struct counter_set *set, enum capability capability)
{
    for (size_t plan = 0; plan < SOURCES; plan++)
        if (set->counters[plan] && plan_can(plan, capability))
            return set->counters[plan];
    return NULL;
}

static void read_plan(const struct counter_set *set, size_t plan, struct reading *raw)
{
    struct counters *counters = set->counters[plan];

    if (counters)
        counters->plan->backend->read(counters, raw);
}

static void clear(const struct counter_set *set, const struct schema *schema, struct reading *raw)
{
    for (size_t i = 0; i < set->event_count; i++)
        raw[i] = chain_blank_reading(schema, i);
}

void counter_set_start_now(struct counter_set *set, const struct schema *schema, size_t first_plan)
{
    struct reading raw[set->event_count];

    clear(set, schema, raw);
    for (size_t plan = first_plan; plan < PLANS; plan++)
        read_plan(set, plan, raw);
    for (size_t i = 0; i < set->event_count; i++) {
        const struct reading *last = &set->readings[i];
        /* Allocations run on from the thread's birth, whatever is reopened. */
        if (event_is_of(&schema->events[i], GENERIC_HEAP) || plan_of(schema, i) < first_plan)
            continue;
        /* Without a starting point, a later total would be mistaken for an increase. */
        set->offsets[i] = (struct reading){
            last->value - raw[i].value, last->enabled - raw[i].enabled,
            last->running - raw[i].running, reading_known(&raw[i]) ? VALUE_EXACT : raw[i].state};
    }
}

void counter_set_restart(struct counter_set *set, const struct schema *schema)
{
    memset(set->readings, 0, set->event_count * sizeof *set->readings);
    counter_set_start_now(set, schema, 0);
}

/* Whether the event has an open counter, which unlike an account began only when it was opened. */
static bool has_counter(const struct counter_set *set, const struct schema *schema, size_t event)
{
    size_t plan = plan_of(schema, event);

    return plan < PLANS && set->counters[plan] && !plan_can(plan, CAN_READ_ACCOUNTS);
}

/*
 * The accounts less what the counters hold of them. The thread runs on meanwhile, so the counters
 * are read before and after, and again if pptop was held up in between.
 */
static void read_head_start(const struct counter_set *set, const struct schema *schema, int pid,
                            int tid, size_t event, struct accounts *before)
{
    enum { ATTEMPTS = 4, CLOSE_ENOUGH = 16 };
    struct reading early[set->event_count], late[set->event_count];
    size_t plan = plan_of(schema, event);
    bool close_enough = false;

    clear(set, schema, early);
    clear(set, schema, late);
    for (int attempt = 0; attempt < ATTEMPTS && !close_enough; attempt++) {
        struct accounts now = {0};
        read_plan(set, plan, early);
        accounts_read(&now, pid, tid, ACCOUNT_BIT(event_account(&schema->events[event])));
        read_plan(set, plan, late);
        close_enough = true;
        for (size_t i = 0; i < set->event_count; i++) {
            enum account account = event_account(&schema->events[i]);
            if (plan_of(schema, i) != plan || !(now.known & ACCOUNT_BIT(account)))
                continue;
            uint64_t counted = (early[i].value + late[i].value) / 2;
            accounts_set(before, account,
                         now.totals[account] > counted ? now.totals[account] - counted : 0);
            close_enough &=
                account == ACCOUNT_CPU_TIME || late[i].value - early[i].value <= CLOSE_ENOUGH;
        }
    }
}

void counter_set_start_at_birth(struct counter_set *set, const struct schema *schema, int pid,
                                int tid, const struct accounts *before)
{
    struct accounts found = {0};

    for (size_t i = 0; i < set->event_count; i++) {
        enum account account = event_account(&schema->events[i]);
        set->offsets[i] = (struct reading){0};
        if (!has_counter(set, schema, i))
            continue;
        if (!before && account && !(found.known & ACCOUNT_BIT(account)))
            read_head_start(set, schema, pid, tid, i, &found);
        struct reading head = accounts_reading(before ? before : &found, account);
        set->offsets[i].value = head.value;
        set->offsets[i].state = before || reading_known(&head) ? VALUE_EXACT : VALUE_PARTIAL;
    }
}

void counter_set_start_from_accounts(struct counter_set *set, const struct schema *schema, int pid,
                                     int tid)
{
    struct reading old[set->event_count];
    struct accounts found = {0};

    memcpy(old, set->offsets, sizeof old);
    counter_set_start_now(set, schema, 0);
    for (size_t i = 0; i < set->event_count; i++) {
        enum account account = event_account(&schema->events[i]);
        if (!account || !reading_known(&old[i]))
            continue;
        if (has_counter(set, schema, i) && !(found.known & ACCOUNT_BIT(account)))
            read_head_start(set, schema, pid, tid, i, &found);
        if (!has_counter(set, schema, i))
            set->offsets[i] = old[i];
        else if (found.known & ACCOUNT_BIT(account))
            set->offsets[i].value = old[i].value + found.totals[account];
    }
}

void counter_set_complete(struct counter_set *set)
{
    for (size_t i = 0; i < set->event_count; i++)
        if (set->offsets[i].state == VALUE_PARTIAL)
            set->offsets[i].state = VALUE_EXACT;
}

static uint64_t at_least(uint64_t number, uint64_t least)
{
    return (int64_t)(number - least) > 0 ? number : least;
}

static void advance(struct reading *reading, const struct reading *raw, struct reading *offset)
{
    reading->state = raw->state > offset->state ? raw->state : offset->state;
    if (!reading_known(reading))
        return;
    reading->value = at_least(raw->value + offset->value, reading->value);
    reading->enabled = at_least(raw->enabled + offset->enabled, reading->enabled);
    reading->running = at_least(raw->running + offset->running, reading->running);
    offset->state = VALUE_EXACT;
}

bool counter_set_read(struct counter_set *set, const struct schema *schema,
                      const struct accounts *known, bool ended, struct accounts *gained)
{
    struct reading raw[set->event_count];
    const struct reading *clock = &raw[EVENT_TASK_CLOCK];
    size_t first = PLANS;
    bool skips_accounts = ended && (known->known & ACCOUNT_BIT(ACCOUNT_CPU_TIME)), ran = false;

    clear(set, schema, raw);
    /* If the clock stands still, nothing else needs reading. */
    if (has_counter(set, schema, EVENT_TASK_CLOCK)) {
        first = plan_of(schema, EVENT_TASK_CLOCK);
        read_plan(set, first, raw);
        if (reading_known(clock) && clock->value + set->offsets[EVENT_TASK_CLOCK].value ==
                                        set->readings[EVENT_TASK_CLOCK].value)
            return false;
    }
    for (size_t plan = 0; plan < PLANS; plan++)
        if (plan != first && !(skips_accounts && plan_can(plan, CAN_READ_ACCOUNTS)))
            read_plan(set, plan, raw);
    /* Backwards, so that of two events with one account the first decides what it has gained. */
    for (size_t i = set->event_count; i-- > 0;) {
        enum account account = event_account(&schema->events[i]);
        if (schema->plans[i].source == SOURCE_NONE)
            account = ACCOUNT_NONE;
        if (account && (known->known & ACCOUNT_BIT(account)) && !reading_known(&raw[i]) &&
            !has_counter(set, schema, i))
            raw[i] = accounts_reading(known, account);
        uint64_t before = set->readings[i].value;
        advance(&set->readings[i], &raw[i], &set->offsets[i]);
        ran |= set->readings[i].value != before;
        if (account)
            accounts_set(gained, account, set->readings[i].value - before);
    }
    /* A thread that vanished has run, if only to exit. */
    return ran || !reading_known(clock);
}

void counter_set_close(struct counter_set *set, size_t first_plan, unsigned capabilities)
{
    for (size_t plan = first_plan; plan < PLANS; plan++) {
        if (!set->counters[plan] || !plan_can(plan, capabilities))
            continue;
        set->counters[plan]->plan->backend->close(set->counters[plan]);
        set->counters[plan] = NULL;
    }
}

void counter_set_free(struct counter_set *set)
{
    counter_set_close(set, 0, 0);
    free(set->readings);
    free(set->offsets);
}
