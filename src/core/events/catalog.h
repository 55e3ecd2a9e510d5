/* The definitions of metrics, views, collectors and waits: built in, from the user's file and from
 * -M. */
#ifndef PPTOP_CORE_EVENTS_CATALOG_H
#define PPTOP_CORE_EVENTS_CATALOG_H

#include "core/buffer.h"
#include "core/events/named_events.h"
#include "core/events/processor.h"
#include "core/events/view_bar.h"
#include "core/why/wait_rules.h"

enum { CATALOG_NAME_MAX = 41, CATALOG_ENTRIES_MAX = 1000 };

enum better { BETTER_LOWER, BETTER_HIGHER, BETTER_NEITHER };

/* The strings are never NULL. */
struct metric {
    char name[CATALOG_NAME_MAX];
    char *formula, *heading, *help;
    char *note;       /* follows the value in reports: "insns per cycle", "% of branches" */
    double low, high; /* values beyond these draw the eye; NAN for none */
    enum better better;
    int decimals; /* on the screen; -1 for three significant digits */
    /* What to say if it is the largest share; or, with `part_of`, most of that share or not. */
    char *advice, *rest_advice, *part_of;
    /* As it was before a section for this processor changed it; or NULL. */
    struct metric *generic;
};

struct view {
    char name[CATALOG_NAME_MAX];
    char *help;
    char *columns;        /* metrics and events, separated by commas */
    char *fallback;       /* shown instead where none of the columns' hardware events counts */
    char *brief_fallback; /* in place of `fallback` when -a opens the screen, unless it is empty */
    struct view_bar bar;
    bool avoids_multiplexing;   /* leaves out the columns that do not fit the free counters */
    bool fallback_is_inherited; /* from an earlier file: it goes with the columns it stood in for */
    bool brief_is_inherited;    /* the same, and it goes with the fallback too */
};

/* A garbage collector, known by the names of its threads. */
struct collector {
    char name[CATALOG_NAME_MAX];
    char *threads; /* fnmatch patterns, separated by commas */
};

/* Start from all zeroes, and set the processor if its own definitions are wanted. */
struct catalog {
    struct processor_classes processors;
    bool in_processor_section; /* the keys being set are for some processors only */
    struct named_events events;
    struct {
        struct metric *items;
        size_t count, capacity;
    } metrics;
    struct {
        struct view *items;
        size_t count, capacity;
    } views;
    struct {
        struct collector *items;
        size_t count, capacity;
    } collectors;
    struct wait_rules waits;
    bool defers_waits; /* set before loading: the built-in rules are left to config_load_waits */
};

/* In any letter case; NULL if there is none. Valid until the next definition. */
const struct metric *catalog_metric(const struct catalog *catalog, const char *name);
const struct view *catalog_view(const struct catalog *catalog, const char *name);
/* Appends every collector's patterns, each followed by a NUL. */
void catalog_collectors(const struct catalog *catalog, struct buffer *patterns);

/* Sets one key of a definition, which is created if it is new. */
bool catalog_set_metric(struct catalog *catalog, const char *name, const char *key,
                        const char *text, struct error *error);
bool catalog_set_view(struct catalog *catalog, const char *name, const char *key, const char *text,
                      struct error *error);
bool catalog_set_collector(struct catalog *catalog, const char *name, const char *key,
                           const char *text, struct error *error);
/* Makes an existing view's brief fallback its fallback, if it has one. */
void catalog_use_brief_fallback(struct catalog *catalog, const char *name);
/* Checks that each definition so far is complete. */
bool catalog_end_file(struct catalog *catalog, struct error *error);
/* Whether every export has a column of that name. */
bool catalog_is_fixed_column(const char *name);
void catalog_free(struct catalog *catalog);

#endif
