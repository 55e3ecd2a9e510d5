#include "collect/backend_chain.h"

#include "backends/papi/papi.h"
#include "core/buffer.h"
#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

bool chain_init(struct backend_chain *chain, enum backend_choice choice, struct schema *schema,
                struct notices *notices, struct error *error)
{
    *chain = (struct backend_chain){.choice = choice, .schema = schema, .notices = notices};
    if (!proc_backend.probe(error))
        return false;
    chain->backends[SOURCE_PROC] = &proc_backend;
    if (choice == BACKEND_PROC)
        return true;
    if (choice == BACKEND_PAPI && !papi_backend.probe(error))
        return false;
    if (choice == BACKEND_PAPI)
        chain->backends[SOURCE_PAPI] = &papi_backend;
    if (perf_backend.probe(error))
        chain->backends[SOURCE_PERF] = &perf_backend;
    else if (choice == BACKEND_AUTO)
        notices_add(notices, "using /proc, as %s", error->text);
    else
        return false;
    return true;
}

bool chain_resolve(struct schema *schema, size_t first, const struct catalog *catalog,
                   struct error *error)
{
    for (size_t i = first; i < schema->count; i++)
        if (!backend_resolve(&schema->events[i], catalog, error))
            return false;
    return true;
}

void chain_free(struct backend_chain *chain)
{
    for (size_t source = 0; source < SOURCES; source++) {
        if (chain->plans[source])
            chain->backends[source]->free_plan(chain->plans[source]);
        chain->plans[source] = NULL;
    }
}

static void forget_plan(struct event_plan *planned)
{
    planned->source = SOURCE_NONE;
    planned->state = VALUE_NOT_COUNTED;
    planned->group = 0;
    planned->narrowed = planned->running_hidden = false;
    planned->cause[0] = '\0';
}

static void conclude(const struct backend_chain *chain, struct event_plan *planned)
{
    bool refused = chain->choice != BACKEND_PROC;

    if (planned->source != SOURCE_NONE) {
        planned->state = VALUE_EXACT;
        planned->cause[0] = '\0';
    } else if (planned->wanted && !*planned->cause) {
        event_plan_refuse(planned, refused ? VALUE_DENIED : VALUE_UNSUPPORTED,
                          refused ? "it needs perf_event; 'pptop doctor' shows how to get that"
                                  : "it needs perf_event; leave out '--backend proc'");
    }
}

/* Under `auto`, PAPI is in the chain while one of its presets is wanted. */
static void choose_papi(struct backend_chain *chain)
{
    struct error error = {.text = "it is a PAPI preset; use '--backend papi'"};

    if (chain->choice == BACKEND_PAPI)
        return;
    chain->backends[SOURCE_PAPI] = NULL;
    for (size_t i = 0; i < chain->schema->count; i++) {
        const struct event *event = &chain->schema->events[i];
        struct event_plan *planned = &chain->schema->plans[i];
        if (!planned->wanted || !papi_is_preset(event->name))
            continue;
        if (chain->choice == BACKEND_AUTO && papi_backend.probe(&error)) {
            chain->backends[SOURCE_PAPI] = chain->backends[SOURCE_PERF] ? &papi_backend : NULL;
            return;
        }
        event_plan_refuse(planned, VALUE_UNSUPPORTED, error.text);
    }
}

static void make_plans(struct backend_chain *chain, const struct columns *const *columns,
                       size_t count)
{
    struct schema *schema = chain->schema;

    chain_free(chain);
    for (size_t i = 0; i < schema->count; i++)
        forget_plan(&schema->plans[i]);
    choose_papi(chain);
    for (size_t source = 0; source < SOURCES; source++)
        if (chain->backends[source])
            chain->plans[source] =
                chain->backends[source]->plan(schema, columns, count, chain->notices);
    for (size_t i = 0; i < schema->count; i++)
        conclude(chain, &schema->plans[i]);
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
    *verdict = "ignoring the modifier of";
    return planned->wanted && event->modes && event->generic && event->generic->ignores_mode
               ? "the kernel does not split it by mode"
               : NULL;
}

/* One notice for all the events with the same cause. */
static void report_events(const struct backend_chain *chain)
{
    const struct schema *schema = chain->schema;
    bool said[EVENTS_MAX] = {false};
    struct buffer names = {0};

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

void chain_plan(struct backend_chain *chain, const struct columns *const *columns,
                size_t columns_count)
{
    make_plans(chain, columns, columns_count);
    report_events(chain);
    for (size_t set = 0; set < columns_count; set++)
        for (size_t i = 0; i < columns[set]->count; i++)
            if (column_crosses_groups(&columns[set]->items[i], chain->schema))
                notices_add(chain->notices,
                            "the operands of %s are in different groups, so that multiplexing "
                            "counts them at different times",
                            columns[set]->items[i].name);
}

/* A chain with the same backends that plans for a schema of its own. */
struct trial {
    struct backend_chain chain;
    struct schema schema;
    struct notices notices;
};

static struct trial *trial_create(const struct backend_chain *chain)
{
    struct trial *trial = mem_alloc(1, sizeof *trial);

    trial->chain = (struct backend_chain){
        .choice = chain->choice, .schema = &trial->schema, .notices = &trial->notices};
    memcpy(trial->chain.backends, chain->backends, sizeof chain->backends);
    schema_init(&trial->schema);
    return trial;
}

static void trial_free(struct trial *trial)
{
    chain_free(&trial->chain);
    notices_free(&trial->notices);
    free(trial);
}

struct event_plan chain_try(const struct backend_chain *chain, const struct event *event)
{
    struct trial *trial = trial_create(chain);

    trial->schema.events[1] = *event;
    trial->schema.plans[1].wanted = true;
    trial->schema.count = 2;
    make_plans(&trial->chain, NULL, 0);
    struct event_plan planned = trial->schema.plans[1];
    trial_free(trial);
    return planned;
}

/* What is left of a view on this machine. */
struct fit {
    struct buffer names;
    bool uses_pmu;
    char why_empty[sizeof((struct columns *)NULL)->why_empty];
};

static const char *first_cause(const struct schema *schema)
{
    for (size_t i = 0; i < schema->count; i++)
        if (*schema->plans[i].cause)
            return schema->plans[i].cause;
    return "";
}

static bool try_view(const struct backend_chain *chain, const struct catalog *catalog,
                     const char *list, struct fit *fit, struct error *error)
{
    struct trial *trial = trial_create(chain);
    struct columns *columns =
        columns_create(&trial->schema, catalog, &(struct column_request){.view = list}, error);
    bool ok = columns && chain_resolve(&trial->schema, 0, catalog, error);

    if (ok) {
        columns_want(columns);
        make_plans(&trial->chain, NULL, 0);
        columns_drop_uncountable(columns);
        fit->uses_pmu = columns_use_pmu(columns);
        fit->names.length = 0;
        columns_write_list(columns, &fit->names);
        text_copy(fit->why_empty, sizeof fit->why_empty,
                  columns->count > COLUMN_CPU + 1 ? "" : first_cause(&trial->schema));
    }
    columns_free(columns);
    trial_free(trial);
    return ok;
}

static bool fit_view(const struct backend_chain *chain, const struct catalog *catalog,
                     const struct view *view, struct fit *fit, struct error *error)
{
    bool ok = try_view(chain, catalog, view->columns, fit, error);

    if (ok && !fit->uses_pmu && *view->fallback)
        ok = try_view(chain, catalog, view->fallback, fit, error);
    return ok || error_prefix(error, "in the view %s: ", view->name);
}

struct columns *chain_columns(const struct backend_chain *chain, const struct catalog *catalog,
                              struct column_request request, const struct view *view,
                              struct error *error)
{
    struct schema *schema = chain->schema;
    size_t known = schema->count;
    struct fit fit = {0};
    struct columns *columns = NULL;

    if (!view || fit_view(chain, catalog, view, &fit, error)) {
        request.view = view ? buffer_string(&fit.names) : NULL;
        columns = columns_create(schema, catalog, &request, error);
    }
    buffer_free(&fit.names);
    if (columns && chain_resolve(schema, known, catalog, error)) {
        text_copy(columns->why_empty, sizeof columns->why_empty, fit.why_empty);
        return columns;
    }
    columns_free(columns);
    schema->count = known;
    return NULL;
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
