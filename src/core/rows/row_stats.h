/* A row statistics of intervals: each row's totals, and the statistics of its samples, in bounded
 * memory.
 */
#ifndef PPTOP_CORE_ROWS_ROW_STATS_H
#define PPTOP_CORE_ROWS_ROW_STATS_H

#include "core/rows/table.h"
#include "core/statistics.h"

/* Samples rounded to three significant digits, in rising order. */
struct histogram {
    struct bucket {
        float number;
        uint32_t count;
    } * items;
    size_t count, capacity;
};

/* One column's samples: an event's rate per second, or a metric's value. */
struct series {
    struct moments moments;
    struct histogram histogram;
    enum value_state state; /* the worst of the samples */
};

struct row_stats_line {
    struct row row;        /* its name and values are the line's own; it has no task */
    struct series *series; /* by column */
    uint64_t seen_ns;      /* the end of its latest interval */
};

/* Start from all zeroes, and set `columns`. */
struct row_stats {
    const struct columns *columns;
    struct row_stats_line *items;
    size_t count, capacity;
    size_t event_count; /* those that the columns may use */
    uint64_t intervals, start_ns, end_ns;
};

/* The table must have its idle rows. Rows that ended long ago are merged into one. */
void row_stats_add(struct row_stats *stats, const struct table *table);
/* Puts the busiest lines first, and the total last. Nothing can be added after it. */
void row_stats_finish(struct row_stats *stats, bool active_only);
void row_stats_free(struct row_stats *stats);

/* The quantiles have three significant digits. */
struct summary series_summary(const struct series *series);

#endif
