/* A view's stacked bar: the columns that are the parts of one whole. */
#ifndef PPTOP_CORE_EVENTS_VIEW_BAR_H
#define PPTOP_CORE_EVENTS_VIEW_BAR_H

#include "core/error.h"

enum { BAR_PARTS_MAX = 12 };

struct bar_part {
    char column[64], label[32];
    char letter; /* that it is drawn with */
};

/* It has no parts if the view has no bar. */
struct view_bar {
    struct bar_part items[BAR_PARTS_MAX];
    int count;
};

/* "cpu_pct R running, lock-wait L lock". A part without a label is named after its column. */
bool view_bar_parse(struct view_bar *bar, const char *text, struct error *error);

#endif
