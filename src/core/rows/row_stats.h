/* Each row's totals over a span of intervals, and the statistics of its values in them. */
#ifndef PPTOP_CORE_ROWS_ROW_STATS_H
#define PPTOP_CORE_ROWS_ROW_STATS_H

#include "core/rows/table.h"
#include "core/series.h"

struct row_stats_line {
    struct row row;    /* the totals. It owns its name and values, and has no task */
    char *cmdline;     /* the latest that was known, or NULL */
    char *label;       /* if set, it identifies the line in place of the row's kind and key */
    struct row latest; /* with a label: the values, seconds and members of its latest interval */
    uint64_t seen_ns;  /* the end of that interval */
    /* Without a label, by column: */
    struct series *samples; /* an event's rate per second, or a metric, over each whole interval */
    struct value *totals;   /* from row_stats_finish */
    double sampled_seconds; /* the length of those intervals */
};

/* Start from all zeroes, and set the first two. The events of the first table are the ones summed.
 */
struct row_stats {
    const struct columns *columns;
    bool with_cmdline;
    struct row_stats_line *items; /* in order of label, or of kind and key */
    size_t count, capacity;
    enum row_kind by;
    size_t event_count;
    uint64_t intervals, start_ns, end_ns;
    const struct interval *interval; /* that is being added */
    struct value *gc, *mutator;      /* the totals of those lines, or NULL */
};

/* Adds a table that has its idle rows. Rows that ended long ago are merged into one. */
void row_stats_add(struct row_stats *stats, const struct table *table);
/* Puts the busiest lines first, and the total last. No table can be added after it. */
void row_stats_finish(struct row_stats *stats, bool active_only);
/* Moves the total of finished `from` into a line with that name. Columns are matched by name. */
void row_stats_take_total(struct row_stats *stats, struct row_stats *from, const char *name);
void row_stats_free(struct row_stats *stats);

/* In place of row_stats_add, to sum by label: begin each table, then add its rows in order. */
void row_stats_begin(struct row_stats *stats, const struct table *table);
/* Adds nothing and returns NULL if the label is new and there are `most` lines already. */
struct row_stats_line *row_stats_add_row(struct row_stats *stats, const struct row *row,
                                         const char *label, size_t most);
void row_stats_remove(struct row_stats *stats,
                      bool (*goes)(const struct row_stats_line *line, void *context),
                      void *context);

#endif
