/*
 * The lines above the table: the legend of a view's stacked bar and the advice for the selected
 * row, or why the view is empty.
 */
#include "core/rows/advice.h"
#include "ui/pane.h"
#include "ui/widgets.h"

enum { ADVICE_CELLS = 200 /* for a name and the longest built-in sentence */ };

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

/* The same for every row, so that the table stays in place. */
static int advice_lines(const struct dashboard_state *dash, int width)
{
    const struct metric *first =
        catalog_metric(dash_columns(dash)->catalog, dash_bar(dash)->items[0].column);

    return first && *first->advice ? 1 + ADVICE_CELLS / most(width, 1) : 0;
}

/* Returns the lines that it needs at the box's width. */
static int draw_why_empty(const struct dashboard_state *dash, struct box box)
{
    struct buffer text = {0};

    buffer_format(&text, "This view has nothing to show: %s", dash_columns(dash)->why_empty);
    int lines =
        widget_paragraph(dash->canvas, box_indent(box, 1), 0, STYLE_WARN, buffer_string(&text));
    buffer_free(&text);
    return lines;
}

static int measure(struct pane *pane, struct box room)
{
    const struct dashboard_state *dash = pane->dash;

    if (dash->focus && dash->focus->ops->covers)
        return 0;
    if (*dash_columns(dash)->why_empty)
        return least(draw_why_empty(dash, (struct box){.width = room.width}), room.height / 5);
    if (!dash_bar(dash))
        return 0;
    return least(draw_parts(dash, (struct box){.width = room.width}) +
                     advice_lines(dash, room.width),
                 room.height / 5);
}

static void draw(struct pane *pane)
{
    const struct dashboard_state *dash = pane->dash;
    const struct row *row = dash_selected(dash);
    struct buffer text = {0};

    if (*dash_columns(dash)->why_empty) {
        draw_why_empty(dash, pane->box);
        return;
    }
    int line = draw_parts(dash, pane->box);
    buffer_format(&text, "%s: ", row ? row->name : "");
    if (row && advice_for_row(&text, row, dash_columns(dash)))
        widget_paragraph(dash->canvas, box_indent(pane->box, 1), line, STYLE_PLAIN,
                         buffer_string(&text));
    buffer_free(&text);
}

const struct pane_ops legend_pane = {.place = PANE_TOP, .measure = measure, .draw = draw};
