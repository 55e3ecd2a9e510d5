#include "cli/screen/tabs.h"

#include "core/memory.h"
#include "core/text.h"
#include "core/why/findings.h"

#include <stdlib.h>
#include <string.h>

static void add_view(struct tabs *tabs, const struct view *view, bool is_current, bool is_empty)
{
    if (is_current)
        tabs->dash->settings.tab = (int)tabs->dash->tabs.count;
    struct tab *tab = dash_add_tab(tabs->dash, view->name);
    tab->view = view;
    tab->columns = is_current ? tabs->selection->columns : NULL;
    tab->is_empty = is_empty;
}

/* Empty views come last. With a PMU they are not looked for: trying each would delay the start. */
void tabs_init(struct tabs *tabs)
{
    const struct selection *selection = tabs->selection;
    const struct dashboard_host *host = tabs->host;
    const struct view *views = selection->catalog.views.items;
    size_t count = selection->catalog.views.count;
    bool custom = !selection->view || selection->events.count + selection->metrics.count > 0;
    bool is_recorded = !selection->view && selection->events.count + selection->metrics.count == 0;
    bool *is_empty = mem_alloc(count + 1, sizeof *is_empty);
    struct error error;

    if (custom) {
        struct tab *tab = dash_add_tab(tabs->dash, is_recorded ? "recorded" : "custom");
        tab->view = selection->view;
        tab->columns = selection->columns;
    }
    tabs->dash->lacks_pmu = !tabs->dash->playback && !columns_use_pmu(selection->columns) &&
                            !host->can_count(host->context, "instructions", &error);
    for (size_t i = 0; i < count; i++) {
        is_empty[i] = (tabs->dash->playback || tabs->dash->lacks_pmu) && host->is_empty &&
                      host->is_empty(host->context, &views[i]);
        if (!is_empty[i])
            add_view(tabs, &views[i], !custom && &views[i] == selection->view, false);
    }
    dash_add_tab(tabs->dash, "regions")->regions = true;
    for (size_t i = 0; i < count; i++)
        if (is_empty[i])
            add_view(tabs, &views[i], !custom && &views[i] == selection->view, true);
    free(is_empty);
}

static struct columns *make(struct tabs *tabs, const struct view *view)
{
    struct error error;
    struct columns *columns = tabs->host->make_columns(tabs->host->context, view, &error);

    if (!columns)
        dash_say(tabs->dash, true, "%s", error.text);
    return columns;
}

static void drop(struct tabs *tabs, struct columns *columns)
{
    if (columns != tabs->selection->columns)
        columns_free(columns);
}

static struct columns *make_listed(struct tabs *tabs, const char *list)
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

/* The findings' metrics are left out: they would take hardware counters from the user's columns. */
void tabs_count(struct tabs *tabs)
{
    const struct dashboard_state *dash = tabs->dash;
    struct columns *before = tabs->counted;

    if (!tabs->host->count_columns || *dash->ended)
        return;
    struct columns *more = dash->wanted.waits ? make_listed(tabs, findings_columns) : NULL;
    tabs->counted = copy_columns(dash_columns(dash), -1);
    for (size_t i = 0; more && i < more->count; i++) {
        more->items[i].is_unseen = true;
        if (!more->items[i].metric)
            copy_column(tabs->counted, &more->items[i], true);
    }
    tabs->host->count_columns(tabs->host->context, tabs->counted);
    columns_free(more);
    columns_free(before);
}

/* Its columns are the calls, their time, and those of the current tab. */
static void open_regions(struct tabs *tabs, int index)
{
    const struct columns *current = dash_columns(tabs->dash);
    struct tab *tab = &tabs->dash->tabs.items[index];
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
    tabs->dash->settings.tab = index;
    dash_columns_changed(tabs->dash);
}

void tabs_open(struct tabs *tabs, int index)
{
    struct tab *tab = &tabs->dash->tabs.items[index];

    if (tab->regions) {
        open_regions(tabs, index);
        return;
    }
    if (!tab->columns)
        tab->columns = make(tabs, tab->view);
    if (!tab->columns)
        return;
    tabs->dash->settings.tab = index;
    dash_columns_changed(tabs->dash);
    tabs_count(tabs);
}

static void add_event(void *menu, const char *name, const char *kind, const char *help)
{
    menu_add(menu, name, kind, help);
}

static void check(struct tabs *tabs, struct choice *choice)
{
    struct error error;

    if (!choice->checked && !tabs->host->can_count(tabs->host->context, choice->name, &error))
        choice->why_not = mem_string(error.text);
    choice->checked = true;
}

void tabs_open_picker(struct tabs *tabs)
{
    const struct catalog *catalog = &tabs->selection->catalog;
    const struct columns *columns = dash_columns(tabs->dash);
    struct menu *menu = &tabs->dash->picker;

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
}

void tabs_check_picker(struct tabs *tabs)
{
    const struct menu *menu = &tabs->dash->picker;

    for (int i = menu->top; i < menu->top + menu->page && i < (int)menu->matches.count; i++)
        check(tabs, menu->matches.items[i]);
}

/* NULL, with the reason in the footer, if it cannot be added. */
static struct columns *with_added(struct tabs *tabs, const struct columns *old, const char *name)
{
    const struct metric *metric = catalog_metric(old->catalog, name);
    struct buffer list = {0};
    struct error error;
    bool fits = true;

    if (!tabs->host->can_count(tabs->host->context, name, &error)) {
        dash_say(tabs->dash, true, "cannot count %s: %s", name, error.text);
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
    dash_say(tabs->dash, true, "too many columns: the limit is %d", COLUMNS_MAX);
    columns_free(columns);
    return NULL;
}

void tabs_toggle(struct tabs *tabs)
{
    struct dashboard_state *dash = tabs->dash;
    const struct choice *choice = menu_current(&dash->picker);
    const char *name = choice ? choice->name : dash->picker.query;
    struct columns *old = dash_columns(dash);
    int removed = columns_find(old, name);

    if (removed == COLUMN_CPU)
        return;
    struct columns *columns =
        removed < 0 ? with_added(tabs, old, name) : copy_columns(old, removed);
    if (!columns)
        return;
    dash->tabs.items[dash->settings.tab].columns = columns;
    dash->focus = NULL;
    dash_say(dash, false, "%s %s", removed < 0 ? "Added" : "Removed", name);
    dash_columns_changed(tabs->dash);
    tabs_count(tabs);
    drop(tabs, old);
}

void tabs_free(struct tabs *tabs)
{
    columns_free(tabs->counted);
    for (size_t i = 0; i < tabs->dash->tabs.count; i++)
        drop(tabs, tabs->dash->tabs.items[i].columns);
}
