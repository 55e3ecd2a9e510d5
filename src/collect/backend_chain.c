#include "collect/backend_chain.h"

#include "backends/proc/procfs.h"
#include "core/buffer.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

const char *const backend_choices[] = {"auto", EACH_SOURCE(SOURCE_WORD) NULL};

static bool is_chosen(const struct backend_chain *chain, size_t source)
{
    return chain->choice == source + 1;
}

static bool has_counters(const struct backend_chain *chain)
{
    for (size_t source = 0; source < SOURCES; source++)
        if (chain->backends[source] && !source_can(source, CAN_READ_ACCOUNTS))
            return true;
    return false;
}

bool chain_init(struct backend_chain *chain, enum backend_choice choice, struct schema *schema,
                struct notices *notices, struct error *error)
{
    *chain = (struct backend_chain){.choice = choice, .schema = schema, .notices = notices};
    for (size_t source = choice == BACKEND_AUTO ? 0 : choice - 1; source < SOURCES; source++) {
        bool simulates = source_can(source, CAN_SIMULATE);
        if ((backends[source]->owns || simulates) && !is_chosen(chain, source))
            continue;
        if (backends[source]->probe(error))
            chain->backends[source] = backends[source];
        else if (choice == BACKEND_AUTO && !source_can(source, CAN_READ_ACCOUNTS))
            notices_add(notices, "using /proc, as %s", error->text);
        else
            return false;
        if (simulates)
            return true;
    }
    if (procfs_problem() && !has_counters(chain))
        return error_set(error, ERROR_SYSTEM, "%s", procfs_problem());
    if (procfs_problem())
        notices_add(notices, "%s", procfs_problem());
    return true;
}

static void free_plans(struct backend_chain *chain, size_t first)
{
    for (size_t i = first; i < PLANS; i++) {
        if (chain->plans[i])
            chain->plans[i]->backend->free_plan(chain->plans[i]);
        chain->plans[i] = NULL;
    }
}

void chain_free(struct backend_chain *chain)
{
    free_plans(chain, 0);
}

static void forget_plan(struct event_plan *planned)
{
    planned->source = SOURCE_NONE;
    planned->state = VALUE_NOT_COUNTED;
    planned->group = 0;
    planned->is_extra = planned->narrowed = planned->running_hidden = false;
    planned->misses_cores = planned->starved = false;
    planned->cause[0] = '\0';
}

static void conclude(const struct backend_chain *chain, struct event_plan *planned)
{
    bool refused = chain->choice != BACKEND_LAST;

    if (planned->source != SOURCE_NONE) {
        planned->state = VALUE_EXACT;
        planned->cause[0] = '\0';
    } else if (planned->wanted && !*planned->cause) {
        event_plan_refuse(planned, refused ? VALUE_DENIED : VALUE_UNSUPPORTED,
                          refused ? "it needs perf_event; 'pptop doctor' shows how to get that"
                                  : "it needs perf_event; leave out '--backend proc'");
    }
}

/* Under `auto`, a backend with events of its own is in the chain while one of them is wanted. */
static void choose_on_demand(struct backend_chain *chain, struct schema *schema, size_t source)
{
    const struct backend *backend = backends[source];
    struct error error;

    error_set(&error, ERROR_USAGE, "it is %s; use '--backend %s'", backend->own_events,
              backend_choices[source + 1]);
    chain->backends[source] = NULL;
    for (size_t i = 0; i < schema->count; i++) {
        if (!schema->plans[i].wanted || !backend->owns(schema->events[i].name))
            continue;
        if (chain->choice == BACKEND_AUTO && backend->probe(&error)) {
            chain->backends[source] = has_counters(chain) ? backend : NULL;
            return;
        }
        event_plan_refuse(&schema->plans[i], VALUE_UNSUPPORTED, error.text);
    }
}

static void offer_events(struct backend_chain *chain, struct schema *schema, struct plan **plans,
                         const struct columns *const *columns, size_t count)
{
    for (size_t source = 0; source < SOURCES; source++)
        if (backends[source]->owns && !is_chosen(chain, source))
            choose_on_demand(chain, schema, source);
    for (size_t source = 0; source < SOURCES; source++)
        if (chain->backends[source])
            plans[source] = chain->backends[source]->plan(schema, columns, count, chain->notices);
    for (size_t i = 0; i < schema->count; i++)
        conclude(chain, &schema->plans[i]);
}

/* Blocked time is what is left after these, and none if the thread never switched by itself. */
static void want_what_waits_need(struct backend_chain *chain)
{
    struct schema *schema = chain->schema;
    struct error error;
    bool has_waits = false;

    for (size_t i = 0; i < schema->count; i++)
        has_waits |= schema->plans[i].wanted && event_is_of(&schema->events[i], GENERIC_WAIT);
    if (has_waits && !(schema_want_unseen(schema, "run-queue-wait", &error) &&
                       schema_want_unseen(schema, "voluntary-switches", &error)))
        notices_add(chain->notices, "the waits may include time on the run queue: %s", error.text);
}

void chain_plan_silently(struct backend_chain *chain, const struct columns *const *columns,
                         size_t count)
{
    chain_free(chain);
    want_what_waits_need(chain);
    for (size_t i = 0; i < chain->schema->count; i++)
        forget_plan(&chain->schema->plans[i]);
    offer_events(chain, chain->schema, chain->plans, columns, count);
}

/* What is to be said about an event, or NULL. */
static const char *remark(const struct schema *schema, size_t index, const char **verdict)
{
    const struct event *event = &schema->events[index];
    const struct event_plan *planned = &schema->plans[index];

    if (*planned->cause && !planned->optional) {
        *verdict = "cannot count";
        return planned->cause;
    }
    if (planned->narrowed) {
        *verdict = "counting user mode only for";
        return "the kernel's part needs root, or 'sudo sysctl kernel.perf_event_paranoid=1'";
    }
    if (planned->misses_cores) {
        *verdict = "counting on one kind of core only for";
        return "the values are partial for a thread that runs on another; taskset keeps it on one";
    }
    if (!planned->wanted || !event->modes)
        return NULL;
    *verdict = "ignoring the modifier of";
    if (event->generic && event->generic->ignores_mode)
        return "the kernel does not split it by mode";
    *verdict = "counting hypervisor mode only for";
    return event->modes == MODE_HYPERVISOR ? "on most machines that reads 0; ':H' is the host"
                                           : NULL;
}

/* One notice for all the events with the same cause. */
static void report_events(const struct backend_chain *chain)
{
    const struct schema *schema = chain->schema;
    bool said[schema->count];
    struct buffer names = {0};

    memset(said, 0, sizeof said);
    for (size_t first = 0; first < schema->count; first++) {
        const char *verdict, *ignored, *cause = remark(schema, first, &verdict);
        if (!cause || said[first])
            continue;
        names.length = 0;
        for (size_t i = first; i < schema->count; i++) {
            const char *other = remark(schema, i, &ignored);
            if (other && strcmp(other, cause) == 0) {
                buffer_format(&names, "%s%s", i == first ? "" : ", ", schema->events[i].label);
                said[i] = true;
            }
        }
        notices_add(chain->notices, "%s %.600s: %s", verdict, buffer_string(&names), cause);
    }
    buffer_free(&names);
}

static void report_plans(const struct backend_chain *chain, const struct columns *const *columns,
                         size_t columns_count)
{
    report_events(chain);
    for (size_t set = 0; set < columns_count; set++)
        for (size_t i = 0; i < columns[set]->count; i++)
            if (column_crosses_groups(&columns[set]->items[i], chain->schema))
                notices_add(chain->notices,
                            "the operands of %s are in different groups, so that multiplexing "
                            "counts them at different times",
                            columns[set]->items[i].name);
}

void chain_plan(struct backend_chain *chain, const struct columns *const *columns,
                size_t columns_count)
{
    chain_plan_silently(chain, columns, columns_count);
    report_plans(chain, columns, columns_count);
}

static bool is_in_first_plan(const struct event_plan *planned)
{
    return planned->source != SOURCE_NONE && !planned->is_extra;
}

void chain_plan_extra(struct backend_chain *chain, const struct columns *const *columns,
                      size_t columns_count)
{
    struct schema *schema = chain->schema, *rest = mem_alloc(1, sizeof *rest);

    free_plans(chain, SOURCES);
    want_what_waits_need(chain);
    *rest = *schema;
    /* The first plans' events keep only their groups, so that new groups get other numbers. */
    for (size_t i = 0; i < schema->count; i++)
        if (is_in_first_plan(&schema->plans[i]))
            rest->plans[i] =
                (struct event_plan){.source = SOURCE_NONE, .group = schema->plans[i].group};
        else
            forget_plan(&rest->plans[i]);
    offer_events(chain, rest, chain->plans + SOURCES, columns, columns_count);
    for (size_t i = 0; i < schema->count; i++) {
        if (is_in_first_plan(&schema->plans[i]))
            continue;
        schema->plans[i] = rest->plans[i];
        schema->plans[i].is_extra = true;
    }
    free(rest);
    report_plans(chain, columns, columns_count);
}

const struct plan *chain_plan_with(const struct backend_chain *chain, enum capability capability)
{
    for (size_t source = 0; source < SOURCES; source++)
        if (chain->plans[source] && source_can(source, capability))
            return chain->plans[source];
    return NULL;
}

size_t chain_claimed_without(const struct backend_chain *chain, unsigned capabilities)
{
    size_t claimed = 0;

    for (size_t source = 0; source < SOURCES; source++)
        if (chain->plans[source] && !(backends[source]->capabilities & capabilities))
            claimed += chain->plans[source]->claimed;
    return claimed;
}

struct reading chain_blank_reading(const struct schema *schema, size_t event)
{
    enum value_state state = schema->plans[event].state;

    if (event_is_of(&schema->events[event], GENERIC_REGION))
        return (struct reading){.state = VALUE_UNDEFINED};
    return (struct reading){.state = state == VALUE_EXACT ? VALUE_NOT_COUNTED : state};
}

const char *chain_name(const struct backend_chain *chain)
{
    size_t source = 0;

    while (!chain->backends[source])
        source++;
    return chain->backends[source]->name;
}
