#include "ui/menu.h"

#include "core/memory.h"
#include "core/text.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum fit { FIT_EXACT, FIT_NAME, FIT_ELSEWHERE, FIT_UNUSABLE, FIT_NONE };

static char *clean_copy(const char *text)
{
    char *copy = mem_string(text ? text : "");

    text_clean(copy);
    return copy;
}

struct choice *menu_add(struct menu *menu, const char *name, const char *kind, const char *help)
{
    struct choice *choice = LIST_PUSH(menu);

    *choice = (struct choice){
        .name = clean_copy(name), .kind = clean_copy(kind), .help = clean_copy(help)};
    return choice;
}

static enum fit fit_of(const struct choice *choice, const char *query)
{
    char words[QUERY_MAX], id[CELL_MAX] = "", *rest = words;
    enum fit fit = FIT_NAME;

    if (choice->pid)
        snprintf(id, sizeof id, "%d", choice->pid);
    if (*query && (strcasecmp(choice->name, query) == 0 || strcmp(id, query) == 0))
        return FIT_EXACT;
    text_copy(words, sizeof words, query);
    for (const char *word; (word = strsep(&rest, " "));) {
        if (strcasestr(choice->name, word) || strstr(id, word))
            continue;
        if (!strcasestr(choice->kind, word) && !strcasestr(choice->help, word))
            return FIT_NONE;
        fit = FIT_ELSEWHERE;
    }
    return choice->why_not ? FIT_UNUSABLE : fit;
}

void menu_search(struct menu *menu)
{
    menu->matches.count = 0;
    for (enum fit fit = FIT_EXACT; fit < FIT_NONE; fit++)
        for (size_t i = 0; i < menu->count; i++)
            if (fit_of(&menu->items[i], menu->query) == fit)
                *LIST_PUSH(&menu->matches) = &menu->items[i];
    menu->cursor = 0;
}

void menu_key(struct menu *menu, int key)
{
    int count = (int)menu->matches.count;

    if (keys_edit(menu->query, sizeof menu->query, key))
        menu_search(menu);
    else
        menu->cursor = clamp(menu->cursor + keys_motion(key, count, menu->page), 0, count - 1);
}

struct choice *menu_current(const struct menu *menu)
{
    return menu->matches.count ? menu->matches.items[menu->cursor] : NULL;
}

void menu_fit(struct menu *menu, int page)
{
    menu->page = most(page, 1);
    menu->top = clamp(menu->top, most(menu->cursor - menu->page + 1, 0), menu->cursor);
}

void menu_draw_query(struct pen pen, const struct menu *menu, const char *nouns)
{
    char count[3 * CELL_MAX];

    snprintf(count, sizeof count, " %zu of %zu %s ", menu->matches.count, menu->count, nouns);
    pen_text(&pen, STYLE_ACCENT, " Search: ");
    pen_format(&pen, STYLE_BOLD, "%s█", menu->query);
    pen_at_end(&pen, STYLE_DIM, count);
}

const struct choice *menu_start_line(const struct menu *menu, int line, struct pen *pen)
{
    int index = menu->top + line, start = pen->x;

    if (index >= (int)menu->matches.count)
        return NULL;
    pen->selected = index == menu->cursor;
    pen_repeat(pen, STYLE_PLAIN, " ", pen_room(pen));
    pen->x = start;
    return menu->matches.items[index];
}

static void draw_process(struct pen *pen, const struct choice *process)
{
    char cpu[CELL_MAX] = "?";

    if (!isnan(process->cpu_pct))
        snprintf(cpu, sizeof cpu, "%.1f", process->cpu_pct);
    pen_format(pen, STYLE_DIM, "%7d ", process->pid);
    pen_left(pen, STYLE_PLAIN, 9, process->kind);
    pen_format(pen, process->cpu_pct > 0 ? STYLE_BOLD : STYLE_DIM, "%6s ", cpu);
    widget_meter(pen, widget_load_style(process->cpu_pct, true), process->cpu_pct / 100, 8);
    pen_format(pen, process->threads > 1 ? STYLE_PLAIN : STYLE_DIM, "%7d ", process->threads);
    pen_left(pen, STYLE_ACCENT, 16, process->name);
    pen_left(pen, STYLE_PLAIN, pen_room(pen), process->help);
}

void menu_draw_processes(struct menu *menu, struct canvas *canvas)
{
    const struct box box = {0, 0, canvas->width, canvas->height};
    struct pen pen = pen_at(canvas, box, 0);

    canvas_clear(canvas);
    menu_fit(menu, box.height - MENU_FRAME_LINES);
    pen_text(&pen, STYLE_BAR_ACTIVE, " pptop ");
    pen_text(&pen, STYLE_BOLD, " Which process?");
    menu_draw_query(pen_at(canvas, box, 1), menu, "processes");
    pen = pen_at(canvas, box, 2);
    pen_format(&pen, STYLE_BAR, "%-*s", box.width,
               "    PID USER       CPU%▾        THREADS NAME            COMMAND");
    pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
    for (int line = 0; line < menu->page; line++) {
        pen = pen_at(canvas, box, line + 3);
        const struct choice *process = menu_start_line(menu, line, &pen);
        if (process)
            draw_process(&pen, process);
    }
    pen = pen_at(canvas, box, most(box.height - 1, 4));
    widget_hint(&pen, "Enter", "attach");
    widget_hint(&pen, "Up Down", "select");
    widget_hint(&pen, "Esc", *menu->query ? "clear" : "quit");
    pen_text(&pen, STYLE_DIM, " type to search");
}

void choice_free(struct choice *choice)
{
    free(choice->name);
    free(choice->kind);
    free(choice->help);
    free(choice->why_not);
}

void menu_empty(struct menu *menu)
{
    while (menu->count > 0)
        choice_free(&menu->items[--menu->count]);
    free(menu->items);
    free(menu->matches.items);
    menu->items = NULL;
    menu->matches.items = NULL;
    menu->capacity = menu->matches.count = menu->matches.capacity = 0;
}
