/* What the user has chosen, and how commands change it. */
#ifndef PPTOP_UI_STATE_H
#define PPTOP_UI_STATE_H

#include "core/rows/present.h"
#include "ui/keys.h"

enum { QUERY_MAX = 160, TOGGLED_MAX = 256 };

enum focus { FOCUS_TABLE, FOCUS_FILTER, FOCUS_HELP, FOCUS_OUTPUT, FOCUS_PICKER, FOCUS_CONFIRM };
enum detail { DETAIL_FIGURES, DETAIL_CHARTS, DETAIL_NONE, DETAILS };
/* Beside the columns' own numbers. The number after the last column's is the running percentage. */
enum { SORT_ID = -2, SORT_NAME = -1 };

/* The same in every interval. */
struct row_id {
    enum row_kind kind;
    uint64_t key;
};

/* Start from all zeroes. */
struct state {
    enum focus focus;
    int tab;
    bool regions; /* the rows are regions and the collector, not threads */
    enum row_kind by;
    enum rate rate;
    bool active_only, with_exited;
    char filter[QUERY_MAX];
    int sort;
    bool reversed;

    bool folds_flipped; /* pools start folded and processes unfolded */
    struct row_id toggled[TOGGLED_MAX];
    size_t toggled_count;

    int cursor, top; /* lines of the sheet; line 0 is the total, which never scrolls away */
    struct row_id selected;
    bool pinned; /* the user chose the row; until then it is one of the busiest */
    int scroll;  /* the first column after CPU%; 0 to choose them by priority */
    int reading; /* lines down the help, or up the output */

    enum detail detail;
    int chosen; /* the column that is charted */
    bool paused;
    size_t shown;   /* a position in the history */
    uint64_t since; /* the index of the first interval in the statistics */
    size_t notices_seen;
};

/* What there is to move about in. */
struct bounds {
    enum situation situation;
    int lines, page;
    int columns, sorts, tabs;
    bool hidden_right; /* there are columns to scroll to */
    int text_lines, text_page;
    size_t intervals;
    uint64_t next_index;
    size_t notices;
    bool program_runs;
};

/* Returns what is left for the caller to do: ACTION_NONE, or something outside the state. */
struct command state_key(struct state *state, int key, const struct bounds *bounds);
struct command state_apply(struct state *state, struct command command,
                           const struct bounds *bounds);
void state_sort_by(struct state *state, int sort, const struct bounds *bounds);
void state_set_rate(struct state *state, enum rate rate);
bool state_is_folded(const struct state *state, struct row_id id);
void state_toggle_fold(struct state *state, struct row_id id);

/* Regions are not grouped. */
static inline enum row_kind state_grouping(const struct state *state)
{
    return state->regions ? ROW_THREAD : state->by;
}

static inline bool state_is_nested(const struct state *state)
{
    return state->regions || state->by != ROW_THREAD;
}

static inline struct row_id row_id_of(const struct row *row)
{
    return (struct row_id){row->kind, row->key};
}

static inline bool row_id_equal(struct row_id a, struct row_id b)
{
    return a.kind == b.kind && a.key == b.key;
}

#endif
