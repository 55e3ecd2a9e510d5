#include "collect/gauge.h"

#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void widen(struct gauge *gauge, size_t event_count)
{
    if (gauge->event_count >= event_count)
        return;
    gauge->readings = mem_resize(gauge->readings, event_count, sizeof *gauge->readings);
    gauge->offsets = mem_resize(gauge->offsets, event_count, sizeof *gauge->offsets);
    for (; gauge->event_count < event_count; gauge->event_count++)
        gauge->readings[gauge->event_count] = gauge->offsets[gauge->event_count] =
            (struct reading){0};
}

bool gauge_open(struct gauge *gauge, const struct setup *setup, int pid, int tid, unsigned flags,
                struct error *error)
{
    struct error later;
    bool whole = true;

    widen(gauge, setup->schema->count);
    for (size_t source = 0; source < SOURCES; source++) {
        const struct plan *plan = setup->plans[source];
        bool stands_in =
            source == SOURCE_PROC && setup->plans[SOURCE_PERF] && !gauge->counters[SOURCE_PERF];
        if (!plan || gauge->counters[source] || (plan->claimed == 0 && !stands_in))
            continue;
        if (source != SOURCE_PROC && (flags & OPEN_STAND_IN)) {
            whole = error_set(error, ERROR_SYSTEM, "its counters went to a busier thread");
            continue;
        }
        unsigned own_flags = stands_in ? flags | OPEN_STAND_IN : flags & ~OPEN_STAND_IN;
        gauge->counters[source] =
            plan->backend->open(plan, pid, tid, own_flags, whole ? error : &later);
        whole &= gauge->counters[source] != NULL;
    }
    gauge->short_of_counters = !whole;
    return whole;
}

static void read_source(const struct gauge *gauge, enum event_source source, struct reading *raw)
{
    struct counters *counters = gauge->counters[source];

    if (counters)
        counters->plan->backend->read(counters, raw);
}

struct reading gauge_blank(const struct event *event)
{
    if (event_is_of(event, GENERIC_REGION))
        return (struct reading){.state = VALUE_UNDEFINED};
    return (struct reading){.state =
                                event->state == VALUE_EXACT ? VALUE_NOT_COUNTED : event->state};
}

static void clear(const struct gauge *gauge, const struct schema *schema, struct reading *raw)
{
    for (size_t i = 0; i < gauge->event_count; i++)
        raw[i] = gauge_blank(&schema->events[i]);
}

void gauge_start_now(struct gauge *gauge, const struct setup *setup)
{
    struct reading raw[EVENTS_MAX] = {0};

    clear(gauge, setup->schema, raw);
    for (size_t source = 0; source < SOURCES; source++)
        read_source(gauge, source, raw);
    for (size_t i = 0; i < gauge->event_count; i++) {
        const struct reading *last = &gauge->readings[i];
        /* These run on from the thread's birth, whatever is reopened. */
        if (event_is_of(&setup->schema->events[i], GENERIC_HEAP))
            continue;
        /* Without a starting point, a later total would be mistaken for an increase. */
        gauge->offsets[i] = (struct reading){
            last->value - raw[i].value, last->enabled - raw[i].enabled,
            last->running - raw[i].running, reading_known(&raw[i]) ? VALUE_EXACT : raw[i].state};
    }
}

static enum account account_behind(const struct gauge *gauge, const struct event *event)
{
    return event->source < SOURCE_PROC && gauge->counters[event->source] ? event_account(event)
                                                                         : ACCOUNT_NONE;
}

/*
 * The accounts less what the counters hold of them. The thread runs on meanwhile, so the counters
 * are read before and after, and again if pptop was held up in between.
 */
static void read_head_start(const struct gauge *gauge, const struct schema *schema, int pid,
                            int tid, enum account account, size_t event, struct accounts *before)
{
    enum { ATTEMPTS = 4, CLOSE_ENOUGH = 16 };
    struct reading early[EVENTS_MAX] = {0}, late[EVENTS_MAX] = {0};
    enum event_source source = schema->events[event].source;

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct accounts now = {0};
        read_source(gauge, source, early);
        accounts_read(&now, pid, tid, ACCOUNT_BIT(account));
        read_source(gauge, source, late);
        bool close_enough = true;
        for (size_t i = 0; i < gauge->event_count; i++) {
            enum account behind = account_behind(gauge, &schema->events[i]);
            if (schema->events[i].source != source || !(now.known & ACCOUNT_BIT(behind)))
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

void gauge_start_at_birth(struct gauge *gauge, const struct setup *setup, int pid, int tid,
                          const struct accounts *before)
{
    const struct schema *schema = setup->schema;
    struct accounts found = {0};

    for (size_t i = 0; i < gauge->event_count; i++) {
        const struct event *event = &schema->events[i];
        enum account account = account_behind(gauge, event);
        if (!before && account && !(found.known & ACCOUNT_BIT(account)))
            read_head_start(gauge, schema, pid, tid, account, i, &found);
        struct reading head = accounts_reading(before ? before : &found, account);
        bool complete = before || reading_known(&head) || event->source >= SOURCE_PROC ||
                        !gauge->counters[event->source];
        gauge->offsets[i] =
            (struct reading){.value = head.value, .state = complete ? VALUE_EXACT : VALUE_PARTIAL};
    }
}

void gauge_vouch(struct gauge *gauge)
{
    for (size_t i = 0; i < gauge->event_count; i++)
        if (gauge->offsets[i].state == VALUE_PARTIAL)
            gauge->offsets[i].state = VALUE_EXACT;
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

bool gauge_read(struct gauge *gauge, const struct setup *setup, const struct accounts *known,
                bool ended)
{
    const struct schema *schema = setup->schema;
    struct reading raw[EVENTS_MAX] = {0};
    const struct reading *clock = &raw[EVENT_TASK_CLOCK];
    bool ran = false;

    clear(gauge, schema, raw);
    read_source(gauge, SOURCE_PERF, raw);
    if (reading_known(clock) && clock->value + gauge->offsets[EVENT_TASK_CLOCK].value ==
                                    gauge->readings[EVENT_TASK_CLOCK].value)
        return false;
    read_source(gauge, SOURCE_PAPI, raw);
    if (!ended || !(known->known & ACCOUNT_BIT(ACCOUNT_CPU_TIME)))
        read_source(gauge, SOURCE_PROC, raw);
    for (size_t i = 0; i < gauge->event_count; i++) {
        const struct event *event = &schema->events[i];
        if (!reading_known(&raw[i]) && event->source != SOURCE_NONE && event_account(event) &&
            !account_behind(gauge, event))
            raw[i] = accounts_reading(known, event_account(event));
        uint64_t before = gauge->readings[i].value;
        advance(&gauge->readings[i], &raw[i], &gauge->offsets[i]);
        ran |= gauge->readings[i].value != before;
    }
    /* A thread that vanished has run, if only to exit. */
    return ran || !reading_known(clock);
}

void gauge_close_source(struct gauge *gauge, enum event_source source)
{
    if (gauge->counters[source])
        gauge->counters[source]->plan->backend->close(gauge->counters[source]);
    gauge->counters[source] = NULL;
}

void gauge_close(struct gauge *gauge)
{
    for (size_t source = 0; source < SOURCES; source++)
        gauge_close_source(gauge, source);
}

void gauge_free(struct gauge *gauge)
{
    gauge_close(gauge);
    free(gauge->readings);
    free(gauge->offsets);
    *gauge = (struct gauge){0};
}
