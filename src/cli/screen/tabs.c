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

static struct columns *make_listed(const struct tabs *tabs, const char *list)
{
    return make(tabs, &(struct view){
                          .name = "picked", .help = "", .columns = (char *)list, .fallback = ""});
}

/* False if there is no room. */
static bool copy_column(struct columns *to, const struct column *column, bool optional)
{
    if (columns_find(to, column->name) >= 0)
        return true;
    if (to->count == COLUMNS_MAX)
        return false;
    struct column *copy = &to->items[to->count++];
    *copy = *column;
    copy->optional = optional;
    copy->formula = (struct formula){0};
    for (size_t i = 0; i < column->formula.count; i++)
        *LIST_PUSH(&copy->formula) = column->formula.items[i];
    return true;
}

/*
 * All but the one at `removed`. Made anew from their names, they would lose those that cannot be
 * counted, and the second of an event that is in two groups.
 */
static struct columns *copy_columns(const struct columns *from, int removed)
{
    struct columns *to = mem_alloc(1, sizeof *to);

    to->schema = from->schema;
    to->catalog = from->catalog;
    for (int i = 0; i < (int)from->count; i++)
        if (i != removed)
            copy_column(to, &from->items[i], from->items[i].optional);
    return to;
}

/* It shows what is being counted anyway, behind the calls and their time. */
static void open_regions(const struct tabs *tabs, int index)
{
    const struct columns *current = board_columns(tabs->board);
    struct tab *tab = &tabs->board->tabs.items[index];
    bool has_calls = schema_find(current->schema, "calls", 0) >= 0;
    struct columns *columns =
        has_calls ? make_listed(tabs, "calls,real-time") : copy_columns(current, -1);

    if (!columns)
        return;
    for (size_t i = 0; has_calls && i < columns->count; i++)
        columns->items[i].optional = false;
    for (size_t i = 0; i < current->count; i++)
        copy_column(columns, &current->items[i], current->items[i].optional);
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

/* NULL, with the reason on the board, if it cannot be added. */
static struct columns *with_added(const struct tabs *tabs, const struct columns *old,
                                  const char *name)
{
    const struct metric *metric = catalog_metric(old->catalog, name);
    struct buffer list = {0};
    struct error error;
    bool fits = true;

    if (!tabs->host->can_count(tabs->host->context, name, &error)) {
        board_say(tabs->board, true, "cannot count %s: %s", name, error.text);
        return NULL;
    }
    /* A metric takes its operands from the columns before it, where it can. */
    if (metric)
        columns_write_list(old, &list);
    buffer_format(&list, "%s%s", metric ? "," : "", name);
    struct columns *made = make_listed(tabs, buffer_string(&list));
    buffer_free(&list);
    if (!made)
        return NULL;
    struct columns *columns = copy_columns(old, -1);
    /* What was picked by hand is not the first to go from a narrow screen. */
    for (size_t i = 0; i < made->count; i++)
        if (!metric || made->items[i].metric == metric)
            fits &= copy_column(columns, &made->items[i], false);
    columns_free(made);
    if (fits)
        return columns;
    board_say(tabs->board, true, "too many columns: the limit is %d", COLUMNS_MAX);
    columns_free(columns);
    return NULL;
}

void tabs_toggle(const struct tabs *tabs)
{
    struct board *board = tabs->board;
    const struct choice *choice = menu_current(&board->picker);
    const char *name = choice ? choice->name : board->picker.query;
    struct columns *old = board_columns(board);
    int removed = columns_find(old, name);

    if (removed == COLUMN_CPU)
        return;
    struct columns *columns =
        removed < 0 ? with_added(tabs, old, name) : copy_columns(old, removed);
    if (!columns)
        return;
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
