/* The latest notice, until Esc. */
#include "ui/pane.h"

#include <stdio.h>
#include <string.h>

static int measure(struct pane *pane, struct box room)
{
    const struct notices *notices = pane->dash->notices;

    if (pane->dash->settings.notices_seen >= notices->count)
        return 0;
    return least(1 + ((int)strlen(notices->items[notices->count - 1]) + 12 > room.width),
                 pane->dash->canvas->height / 10);
}

static void draw(struct pane *pane)
{
    const struct dashboard_state *dash = pane->dash;
    size_t count = dash->notices->count, unseen = count - dash->settings.notices_seen;
    const char *text = dash->notices->items[count - 1];
    char more[CELL_MAX];

    for (int line = 0; line < pane->box.height; line++) {
        struct pen pen = pane_line(pane, line);
        pen_text(&pen, STYLE_WARN, line == 0 ? " ! " : "   ");
        if (line + 1 < pane->box.height) {
            text = pen_words(&pen, STYLE_WARN, text);
            continue;
        }
        snprintf(more, sizeof more, " +%zu in ? ", unseen - 1);
        pen_at_end(&pen, STYLE_DIM, unseen > 1 ? more : " Esc ");
        pen_left(&pen, STYLE_WARN, pen_room(&pen), text);
    }
}

const struct pane_ops notice_pane = {.place = PANE_BOTTOM, .measure = measure, .draw = draw};
