/* The two searchable lists: events and metrics, and processes. */
#include "ui/paint.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>

static void paint_query(struct pen pen, const struct menu *menu, const char *nouns)
{
    char count[3 * CELL_MAX];

    snprintf(count, sizeof count, " %zu of %zu %s ", menu->matches.count, menu->count, nouns);
    pen_text(&pen, STYLE_ACCENT, " Search: ");
    pen_format(&pen, STYLE_BOLD, "%s█", menu->query);
    pen_at_end(&pen, STYLE_DIM, count);
}

/* The choice on a line of the page, or NULL; `*pen` is at the start of that line. */
static const struct choice *choice_on(const struct menu *menu, int line, struct pen *pen)
{
    int index = menu->top + line, start = pen->x;

    if (index >= (int)menu->matches.count)
        return NULL;
    pen->selected = index == menu->cursor;
    pen_repeat(pen, STYLE_PLAIN, " ", pen_room(pen));
    pen->x = start;
    return menu->matches.items[index];
}

static void paint_explanation(const struct menu *menu, struct canvas *canvas, struct box box)
{
    const struct choice *choice = menu_current(menu);
    const char *text = !choice ? "Nothing matches. Enter adds the text as typed: r01c2, cycles:u."
                       : choice->obstacle ? choice->obstacle
                                          : choice->help;

    for (int line = most(box.height - 2, 3); line < box.height; line++) {
        struct pen pen = pen_at(canvas, box, line);
        pen_text(&pen, STYLE_DIM, "│ ");
        text = pen_words(&pen, choice && !choice->obstacle ? STYLE_PLAIN : STYLE_WARN, text);
    }
}

void picker_paint_events(const struct board *board, struct canvas *canvas)
{
    const struct menu *menu = &board->picker;
    struct box box = board->panes.body;
    struct pen pen = pen_at(canvas, box, 1);
    int name_width = clamp(box.width / 3, 16, 48);

    paint_query(pen_at(canvas, box, 0), menu, "events and metrics");
    pen_format(&pen, STYLE_BAR, "   %-*s %-9s %-*s", name_width, "NAME", "KIND", box.width,
               "DESCRIPTION");
    for (int line = 0; line < menu->page; line++) {
        pen = pen_at(canvas, box, line + 2);
        const struct choice *choice = choice_on(menu, line, &pen);
        if (!choice)
            break;
        bool shown = columns_find(board_columns(board), choice->name) >= 0;
        pen_text(&pen, STYLE_GOOD, shown ? " ✓ " : "   ");
        pen_left(&pen,
                 choice->obstacle ? STYLE_DIM
                 : shown          ? STYLE_BOLD
                                  : STYLE_PLAIN,
                 name_width, choice->name);
        pen_format(&pen, choice->obstacle ? STYLE_DIM : STYLE_ACCENT, " %-9.9s ", choice->kind);
        pen_text(&pen, STYLE_DIM, choice->obstacle ? "(n/a) " : "");
        pen_left(&pen, choice->obstacle ? STYLE_DIM : STYLE_PLAIN, pen_room(&pen), choice->help);
    }
    paint_explanation(menu, canvas, box);
}

static void paint_process(struct pen *pen, const struct choice *process)
{
    char cpu[CELL_MAX] = "?";

    if (!isnan(process->cpu_pct))
        snprintf(cpu, sizeof cpu, "%.1f", process->cpu_pct);
    pen_format(pen, STYLE_DIM, "%7d ", process->pid);
    pen_left(pen, STYLE_PLAIN, 9, process->kind);
    pen_format(pen, process->cpu_pct > 0 ? STYLE_BOLD : STYLE_DIM, "%6s ", cpu);
    widget_meter(pen, widget_heat(process->cpu_pct, true), process->cpu_pct / 100, 8);
    pen_format(pen, process->threads > 1 ? STYLE_PLAIN : STYLE_DIM, "%7d ", process->threads);
    pen_left(pen, STYLE_ACCENT, 16, process->name);
    pen_left(pen, STYLE_PLAIN, pen_room(pen), process->help);
}

void picker_paint_processes(struct menu *menu, struct canvas *canvas)
{
    const struct box box = {0, 0, canvas->width, canvas->height};
    struct pen pen = pen_at(canvas, box, 0);

    canvas_clear(canvas);
    menu_fit(menu, box.height - PICKER_FRAME_LINES);
    pen_text(&pen, STYLE_BAR_ACTIVE, " pptop ");
    pen_text(&pen, STYLE_BOLD, " Which process?");
    paint_query(pen_at(canvas, box, 1), menu, "processes");
    pen = pen_at(canvas, box, 2);
    pen_format(&pen, STYLE_BAR, "%-*s", box.width,
               "    PID USER       CPU%▾        THREADS NAME            COMMAND");
    pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
    for (int line = 0; line < menu->page; line++) {
        pen = pen_at(canvas, box, line + 3);
        const struct choice *process = choice_on(menu, line, &pen);
        if (process)
            paint_process(&pen, process);
    }
    pen = pen_at(canvas, box, most(box.height - 1, 4));
    footer_hint(&pen, "Enter", "attach");
    footer_hint(&pen, "Up Down", "select");
    footer_hint(&pen, "Esc", *menu->query ? "clear" : "quit");
    pen_text(&pen, STYLE_DIM, " type to search");
}
