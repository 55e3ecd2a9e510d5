#include "cli/screen/tabs.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

void tabs_init(const struct tabs *tabs)
{
    const struct selection *selection = tabs->selection;
    const struct catalog *catalog = &selection->catalog;
    bool custom = !selection->view || selection->events.count + selection->metrics.count > 0;
    bool is_recorded = !selection->view && selection->events.count + selection->metrics.count == 0;

    if (custom)
        board_add_tab(tabs->board, is_recorded ? "recorded" : "custom")->columns =
            selection->columns;
    for (const struct view *view = catalog->views.items;
         view < catalog->views.items + catalog->views.count; view++) {
        bool current = !custom && view == selection->view;
        if (current)
            tabs->board->state.tab = (int)tabs->board->tabs.count;
        struct tab *tab = board_add_tab(tabs->board, view->name);
        tab->view = view;
        tab->columns = current ? selection->columns : NULL;
    }
    board_add_tab(tabs->board, "regions")->regions = true;
}

static struct columns *make(const struct tabs *tabs, const struct view *view)
{
    struct error error;
    struct columns *columns = tabs->host->make_columns(tabs->host->context, view, &error);

    if (!columns)
        board_say(tabs->board, true, "%s", error.text);
    else if (*columns->why_empty)
        board_say(tabs->board, true, "Nothing of this view counts here: %s", columns->why_empty);
    return columns;
}

static void start_counting(const struct tabs *tabs)
{
    board_columns_changed(tabs->board);
    if (tabs->host->count_columns && !*tabs->board->ended)
        tabs->host->count_columns(tabs->host->context, board_columns(tabs->board));
}

static void drop(const struct tabs *tabs, struct columns *columns)
{
    if (columns != tabs->selection->columns)
        columns_free(columns);
}

/* Frees the list. */
static struct columns *make_listed(const struct tabs *tabs, struct buffer *list)
{
    const struct view view = {
        .name = "picked", .help = "", .columns = buffer_string(list), .fallback = ""};
    struct columns *columns = make(tabs, &view);

    buffer_free(list);
    return columns;
}

/* It shows what is being counted anyway, behind the calls and their time. */
static void open_regions(const struct tabs *tabs, int index)
{
    const struct columns *current = board_columns(tabs->board);
    struct tab *tab = &tabs->board->tabs.items[index];
    struct buffer list = {0};

    if (schema_find(current->schema, "calls", 0) >= 0)
        buffer_text(&list, "calls,real-time,");
    columns_write_list(current, &list);
    struct columns *columns = make_listed(tabs, &list);
    if (!columns)
        return;
    for (struct column *column = columns->items; column < columns->items + columns->count; column++)
        column->optional &= columns_find(current, column->name) >= 0;
    drop(tabs, tab->columns);
    tab->columns = columns;
    tabs->board->state.tab = index;
    board_columns_changed(tabs->board);
}

void tabs_open(const struct tabs *tabs, int index)
{
    struct tab *tab = &tabs->board->tabs.items[index];

    if (tab->regions) {
        open_regions(tabs, index);
        return;
    }
    if (!tab->columns)
        tab->columns = make(tabs, tab->view);
    if (!tab->columns)
        return;
    tabs->board->state.tab = index;
    start_counting(tabs);
}

static void add_event(void *menu, const char *name, const char *kind, const char *help)
{
    menu_add(menu, name, kind, help);
}

static void check(const struct tabs *tabs, struct choice *choice)
{
    struct error error;

    if (!choice->checked && !tabs->host->can_count(tabs->host->context, choice->name, &error))
        choice->obstacle = mem_string(error.text);
    choice->checked = true;
}

void tabs_open_picker(const struct tabs *tabs)
{
    const struct catalog *catalog = &tabs->selection->catalog;
    const struct columns *columns = board_columns(tabs->board);
    struct menu *menu = &tabs->board->picker;

    menu_empty(menu);
    for (const struct column *column = columns->items + 1; column < columns->items + columns->count;
         column++)
        menu_add(menu, column->name, column->metric ? "metric" : "event",
                 present_help(column, columns->schema))
            ->checked = true;
    size_t shown = menu->count, kept = shown;
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        const struct column column = {.metric = &catalog->metrics.items[i]};
        menu_add(menu, column.metric->name, "metric", present_help(&column, columns->schema));
    }
    tabs->host->list_events(tabs->host->context, add_event, menu);
    /* Those that are columns have been listed first. */
    for (size_t i = shown; i < menu->count; i++) {
        struct choice *choice = &menu->items[i];
        if (strcmp(choice->kind, "metric") == 0 || generic_find(choice->name))
            check(tabs, choice);
        if (columns_find(columns, choice->name) < 0)
            menu->items[kept++] = *choice;
        else
            choice_free(choice);
    }
    menu->count = kept;
    menu->query[0] = '\0';
    menu_search(menu);
    tabs->board->state.focus = FOCUS_PICKER;
}

void tabs_check_picker(const struct tabs *tabs)
{
    const struct menu *menu = &tabs->board->picker;

    for (int i = menu->top; i < menu->top + menu->page && i < (int)menu->matches.count; i++)
        check(tabs, menu->matches.items[i]);
}

/* The columns as a view's list, without the one at `removed` or else with `added`. */
static void write_edited(const struct columns *columns, int removed, const char *added,
                         struct buffer *list)
{
    struct columns *copy = memcpy(mem_alloc(1, sizeof *copy), columns, sizeof *copy);

    if (removed >= 0)
        memmove(&copy->items[removed], &copy->items[removed + 1],
                (--copy->count - (size_t)removed) * sizeof *copy->items);
    columns_write_list(copy, list);
    if (removed < 0)
        buffer_format(list, ",%s", added);
    free(copy);
}

void tabs_toggle(const struct tabs *tabs)
{
    struct board *board = tabs->board;
    const struct choice *choice = menu_current(&board->picker);
    const char *name = choice ? choice->name : board->picker.query;
    struct columns *old = board_columns(board);
    int removed = columns_find(old, name);
    struct buffer list = {0};
    struct error error;

    if (removed == COLUMN_CPU)
        return;
    if (removed < 0 && !tabs->host->can_count(tabs->host->context, name, &error)) {
        board_say(board, true, "cannot count %s: %s", name, error.text);
        return;
    }
    write_edited(old, removed, name, &list);
    struct columns *columns = make_listed(tabs, &list);
    if (!columns)
        return;
    /* What was picked by hand is not the first to go from a narrow screen. */
    for (size_t i = 0; i < columns->count; i++) {
        int before = columns_find(old, columns->items[i].name);
        columns->items[i].optional = before >= 0 && old->items[before].optional;
    }
    board->tabs.items[board->state.tab].columns = columns;
    board->state.focus = FOCUS_TABLE;
    board_say(board, false, "%s %s", removed < 0 ? "Added" : "Removed", name);
    start_counting(tabs);
    drop(tabs, old);
}

void tabs_free(const struct tabs *tabs)
{
    for (size_t i = 0; i < tabs->board->tabs.count; i++)
        drop(tabs, tabs->board->tabs.items[i].columns);
}
