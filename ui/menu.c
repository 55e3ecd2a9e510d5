#include "ui/menu.h"

#include "core/memory.h"
#include "core/text.h"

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
    return choice->obstacle ? FIT_UNUSABLE : fit;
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

bool menu_key(struct menu *menu, int key)
{
    struct command command = keys_command(key, WHEN_ATTACHED);

    if (keys_edit(menu->query, sizeof menu->query, key))
        menu_search(menu);
    else if (command.action >= ACTION_MOVE && command.action <= ACTION_JUMP)
        menu->cursor = keys_move(command, menu->cursor, (int)menu->matches.count, menu->page);
    else
        return false;
    return true;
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

void choice_free(struct choice *choice)
{
    free(choice->name);
    free(choice->kind);
    free(choice->help);
    free(choice->obstacle);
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
