/* Which of the table's fields fit a screen of a given width, and where they go. */
#ifndef PPTOP_UI_TABLE_FIELDS_H
#define PPTOP_UI_TABLE_FIELDS_H

#include "ui/settings.h"

enum { HISTORY_WIDTH_MAX = 60 };

enum field_kind {
    FIELD_ID,
    FIELD_NAME,
    FIELD_VALUE,
    FIELD_METER,
    FIELD_BAR,
    FIELD_HISTORY,
    FIELD_RUNNING
};

/* One blank follows each. */
struct field {
    enum field_kind kind;
    int sort; /* for a value, also its column */
    int x, width;
};

struct fields {
    struct field items[COLUMNS_MAX + 5];
    int count;
    int hidden;        /* columns that do not fit */
    bool hidden_right; /* scrolling would show another */
};

/* `name_width` is that of the longest name. */
void fields_lay_out(struct fields *fields, int width, int name_width, bool has_commands,
                    bool with_bar, const struct columns *columns, const struct settings *settings);

#endif
