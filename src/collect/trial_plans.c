#include "collect/trial_plans.h"

#include "core/buffer.h"
#include "core/memory.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool resolve_events(struct schema *schema, size_t first, const struct catalog *catalog,
                           struct error *error)
{
    for (size_t i = first; i < schema->count; i++)
        if (!backend_resolve(&schema->events[i], catalog, error))
            return false;
    return true;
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
    chain_plan_silently(&trial->chain, NULL, 0);
    struct event_plan planned = trial->schema.plans[1];
    trial_free(trial);
    return planned;
}

/* What is left of a view on this machine. */
struct fit {
    struct buffer names, left_out;
    bool uses_pmu, is_starved;
    char why_empty[sizeof((struct columns *)NULL)->why_empty];
};

static const char *first_cause(const struct schema *schema)
{
    for (size_t i = 0; i < schema->count; i++)
        if (*schema->plans[i].cause)
            return schema->plans[i].cause;
    return "";
}

/* Whether the hardware events of the first `count` columns can be on the PMU at the same time. */
static bool fit_at_once(struct trial *trial, struct columns *columns, size_t count)
{
    struct event_plan *plans = trial->schema.plans;
    size_t all = columns->count;
    int groups[SOURCES + 1] = {0};

    for (size_t i = 1; i < trial->schema.count; i++)
        plans[i].wanted = false;
    columns->count = count;
    columns_want(columns);
    columns->count = all;
    chain_plan_silently(&trial->chain, NULL, 0);
    for (size_t i = 0; i < trial->schema.count; i++) {
        int *group = &groups[plans[i].source];
        if (plans[i].starved || (plans[i].group && *group && plans[i].group != *group))
            return false;
        *group = plans[i].group ? plans[i].group : *group;
    }
    return true;
}

/* Earlier columns come first. The schema's events must be planned. */
static void leave_out_multiplexed(struct trial *trial, struct columns *columns, struct fit *fit)
{
    for (size_t i = 0; i < trial->schema.count; i++) {
        trial->schema.plans[i].forced_group = trial->schema.plans[i].group != 0;
        fit->is_starved |= trial->schema.plans[i].starved;
    }
    if (fit_at_once(trial, columns, columns->count))
        return;
    for (size_t i = COLUMN_CPU + 1; i < columns->count; i++) {
        columns->items[i].lacks_counter = !fit_at_once(trial, columns, i + 1);
        if (columns->items[i].lacks_counter)
            buffer_format(&fit->left_out, "%s%s", fit->left_out.length ? ", " : "",
                          columns->items[i].name);
    }
    fit->uses_pmu = fit_at_once(trial, columns, columns->count) && columns_use_pmu(columns);
}

static bool try_view(const struct backend_chain *chain, const struct catalog *catalog,
                     const struct view *view, const char *list, struct fit *fit,
                     struct error *error)
{
    struct trial *trial = trial_create(chain);
    struct columns *columns =
        columns_create(&trial->schema, catalog, &(struct column_request){.view = list}, error);
    bool ok = columns && resolve_events(&trial->schema, 0, catalog, error);

    if (ok) {
        columns_want(columns);
        chain_plan_silently(&trial->chain, NULL, 0);
        columns_drop_uncountable(columns);
        fit->uses_pmu = columns_use_pmu(columns);
        if (fit->uses_pmu && view->avoids_multiplexing)
            leave_out_multiplexed(trial, columns, fit);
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
    bool ok = try_view(chain, catalog, view, view->columns, fit, error);

    if (ok && !fit->uses_pmu && *view->fallback)
        ok = try_view(chain, catalog, view, view->fallback, fit, error);
    return ok || error_prefix(error, "in the view %s: ", view->name);
}

bool chain_view_is_empty(const struct backend_chain *chain, const struct catalog *catalog,
                         const struct view *view)
{
    struct fit fit = {0};
    bool is_empty = fit_view(chain, catalog, view, &fit, &(struct error){0}) && *fit.why_empty;

    buffer_free(&fit.names);
    buffer_free(&fit.left_out);
    return is_empty;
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
    if (columns && fit.left_out.length)
        snprintf(columns->left_out, sizeof columns->left_out, "not counting %.300s: %s",
                 buffer_string(&fit.left_out),
                 fit.is_starved
                     ? "another user's or tool's pinned events hold the counters; see "
                       "'pptop doctor'"
                     : "too few counters are free; name it with -e to have the events take turns");
    for (char *rest = buffer_string(&fit.left_out), *name;
         columns && (name = strsep(&rest, ", "));) {
        int index = columns_find(columns, name);
        if (index >= 0 && columns->items[index].optional)
            columns->items[index].lacks_counter = true;
    }
    buffer_free(&fit.names);
    buffer_free(&fit.left_out);
    if (columns && resolve_events(schema, known, catalog, error)) {
        text_copy(columns->why_empty, sizeof columns->why_empty, fit.why_empty);
        return columns;
    }
    columns_free(columns);
    schema->count = known;
    return NULL;
}
