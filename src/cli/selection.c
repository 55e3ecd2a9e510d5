#include "cli/selection.h"

#include "backends/names/this_processor.h"
#include "cli/event_patterns.h"
#include "collect/trial_plans.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/config.h"

#include <stdlib.h>
#include <string.h>

static bool take_backend(void *field, const char *value, struct error *error)
{
    int choice = option_choose(value, backend_choices);

    (void)error;
    *(enum backend_choice *)field = (enum backend_choice)choice;
    return choice >= 0;
}

#define FIELD(name) offsetof(struct selection, name)

const struct option_spec column_options[] = {
    {'e', "events", "EVENTS", option_append, FIELD(events),
     .help = "count these events; 'pptop list' has their names", .is_common = true},
    {'M', "metric", "METRIC[=FORMULA]", option_append, FIELD(metric_options),
     .help = "add a built-in metric such as ipc, or define one; repeatable"},
    {0, "view", "VIEW", option_string, FIELD(view_name),
     .help = "use a named set of columns: 'pptop list views'"},
    {0, "config", "FILE", option_string, FIELD(config),
     .help = "read metrics and views of your own from FILE"},
    {0},
};

static void list_run_backends(struct option_list *names)
{
    option_list_add_all(names, backend_choices);
}

/* The simulator counts only whole runs. */
static void list_backends(struct option_list *names)
{
    for (size_t i = 0; backend_choices[i]; i++)
        if (i != BACKEND_SIM)
            names->items[names->count++] = backend_choices[i];
}

const struct option_spec backend_options[] = {
    {0, "backend", "BACKEND", take_backend, FIELD(backend), .help = "count with %s; default auto",
     .choices = list_backends},
    {0},
};

const struct option_spec run_backend_options[] = {
    {0, "backend", "BACKEND", take_backend, FIELD(backend),
     .help = "count with %s; default auto; sim simulates a processor with Valgrind",
     .choices = list_run_backends},
    {0},
};

/* "name=formula", or names separated by commas. */
static bool take_metrics(struct selection *selection, const char *option, struct error *error)
{
    char *text = mem_string(option), *formula = strchr(text, '='), *rest = text;
    bool ok = true;

    if (formula) {
        *formula++ = '\0';
        ok = catalog_set_metric(&selection->catalog, text_trim(text), "formula", formula, error);
    }
    for (char *name; ok && (name = strsep(&rest, ","));) {
        ok = option_append(&selection->metrics, name, error);
        if (ok)
            selection->metrics.items[selection->metrics.count - 1] = mem_string(text_trim(name));
    }
    free(text);
    return ok || error_prefix(error, "--metric: ");
}

static bool find_view(struct selection *selection, const char *name, struct error *error)
{
    const struct catalog *catalog = &selection->catalog;
    struct nearest nearest = {.wanted = name};

    selection->view = catalog_view(catalog, name);
    if (selection->view)
        return true;
    for (size_t i = 0; i < catalog->views.count; i++)
        nearest_offer(&nearest, catalog->views.items[i].name);
    return error_set(error, ERROR_USAGE, "unknown view '%s'%s; 'pptop list views' shows them", name,
                     nearest_hint(&nearest));
}

bool selection_load(struct selection *selection, struct error *error)
{
    schema_init(&selection->schema);
    if (!selection->is_for_other_machine && selection->backend != BACKEND_SIM &&
        !this_processor(&selection->catalog.processors.processor, error))
        return false;
    if (!config_load(&selection->catalog, selection->config, error))
        return false;
    for (size_t i = 0; i < selection->events.count; i++) {
        if (!event_patterns_expand(selection->events.items[i], &selection->expanded_events[i],
                                   error))
            return false;
        selection->events.items[i] = buffer_string(&selection->expanded_events[i]);
    }
    for (size_t i = 0; i < selection->metric_options.count; i++)
        if (!take_metrics(selection, selection->metric_options.items[i], error))
            return false;
    if (!selection->view_name && selection->events.count + selection->metrics.count > 0)
        return true;
    if (selection->view_name)
        return find_view(selection, selection->view_name, error);
    selection->view = selection->default_view;
    if (selection->view)
        return true;
    if (!find_view(selection, "overview", error))
        return false;
    if (selection->is_brief)
        catalog_use_brief_fallback(&selection->catalog, "overview");
    return true;
}

static struct column_request selection_request(const struct selection *selection)
{
    return (struct column_request){.events = selection->events.items,
                                   .event_count = selection->events.count,
                                   .modes = selection->modes,
                                   .metrics = selection->metrics.items,
                                   .metric_count = selection->metrics.count};
}

bool selection_resolve(struct selection *selection, struct error *error)
{
    if (!chain_init(&selection->chain, selection->backend, &selection->schema, &selection->notices,
                    error))
        return false;
    selection->columns = chain_columns(&selection->chain, &selection->catalog,
                                       selection_request(selection), selection->view, error);
    if (!selection->columns)
        return false;
    if (*selection->columns->left_out)
        notices_add(&selection->notices, "%s", selection->columns->left_out);
    if (*selection->columns->why_empty)
        notices_add(&selection->notices, "the view %s has nothing to count: %s",
                    selection->view->name, selection->columns->why_empty);
    columns_want(selection->columns);
    return true;
}

void selection_free(struct selection *selection)
{
    for (size_t i = 0; i < selection->metrics.count; i++)
        free((char *)selection->metrics.items[i]);
    for (size_t i = 0; i < selection->events.count; i++)
        buffer_free(&selection->expanded_events[i]);
    columns_free(selection->columns);
    chain_free(&selection->chain);
    notices_free(&selection->notices);
    catalog_free(&selection->catalog);
}
