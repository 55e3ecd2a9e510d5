/* Where the panes and the table's fields go on a screen of a given size. */
#ifndef PPTOP_UI_LAYOUT_H
#define PPTOP_UI_LAYOUT_H

#include "ui/canvas.h"
#include "ui/state.h"

enum { FIGURES_WIDTH = 80, HISTORY_WIDTH_MAX = 60 };

/* A pane that is left out has no height. */
struct panes {
    struct box title, gauges, timeline, tabs;
    struct box body; /* all between the tabs and the footer, for a pane that takes over */
    struct box table, detail_title, figures, charts, output, notice, footer;
};

struct pane_needs {
    enum detail detail;
    int figures, output, notice; /* lines */
    bool timeline;
};

struct panes layout_panes(int width, int height, struct pane_needs needs);

enum field_kind { FIELD_ID, FIELD_NAME, FIELD_VALUE, FIELD_METER, FIELD_HISTORY, FIELD_RUNNING };

/* One blank follows each. */
struct field {
    enum field_kind kind;
    int sort; /* for a value, also its column */
    int x, width;
};

struct fields {
    struct field items[COLUMNS_MAX + 5];
    int count;
    int hidden;        /* columns that found no room */
    bool hidden_right; /* scrolling would show another */
};

/* `name_width` is what the longest name would like. */
void layout_fields(struct fields *fields, int width, int name_width, const struct columns *columns,
                   const struct state *state);

#endif
