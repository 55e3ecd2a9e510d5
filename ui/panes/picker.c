/* The list of events and metrics to add or remove. ACTION_LIST_EVENTS fills it. */
#include "ui/pane.h"
#include "ui/widgets.h"

/* clang-format off */
static const struct binding keys[] = {
    {{0}, {'e'}, WHEN_ALWAYS, "e", "add or remove events and metrics", "events", .rank = 4},
    {.keys = NULL},
};
/* clang-format on */

static int measure(struct pane *pane, struct box room)
{
    menu_fit(&pane->dash->picker, room.height - MENU_FRAME_LINES);
    return 0;
}

static void draw_explanation(const struct menu *menu, struct canvas *canvas, struct box box)
{
    const struct choice *choice = menu_current(menu);
    const char *text = !choice ? "Nothing matches. Enter adds the text as typed: r01c2, cycles:u."
                       : choice->why_not ? choice->why_not
                                         : choice->help;

    box = box_take_bottom(&box, least(box.height - 3, 2));
    for (int line = 0; line < box.height; line++) {
        struct pen pen = pen_at(canvas, box, line);
        pen_text(&pen, STYLE_DIM, "│");
    }
    widget_paragraph(canvas, box_indent(box, 2), 0,
                     choice && !choice->why_not ? STYLE_PLAIN : STYLE_WARN, text);
}

static void draw(struct pane *pane)
{
    struct menu *menu = &pane->dash->picker;
    struct box box = pane->box;
    struct pen pen = pane_line(pane, 1);
    int name_width = clamp(box.width / 3, 16, 48);

    menu_draw_query(pane_line(pane, 0), menu, "events and metrics");
    pen_format(&pen, STYLE_BAR, "   %-*s %-9s %-*s", name_width, "NAME", "KIND", box.width,
               "DESCRIPTION");
    for (int line = 0; line < menu->page; line++) {
        pen = pane_line(pane, line + 2);
        const struct choice *choice = menu_start_line(menu, line, &pen);
        if (!choice)
            break;
        bool shown = columns_find(dash_columns(pane->dash), choice->name) >= 0;
        pen_text(&pen, STYLE_GOOD, shown ? " ✓ " : "   ");
        pen_left(&pen,
                 choice->why_not ? STYLE_DIM
                 : shown         ? STYLE_BOLD
                                 : STYLE_PLAIN,
                 name_width, choice->name);
        pen_format(&pen, choice->why_not ? STYLE_DIM : STYLE_ACCENT, " %-9.9s ", choice->kind);
        pen_text(&pen, STYLE_DIM, choice->why_not ? "(n/a) " : "");
        pen_left(&pen, choice->why_not ? STYLE_DIM : STYLE_PLAIN, pen_room(&pen), choice->help);
    }
    draw_explanation(menu, pane->dash->canvas, box);
}

static struct command key(struct pane *pane, struct input input)
{
    if (!pane_has_focus(pane)) {
        pane->dash->focus = pane;
        return (struct command){ACTION_LIST_EVENTS, 0};
    }
    menu_key(&pane->dash->picker, input.key);
    if (input.key == INPUT_ESCAPE)
        pane->dash->focus = NULL;
    return (struct command){input.key == INPUT_ENTER ? ACTION_TOGGLE : ACTION_NONE, 0};
}

static void prompt(struct pane *pane, struct pen *pen)
{
    widget_hint(pen, "Enter", "add or remove");
    pane_prompt_scroll(pane, pen);
}

const struct pane_ops picker_pane = {
    .covers = true, .keys = keys, .measure = measure, .draw = draw, .key = key, .prompt = prompt};
