/* Until the first key, a line that says which keys to try. */
#include "ui/pane.h"

static int measure(struct pane *pane, struct box room)
{
    const struct dashboard_state *dash = pane->dash;

    return !dash->had_input && !dash->playback && room.height >= 16;
}

static void draw_key(struct pen *pen, const char *before, char key, const char *after)
{
    pen_text(pen, STYLE_PLAIN, before);
    pen_format(pen, STYLE_TITLE, "%c", key);
    pen_text(pen, STYLE_PLAIN, after);
}

static void draw(struct pane *pane)
{
    const struct dashboard_state *dash = pane->dash;
    struct pen pen = pane_line(pane, 0);
    size_t empty = 0;

    while (empty < dash->tabs.count && !dash->tabs.items[empty].is_empty)
        empty++;
    /* Without waits, the line of the findings names its key itself. */
    if (dash->wanted.waits)
        draw_key(&pen, " Press ", 'w', " for findings,");
    draw_key(&pen, dash->wanted.waits ? " " : " Press ", 'p', " for functions.");
    if (dash->lacks_pmu && empty < (size_t)least((int)dash->tabs.count, 9))
        draw_key(&pen, " No hardware counters; tab ", (char)('1' + empty), " says why.");
}

const struct pane_ops welcome_pane = {.place = PANE_BODY, .measure = measure, .draw = draw};
