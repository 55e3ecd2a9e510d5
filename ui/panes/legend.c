/* The legend of a view's stacked bar, above the table. */
#include "ui/pane.h"
#include "ui/widgets.h"

/* Returns the lines that it needs at the box's width. */
static int draw_parts(const struct dashboard_state *dash, struct box box)
{
    const struct view_bar *bar = dash_bar(dash);
    int line = 0, x = 1;

    for (int i = 0; i < bar->count; i++) {
        const struct bar_part *part = &bar->items[i];
        int width = canvas_measure(dash->canvas, part->label) + 2;
        if (x > 1 && x + width > box.width) {
            line++;
            x = 1;
        }
        struct pen pen = pen_at(dash->canvas, box_indent(box, x), line);
        pen_format(&pen, widget_part_style(bar, i), "%c", part->letter);
        pen_format(&pen, STYLE_PLAIN, " %s", part->label);
        x += width + 2;
    }
    return line + 1;
}

static int measure(struct pane *pane, struct box room)
{
    const struct dashboard_state *dash = pane->dash;

    if (!dash_bar(dash) || (dash->focus && dash->focus->ops->covers))
        return 0;
    return least(draw_parts(dash, (struct box){.width = room.width}), room.height / 5);
}

static void draw(struct pane *pane)
{
    draw_parts(pane->dash, pane->box);
}

const struct pane_ops legend_pane = {.place = PANE_TOP, .measure = measure, .draw = draw};
