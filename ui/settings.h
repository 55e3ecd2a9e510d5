/* What the user has chosen to see. Settings that only one pane reads are in that pane. */
#ifndef PPTOP_UI_SETTINGS_H
#define PPTOP_UI_SETTINGS_H

#include "core/key_map.h"
#include "core/rows/present.h"
#include "ui/keys.h"

/* In addition to the columns' own numbers. The number after the last column's is the running
 * percentage. */
enum { SORT_ID = -2, SORT_NAME = -1 };

/* Start from all zeroes. */
struct settings {
    int tab;
    bool regions; /* the rows are regions and the collector, not threads */
    enum row_kind by;
    enum rate rate;
    bool active_only, with_exited;
    char filter[QUERY_MAX];
    int sort;
    bool reversed;

    bool is_flat;           /* processes are a list, not a tree */
    bool folds_flipped;     /* sets start folded, but for a tree's processes */
    struct key_map toggled; /* how often each row was folded or unfolded, by settings_fold_key */

    int cursor, top; /* lines of the table; line 0 is the total, which never scrolls away */
    struct row_id selected;
    bool pinned; /* the user chose the row; until then it is one of the busiest */
    int scroll;  /* the first column after CPU%; 0 to choose them by priority */

    int chosen; /* the column that is charted */
    bool paused;
    size_t shown;   /* a position in the history */
    uint64_t since; /* the index of the first interval in the statistics */
};

/* Totals are mostly wanted with the threads that have exited. */
static inline void settings_set_rate(struct settings *settings, enum rate rate)
{
    if (rate_is_total(rate) != rate_is_total(settings->rate))
        settings->with_exited = rate_is_total(rate);
    settings->rate = rate;
}

static inline uint64_t settings_fold_key(const struct row *row)
{
    return row->key * ROW_KINDS + row->kind;
}

/* Regions are not grouped. */
static inline enum row_kind settings_grouping(const struct settings *settings)
{
    return settings->regions ? ROW_THREAD : settings->by;
}

static inline bool settings_is_nested(const struct settings *settings)
{
    return settings->regions || settings->by != ROW_THREAD;
}

#endif
