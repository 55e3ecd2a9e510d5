/* The rows of event values that every output shows, for one interval or for the whole run. */
#ifndef PPTOP_CORE_ROWS_TABLE_H
#define PPTOP_CORE_ROWS_TABLE_H

#include "core/key_map.h"
#include "core/rows/row.h"

struct table_options {
    enum row_kind by;
    bool active_only; /* leave out the rows that did not run */
    bool with_exited; /* keep threads that ended in earlier intervals */
    bool cumulative;  /* totals since measuring began, with every exited thread */
    bool with_idle_unattributed;
    bool with_parts; /* add the regions, and the split into gc and mutator */
};

/* Start from all zeroes. Valid until the model or the interval changes. */
struct table {
    struct table_options options;
    const struct interval *interval;
    struct row *items; /* by kind, then in order of first appearance */
    size_t count, capacity;
    size_t event_count;         /* the schema's; events newer than the interval are not counted */
    const struct value *idle;   /* shared by the rows that did not run */
    struct value_block *blocks; /* holds the rows' own values */

    /* The model's when it was built, if its threads' or sets' rows can serve the next interval. */
    uint64_t revision;
    struct key_map places; /* of those rows, from 1, by key; may be empty */

    /* While it is built. */
    const struct thread_group *last_group;
    uint32_t last_place;
    bool has_unattributed;
};

/* `interval` may be an earlier one, unless the table is cumulative. */
void table_build(struct table *table, const struct model *model, const struct interval *interval,
                 struct table_options options);
void table_free(struct table *table);

/*
 * The time that a row's totals are rates of: its life; for a region or the collections, the time
 * inside them; for the mutator, the rest. `gc` are the collector's totals, or NULL.
 */
struct value row_own_time(const struct row *row, const struct value *gc,
                          const struct schema *schema, size_t event_count);
/* Makes that the row's `seconds`, or its life where that is not known. */
void row_use_own_time(struct row *row, const struct value *gc, const struct schema *schema,
                      size_t event_count);

/* For qsort: the busier of two rows first. */
int row_compare_cpu(const void *a, const void *b);
/* Busiest first; the rows from unattributed on keep their places. */
void table_sort_by_cpu(struct table *table);

#endif
