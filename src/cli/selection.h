/* What to measure, and with what: the options that every measuring command has. */
#ifndef PPTOP_CLI_SELECTION_H
#define PPTOP_CLI_SELECTION_H

#include "cli/options.h"
#include "collect/backend_chain.h"

/* Start from all zeroes, and let the options fill the first part. It is large: keep it static. */
struct selection {
    struct option_list events, metric_options;
    const char *view_name, *config;
    unsigned modes; /* for the `events` that name none */
    enum backend_choice backend;
    const struct view *default_view; /* if the options name no columns; NULL for "overview" */
    bool is_brief; /* "overview" takes its brief fallback, unless it is asked for by name */

    /* Leaves the catalog's processor as the caller set it: a recording brings its own formulas. */
    bool is_for_other_machine;

    struct catalog catalog;
    struct schema schema;
    struct notices notices;
    struct buffer expanded_events[OPTION_LIST_MAX]; /* what `events` points to once it is loaded */
    struct option_list metrics;                     /* the names alone */
    const struct view *view; /* NULL if the user named only events and metrics */
    struct backend_chain chain;
    struct columns *columns;
};

/* All take a `struct selection`: -e, -M, --view and --config; --backend; and --backend with sim. */
extern const struct option_spec column_options[], backend_options[], run_backend_options[];

/* Loads the catalog, defines the -M formulas and finds the view. */
bool selection_load(struct selection *selection, struct error *error);
/* After loading: picks the backends and makes the columns, whose events become wanted. */
bool selection_resolve(struct selection *selection, struct error *error);
void selection_free(struct selection *selection);

#endif
