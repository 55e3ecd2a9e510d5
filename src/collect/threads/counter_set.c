#include "collect/threads/counter_set.h"

#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void widen(struct counter_set *set, size_t event_count)
{
    if (set->event_count >= event_count)
        return;
    set->readings = mem_resize(set->readings, event_count, sizeof *set->readings);
    set->offsets = mem_resize(set->offsets, event_count, sizeof *set->offsets);
    for (; set->event_count < event_count; set->event_count++)
        set->readings[set->event_count] = set->offsets[set->event_count] = (struct reading){0};
}

bool counter_set_open(struct counter_set *set, const struct backend_chain *chain, int pid, int tid,
                      unsigned flags, struct error *error)
{
    struct error later;
    bool whole = true;

    widen(set, chain->schema->count);
    for (size_t source = 0; source < SOURCES; source++) {
        const struct plan *plan = chain->plans[source];
        bool stands_in =
            source == SOURCE_PROC && chain->plans[SOURCE_PERF] && !set->counters[SOURCE_PERF];
        if (!plan || set->counters[source] || (plan->claimed == 0 && !stands_in))
            continue;
        if (source != SOURCE_PROC && (flags & OPEN_STAND_IN)) {
            whole = error_set_code(error, EMFILE, "its counters went to a busier thread");
            continue;
        }
        unsigned own_flags = stands_in ? flags | OPEN_STAND_IN : flags & ~OPEN_STAND_IN;
        set->counters[source] =
            plan->backend->open(plan, pid, tid, own_flags, whole ? error : &later);
        whole &= set->counters[source] != NULL;
    }
    set->short_of_counters = !whole;
    return whole;
}

static void read_source(const struct counter_set *set, enum event_source source,
                        struct reading *raw)
{
    struct counters *counters = set->counters[source];

    if (counters)
        counters->plan->backend->read(counters, raw);
}

struct reading counter_set_blank(const struct schema *schema, size_t event)
{
    const struct event_plan *planned = &schema->plans[event];

    if (event_is_of(&schema->events[event], GENERIC_REGION))
        return (struct reading){.state = VALUE_UNDEFINED};
    return (struct reading){.state =
                                planned->state == VALUE_EXACT ? VALUE_NOT_COUNTED : planned->state};
}

static void clear(const struct counter_set *set, const struct schema *schema, struct reading *raw)
{
    for (size_t i = 0; i < set->event_count; i++)
        raw[i] = counter_set_blank(schema, i);
}

void counter_set_start_now(struct counter_set *set, const struct backend_chain *chain)
{
    struct reading raw[EVENTS_MAX] = {0};

    clear(set, chain->schema, raw);
    for (size_t source = 0; source < SOURCES; source++)
        read_source(set, source, raw);
    for (size_t i = 0; i < set->event_count; i++) {
        const struct reading *last = &set->readings[i];
        /* These run on from the thread's birth, whatever is reopened. */
        if (event_is_of(&chain->schema->events[i], GENERIC_HEAP))
            continue;
        /* Without a starting point, a later total would be mistaken for an increase. */
        set->offsets[i] = (struct reading){
            last->value - raw[i].value, last->enabled - raw[i].enabled,
            last->running - raw[i].running, reading_known(&raw[i]) ? VALUE_EXACT : raw[i].state};
    }
}

static enum account account_behind(const struct counter_set *set, const struct schema *schema,
                                   size_t event)
{
    enum event_source source = schema->plans[event].source;

    return source < SOURCE_PROC && set->counters[source] ? event_account(&schema->events[event])
                                                         : ACCOUNT_NONE;
}

/*
 * The accounts less what the counters hold of them. The thread runs on meanwhile, so the counters
 * are read before and after, and again if pptop was held up in between.
 */
static void read_head_start(const struct counter_set *set, const struct schema *schema, int pid,
                            int tid, enum account account, size_t event, struct accounts *before)
{
    enum { ATTEMPTS = 4, CLOSE_ENOUGH = 16 };
    struct reading early[EVENTS_MAX] = {0}, late[EVENTS_MAX] = {0};
    enum event_source source = schema->plans[event].source;

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct accounts now = {0};
        read_source(set, source, early);
        accounts_read(&now, pid, tid, ACCOUNT_BIT(account));
        read_source(set, source, late);
        bool close_enough = true;
        for (size_t i = 0; i < set->event_count; i++) {
            enum account behind = account_behind(set, schema, i);
            if (schema->plans[i].source != source || !(now.known & ACCOUNT_BIT(behind)))
                continue;
            uint64_t counted = (early[i].value + late[i].value) / 2;
            accounts_set(before, behind,
                         now.totals[behind] > counted ? now.totals[behind] - counted : 0);
            close_enough &=
                behind == ACCOUNT_CPU_TIME || late[i].value - early[i].value <= CLOSE_ENOUGH;
        }
        if (close_enough)
            return;
    }
}

void counter_set_start_at_birth(struct counter_set *set, const struct backend_chain *chain, int pid,
                                int tid, const struct accounts *before)
{
    const struct schema *schema = chain->schema;
    struct accounts found = {0};

    for (size_t i = 0; i < set->event_count; i++) {
        const struct event_plan *planned = &schema->plans[i];
        enum account account = account_behind(set, chain->schema, i);
        if (!before && account && !(found.known & ACCOUNT_BIT(account)))
            read_head_start(set, schema, pid, tid, account, i, &found);
        struct reading head = accounts_reading(before ? before : &found, account);
        bool complete = before || reading_known(&head) || planned->source >= SOURCE_PROC ||
                        !set->counters[planned->source];
        set->offsets[i] =
            (struct reading){.value = head.value, .state = complete ? VALUE_EXACT : VALUE_PARTIAL};
    }
}

void counter_set_vouch(struct counter_set *set)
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

bool counter_set_read(struct counter_set *set, const struct backend_chain *chain,
                      const struct accounts *known, bool ended)
{
    const struct schema *schema = chain->schema;
    struct reading raw[EVENTS_MAX] = {0};
    const struct reading *clock = &raw[EVENT_TASK_CLOCK];
    bool ran = false;

    clear(set, schema, raw);
    read_source(set, SOURCE_PERF, raw);
    if (reading_known(clock) && clock->value + set->offsets[EVENT_TASK_CLOCK].value ==
                                    set->readings[EVENT_TASK_CLOCK].value)
        return false;
    read_source(set, SOURCE_PAPI, raw);
    if (!ended || !(known->known & ACCOUNT_BIT(ACCOUNT_CPU_TIME)))
        read_source(set, SOURCE_PROC, raw);
    for (size_t i = 0; i < set->event_count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        if (!reading_known(&raw[i]) && planned->source != SOURCE_NONE && event_account(event) &&
            !account_behind(set, chain->schema, i))
            raw[i] = accounts_reading(known, event_account(event));
        uint64_t before = set->readings[i].value;
        advance(&set->readings[i], &raw[i], &set->offsets[i]);
        ran |= set->readings[i].value != before;
    }
    /* A thread that vanished has run, if only to exit. */
    return ran || !reading_known(clock);
}

void counter_set_close_source(struct counter_set *set, enum event_source source)
{
    if (set->counters[source])
        set->counters[source]->plan->backend->close(set->counters[source]);
    set->counters[source] = NULL;
}

void counter_set_close(struct counter_set *set)
{
    for (size_t source = 0; source < SOURCES; source++)
        counter_set_close_source(set, source);
}

void counter_set_free(struct counter_set *set)
{
    counter_set_close(set);
    free(set->readings);
    free(set->offsets);
    *set = (struct counter_set){0};
}
