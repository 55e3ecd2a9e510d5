/* Columns: the events and metrics that a table shows. They decide what the schema wants. */
#ifndef PPTOP_CORE_EVENTS_COLUMNS_H
#define PPTOP_CORE_EVENTS_COLUMNS_H

#include "core/buffer.h"
#include "core/events/catalog.h"
#include "core/events/event.h"
#include "core/events/formula.h"

enum { COLUMNS_MAX = 128, COLUMN_CPU = 0 /* cpu_pct always comes first */ };

struct column {
    const char *name;            /* in exports: the event's label or the metric's name */
    const struct metric *metric; /* NULL for an event */
    int event;                   /* for a metric, its first operand, or -1 */
    struct formula formula;      /* for an event, just that event */
    int clocked_cycles;          /* the operand `cycles`, if another is a clock; else 0 */
    const struct schema *schema;
    bool optional;      /* from a view: dropped if it cannot be counted */
    bool is_unseen;     /* not shown, so that /proc serves where it has the event */
    bool lacks_counter; /* it stays empty, so that exports keep their columns */
};

/* The schema and the catalog must outlive it, and the catalog must not change. */
struct columns {
    struct schema *schema;
    const struct catalog *catalog;
    struct column items[COLUMNS_MAX];
    size_t count;
    char why_empty[256]; /* why none of a view's columns can be counted here, or "" */
    char left_out[512];  /* a notice of the view's columns that got no free counter, or "" */
};

/* What the user asked for; the strings are borrowed. */
struct column_request {
    const char *const *events; /* each an event list */
    size_t event_count;
    unsigned modes;             /* for those of the events that name none */
    const char *const *metrics; /* names in the catalog */
    size_t metric_count;
    const char *view; /* a view's columns, or NULL */
};

/*
 * Makes cpu_pct, the events, the metrics and the view's columns. Without a view, the metrics
 * that the events suffice for are added. New events are appended to the schema.
 */
struct columns *columns_create(struct schema *schema, const struct catalog *catalog,
                               const struct column_request *request, struct error *error);
void columns_free(struct columns *columns);
/* Set the column's `metric`, `optional` and `formula`, which it takes over. */
bool columns_append(struct columns *columns, struct column column, struct error *error);
/* Adds metrics and events named as in a view, unless they are there. */
bool columns_add_list(struct columns *columns, const char *list, bool optional,
                      struct error *error);
/* The list that columns_add_list would make these columns from. */
void columns_write_list(const struct columns *columns, struct buffer *list);
int columns_find(const struct columns *columns, const char *name);

/* Marks the events that the columns need as wanted. */
void columns_want(const struct columns *columns);
/* Removes the optional columns that need an event which is not counted. */
void columns_drop_uncountable(struct columns *columns);
/* Whether any column needs an event that takes turns on the PMU. */
bool columns_use_pmu(const struct columns *columns);

/* Cycles of some modes only, over the time in all modes, are no frequency: that is undefined. */
struct value column_evaluate(const struct column *column, const struct value *events,
                             double seconds);
/* Whether a metric's operands are counted at different times, being in different groups. */
bool column_crosses_groups(const struct column *column, const struct schema *schema);

#endif
