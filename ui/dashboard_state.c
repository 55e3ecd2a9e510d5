#include "ui/dashboard_state.h"

#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tab *dash_add_tab(struct dashboard_state *dash, const char *name)
{
    struct tab *tab = LIST_PUSH(&dash->tabs);

    *tab = (struct tab){0};
    text_copy(tab->name, sizeof tab->name, name);
    tab->name[0] = (char)toupper((unsigned char)tab->name[0]);
    return tab;
}

void dash_columns_changed(struct dashboard_state *dash)
{
    struct settings *settings = &dash->settings;

    if (settings->regions != dash->tabs.items[settings->tab].regions) {
        settings->regions ^= true;
        settings->pinned = settings->folds_flipped = false;
    }
    if (!settings->regions && settings->rate > RATE_NONE)
        settings->rate = RATE_NONE;
    if (settings->sort > COLUMN_CPU) {
        settings->sort = COLUMN_CPU;
        settings->reversed = false;
    }
    settings->chosen = COLUMN_CPU;
    settings->scroll = 0;
    dash->stats.valid = false;
}

void dash_add(struct dashboard_state *dash, struct interval *interval)
{
    history_add(&dash->history, interval, dash->settings.paused ? &dash->settings.shown : NULL);
    if (!dash->settings.paused)
        dash->settings.shown = dash->history.count - 1;
}

struct interval *dash_reset(struct dashboard_state *dash)
{
    table_view_thaw(&dash->table);
    dash->stats.valid = false;
    dash->settings.shown = dash->settings.since = 0;
    dash->resets++;
    return history_drain(&dash->history);
}

const struct view_bar *dash_bar(const struct dashboard_state *dash)
{
    const struct view *view = dash->tabs.items[dash->settings.tab].view;

    for (int i = 0; view && i < view->bar.count; i++)
        if (columns_find(dash_columns(dash), view->bar.items[i].column) < 0)
            return NULL;
    return view && view->bar.count ? &view->bar : NULL;
}

void dash_say(struct dashboard_state *dash, bool is_error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(dash->message, sizeof dash->message, format, arguments);
    va_end(arguments);
    dash->message[strcspn(dash->message, "\n")] = '\0';
    dash->message_is_error = is_error;
}

void dash_free(struct dashboard_state *dash)
{
    interval_free(dash_reset(dash));
    table_view_free(&dash->table);
    detail_stats_free(&dash->stats);
    menu_empty(&dash->picker);
    buffer_free(&dash->output.buffer);
    key_map_free(&dash->settings.toggled);
    free(dash->tabs.items);
}
