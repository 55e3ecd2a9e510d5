#include "core/events/event.h"

#include "core/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

void event_init(struct event *event, const char *name, unsigned modes)
{
    const struct generic_event *generic = generic_find(name);

    *event = (struct event){.generic = generic, .modes = modes, .scale = 1};
    text_copy(event->label, sizeof event->label, name);
    text_copy(event->name, sizeof event->name, generic ? generic->name : name);
    if (generic && generic->is_time)
        text_copy(event->unit, sizeof event->unit, "ns");
    if (generic && generic->is_bytes)
        text_copy(event->unit, sizeof event->unit, "bytes");
}

bool event_is_time(const struct event *event)
{
    return strcmp(event->unit, "ns") == 0;
}

bool event_is_of(const struct event *event, enum generic_kind kind)
{
    return event->generic && event->generic->kind == kind;
}

void event_accumulate(const struct event *event, struct value *total, const struct value *value)
{
    if (!event_is_of(event, GENERIC_LEVEL))
        value_add(total, value);
    else if (total->amount == 0 || value->amount > total->amount)
        *total = *value;
}

enum account event_account(const struct event *event)
{
    if (!event->generic || (event->modes & MODE_GUEST) ||
        (event->modes && !event->generic->ignores_mode))
        return ACCOUNT_NONE;
    return event->generic->account;
}

void event_report_starved(const struct event *event, struct notices *notices)
{
    notices_add(notices,
                "%s gets no counter: another user's or tool's pinned events hold them, or the NMI "
                "watchdog; see 'pptop doctor'",
                event->label);
}

bool event_plan_refuse(struct event_plan *planned, enum value_state state, const char *cause)
{
    planned->state = state;
    text_copy(planned->cause, sizeof planned->cause, cause);
    return false;
}

static struct event_plan unplanned(const struct event *event)
{
    return (struct event_plan){
        .forced_group = event->typed_group, .source = SOURCE_NONE, .state = VALUE_NOT_COUNTED};
}

void schema_init(struct schema *schema)
{
    event_init(&schema->events[EVENT_TASK_CLOCK], "task-clock", 0);
    schema->plans[EVENT_TASK_CLOCK] = unplanned(&schema->events[EVENT_TASK_CLOCK]);
    schema->plans[EVENT_TASK_CLOCK].wanted = true;
    schema->count = 1;
}

int schema_find(const struct schema *schema, const char *name, unsigned modes)
{
    for (size_t i = 0; i < schema->count; i++)
        if (schema->events[i].modes == modes && strcasecmp(schema->events[i].name, name) == 0)
            return (int)i;
    return -1;
}

bool schema_is_simulated(const struct schema *schema)
{
    for (size_t i = 0; i < schema->count; i++)
        if (schema->plans[i].source == SOURCE_SIM)
            return true;
    return false;
}

bool schema_counts_all_time(const struct schema *schema, int event)
{
    const unsigned both = MODE_USER | MODE_KERNEL, modes = schema->events[event].modes;

    return !schema->plans[event].narrowed && (!modes || (modes & (both | MODE_GUEST)) == both);
}

int schema_find_label(const struct schema *schema, const char *label)
{
    for (size_t i = 0; i < schema->count; i++)
        if (strcasecmp(schema->events[i].label, label) == 0)
            return (int)i;
    return -1;
}

int schema_add(struct schema *schema, const struct event *event, struct error *error)
{
    if (schema->count == EVENTS_MAX) {
        error_set(error, ERROR_USAGE,
                  "too many events: at most %d can be used in one run; name fewer", EVENTS_MAX);
        return -1;
    }
    struct event *added = &schema->events[schema->count];
    *added = *event;
    schema->plans[schema->count] = unplanned(event);
    for (int copy = 2; schema_find_label(schema, added->label) >= 0; copy++)
        snprintf(added->label, sizeof added->label, "%.240s#%d", event->label, copy);
    return (int)schema->count++;
}

int schema_find_or_add(struct schema *schema, const struct event *event, struct error *error)
{
    int index = schema_find(schema, event->name, event->modes);

    return index >= 0 ? index : schema_add(schema, event, error);
}

bool schema_want_unseen(struct schema *schema, const char *name, struct error *error)
{
    struct event event;

    event_init(&event, name, 0);
    int index = schema_find_or_add(schema, &event, error);
    struct event_plan *added = index >= 0 ? &schema->plans[index] : NULL;
    if (added && !added->wanted)
        added->wanted = added->optional = added->prefer_proc = true;
    return added != NULL;
}

bool schema_counts_kind(const struct schema *schema, enum generic_kind kind)
{
    for (size_t i = 0; i < schema->count; i++)
        if (event_is_of(&schema->events[i], kind) && schema->plans[i].state == VALUE_EXACT)
            return true;
    return false;
}
