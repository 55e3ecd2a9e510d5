/* The latest notice, until the next key. The help lists them all. */
#include "ui/pane.h"

#include <stdio.h>
#include <string.h>

/* How many wait to be read, and the latest of them. */
static size_t count_unread(const struct dashboard_state *dash, size_t *latest)
{
    size_t count = 0;

    for (size_t i = dash->notices_skipped; i < dash->notices->count; i++)
        if (dash->notice_states[i] != NOTICE_DISMISSED) {
            *latest = i;
            count++;
        }
    return count;
}

static int measure(struct pane *pane, struct box room)
{
    size_t latest = 0;

    if (count_unread(pane->dash, &latest) == 0)
        return 0;
    return least(1 + ((int)strlen(pane->dash->notices->items[latest]) + 12 > room.width),
                 pane->dash->canvas->height / 10);
}

static void draw(struct pane *pane)
{
    struct dashboard_state *dash = pane->dash;
    size_t latest = 0, unseen = count_unread(dash, &latest);
    const char *text = dash->notices->items[latest];
    char more[CELL_MAX];

    dash->notice_states[latest] = NOTICE_SHOWN;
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
