/* The lines above the table: the target, its totals, a replay's timeline, and the tabs. */
#include "core/text.h"
#include "ui/pane.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { TIMELINE_START = 16, TIMELINE_END = 10 };

/* A line that is left out has no height. */
struct header {
    struct box title, totals, timeline, tabs;
};

/* clang-format off */
static const struct binding keys[] = {
    {{0}, {'1'}, WHEN_ALWAYS, "1-9", .help = "open a view"},
    {{INPUT_BACK_TAB}, {'\t'}, WHEN_ALWAYS, "Tab", .help = "the next view"},
    {.keys = NULL},
};
/* clang-format on */

static int measure(struct pane *pane, struct box room)
{
    struct header *header = pane->data;
    int height = room.height;

    header->title = box_take_top(&room, height >= 5);
    header->totals = box_take_top(&room, height >= 12);
    header->timeline = box_take_top(&room, pane->dash->playback && height >= 7);
    header->tabs = box_take_top(&room, height >= 9);
    return height - room.height;
}

static void draw_name(struct pen *pen, const struct dashboard_state *dash)
{
    const struct task *first = dash->model->tasks.count ? dash->model->tasks.items[0] : NULL;
    bool named = first && first->process && !*dash->title;
    const char *name = named ? first->process->name : dash->title;

    pen_left(pen, STYLE_BOLD, least(canvas_measure(pen->canvas, name), most(pen_room(pen) / 2, 15)),
             name);
    if (named)
        pen_format(pen, STYLE_PLAIN, " %d", first->info.pid);
}

static void draw_threads(struct pen *pen, const struct interval *interval)
{
    char parts[3][CELL_MAX + 16] = {""};

    snprintf(parts[0], sizeof parts[0], " · %zu thread%s", interval->live,
             interval->live == 1 ? "" : "s");
    if (interval->live > 0)
        snprintf(parts[1], sizeof parts[1], ", %zu active", interval->active);
    if (interval->exited)
        snprintf(parts[2], sizeof parts[2], ", %zu exited", interval->exited);
    for (int i = 0; i < 3 && canvas_measure(pen->canvas, parts[i]) < pen_room(pen); i++)
        pen_text(pen, STYLE_PLAIN, parts[i]);
}

static void draw_title(const struct dashboard_state *dash, struct pen pen)
{
    const struct interval *interval = dash_interval(dash);
    uint64_t every_ns = dash->interval_ns;
    char clock[CELL_MAX], text[192] = "";

    pen_text(&pen, STYLE_BAR_ACTIVE, " pptop ");
    pen_text(&pen, STYLE_PLAIN, " ");
    widget_clock(interval ? interval->end_ns : 0, every_ns < NS_PER_S, clock);
    snprintf(text, sizeof text, " %s ", clock);
    pen_at_end(&pen, STYLE_BOLD, text);
    snprintf(text, sizeof text, " %s ·", dash->time_of_day);
    if (*dash->time_of_day && pen_room(&pen) > 60)
        pen_at_end(&pen, STYLE_PLAIN, text);
    if (*dash->ended || dash->settings.paused) {
        snprintf(text, sizeof text, " %s ", dash->settings.paused ? "PAUSED" : dash->ended);
        pen_at_end(&pen, STYLE_BADGE, text);
    } else if (pen_room(&pen) > 50) {
        snprintf(text, sizeof text, " %.30s · %g %s ·", dash->source,
                 (double)every_ns / (every_ns < NS_PER_S ? 1e6 : 1e9),
                 every_ns < NS_PER_S ? "ms" : "s");
        pen_at_end(&pen, STYLE_DIM, text);
    }
    draw_name(&pen, dash);
    if (interval)
        draw_threads(&pen, interval);
}

static void draw_warnings(struct pen *pen, const struct dashboard_state *dash)
{
    const struct table *table = &dash->table.threads;
    const struct row *total = dash->table.items[0].row;
    double cpu_ns = total->values[EVENT_TASK_CLOCK].amount;
    char text[2 * CELL_MAX], cell[CELL_MAX];

    snprintf(text, sizeof text, " %zu without counters ", table->interval->uncounted);
    if (table->interval->uncounted > 0)
        pen_at_end(pen, STYLE_ALERT, text);
    for (const struct row *row = total;
         row-- > table->items && !row_kinds[row->kind].groups_threads;) {
        double pct = 100 * row->values[EVENT_TASK_CLOCK].amount / cpu_ns;
        snprintf(text, sizeof text, " %.0f%% unattributed ", pct);
        /* A large share of very little CPU time is not worth a warning. */
        bool matters = row->values[EVENT_TASK_CLOCK].amount > 0.005e9 * row->seconds;
        if (row->kind == ROW_UNATTRIBUTED && !task_is_not_permitted(&row->task->info) && pct >= 1 &&
            matters)
            pen_at_end(pen, pct >= 10 ? STYLE_ALERT : STYLE_WARN, text);
    }
    struct value running = present_running(total, dash_columns(dash), cell);
    snprintf(text, sizeof text, " counted %s%% ", cell);
    if (value_known(&running) && running.amount < 99)
        pen_at_end(pen, running.amount < 25 ? STYLE_ALERT : STYLE_WARN, text);
}

/* The collector's total at the interval shown, which in a pause is not the model's latest. */
static double collector_total(const struct dashboard_state *dash, size_t event)
{
    const struct history *history = &dash->history;
    const struct value unknown = {.state = VALUE_NOT_COUNTED};
    const struct value *total =
        event < dash->model->event_count ? &dash->model->gc.totals[event] : &unknown;
    uint64_t later = dash->model->intervals - 1 - dash_interval(dash)->index;
    double amount = total->amount;

    if (!value_known(total) || later != history->count - 1 - dash->settings.shown)
        return NAN;
    for (size_t i = dash->settings.shown + 1; i < history->count; i++)
        amount -= event < history->items[i]->event_count ? history->items[i]->gc[event].amount : 0;
    return amount;
}

/* The collector's share of the CPU time shown, and its collections so far. */
static void draw_collector(struct pen *pen, const struct dashboard_state *dash)
{
    const struct value *part = &dash_interval(dash)->gc[EVENT_TASK_CLOCK];
    double cpu_ns = dash->table.items[0].row->values[EVENT_TASK_CLOCK].amount;
    double gc_ns = rate_is_total(dash->settings.rate) ? collector_total(dash, EVENT_TASK_CLOCK)
                   : value_known(part)                ? part->amount
                                                      : NAN;
    int calls = schema_find(dash->model->schema, "calls", 0);
    double collections = calls >= 0 ? collector_total(dash, calls) : NAN;

    pen_text(pen, STYLE_ACCENT, " GC");
    if (cpu_ns > 0 && !isnan(gc_ns))
        pen_format(pen, STYLE_BOLD, " %4.1f%%", 100 * gc_ns / cpu_ns);
    else
        pen_text(pen, STYLE_DIM, "     -");
    if (!isnan(collections))
        pen_format(pen, STYLE_PLAIN, " %.0f collections  ", collections);
    else
        pen_text(pen, STYLE_DIM, " ? collections  ");
}

static void draw_settings(const struct settings *settings, struct pen *pen)
{
    static const char *const rates[RATES] = {" per second ", " per CPU second ", " totals ",
                                             " per call ", " per unit "};

    pen_at_end(pen, settings->rate == RATE_WALL ? STYLE_DIM : STYLE_WARN, rates[settings->rate]);
    if (settings->active_only)
        pen_at_end(pen, STYLE_WARN, " no idle ·");
    if (settings->with_exited != rate_is_total(settings->rate))
        pen_at_end(pen, STYLE_WARN, settings->with_exited ? " with exited ·" : " no exited ·");
}

/* False if there is no room for it. */
static bool draw_total(struct pen *pen, const struct dashboard_state *dash, int index,
                       int history_width)
{
    const struct columns *columns = dash_columns(dash);
    const struct column *column = &columns->items[index];
    const struct row *total = dash->table.items[0].row;
    const struct track track = dash_track(dash, total);
    enum rate rate = rate_is_total(dash->settings.rate) ? RATE_NONE : dash->settings.rate;
    struct value value = present_value(total, column, columns->schema, rate);
    struct shown_value shown = widget_value(total, &value, column, columns->schema, rate, 6);
    double amounts[HISTORY_WIDTH_MAX];
    char heading[HEADING_MAX];

    present_heading(column, columns->schema, rate, heading);
    if ((int)strlen(heading) + history_width + 9 > pen_room(pen))
        return false;
    pen_format(pen, STYLE_ACCENT, " %s%s", heading, strlen(shown.text) > 5 ? " " : "");
    pen_format(pen, shown.style == STYLE_PLAIN ? STYLE_BOLD : shown.style, "%6s ", shown.text);
    track_amounts(&track, column, dash->settings.shown, amounts, history_width);
    widget_sparkline(pen, amounts, history_width, widget_peak(amounts, history_width, 0), false);
    pen_text(pen, STYLE_PLAIN, "  ");
    return true;
}

static bool is_of_regions(const struct columns *columns, size_t index)
{
    int event = columns->items[index].event;

    return event >= 0 && event_is_of(&columns->schema->events[event], GENERIC_REGION);
}

/* Metrics come before events. */
static void draw_totals(const struct dashboard_state *dash, struct pen pen)
{
    const struct columns *columns = dash_columns(dash);
    char text[CELL_MAX];

    draw_settings(&dash->settings, &pen);
    snprintf(text, sizeof text, " self %.1f%% ·", dash->self_pct);
    if (!isnan(dash->self_pct))
        pen_at_end(&pen, dash->self_pct >= 10 ? STYLE_WARN : STYLE_DIM, text);
    if (dash->table.count == 0)
        return;
    draw_warnings(&pen, dash);
    if (dash_interval(dash)->gc)
        draw_collector(&pen, dash);
    for (int metrics = 1; metrics >= 0; metrics--)
        for (size_t i = 0; i < columns->count; i++)
            if ((columns->items[i].metric != NULL) == metrics && !is_of_regions(columns, i) &&
                !draw_total(&pen, dash, (int)i, clamp(dash->canvas->width / 12, 6, 24)))
                return;
}

static int timeline_width(const struct dashboard_state *dash)
{
    return most(dash->canvas->width - TIMELINE_START - TIMELINE_END, 2);
}

static void draw_timeline(const struct dashboard_state *dash, struct pen pen)
{
    const struct playback *playback = dash->playback;
    const struct interval *interval = dash_interval(dash);
    int width = timeline_width(dash);
    double share = interval ? (double)interval->end_ns / fmax((double)playback->length_ns, 1) : 0;
    int played = (int)(fmin(share, 1) * (width - 1));
    char text[CELL_MAX];

    pen_text(&pen, playback->playing ? STYLE_GOOD : STYLE_BADGE,
             playback->playing ? " PLAYING" : " PAUSED ");
    snprintf(text, sizeof text, " ×%g", playback->speed);
    pen_left(&pen, STYLE_BOLD, TIMELINE_START - pen.x, text);
    pen_repeat(&pen, STYLE_ACCENT, "━", played);
    pen_text(&pen, STYLE_TITLE, "●");
    pen_repeat(&pen, STYLE_DIM, "─", width - 1 - played);
    widget_clock(playback->length_ns, false, text);
    pen_right(&pen, STYLE_PLAIN, TIMELINE_END - 1, text);
}

/* Without the empty tabs, which get only the room that is left. */
static int tabs_width(const struct dashboard_state *dash, int letters)
{
    int width = 0;

    for (size_t i = 0; i < dash->tabs.count; i++) {
        int length = (int)strlen(dash->tabs.items[i].name);
        if (dash->tabs.items[i].is_empty && (int)i != dash->settings.tab)
            continue;
        width += 3 + ((int)i == dash->settings.tab
                          ? length + 1
                          : least(length, letters) + (letters == CATALOG_NAME_MAX));
    }
    return width;
}

/* Where room is short, the other tabs' names are cut, and then left out. */
static void draw_tabs(struct dashboard_state *dash, struct pen *pen)
{
    int letters = CATALOG_NAME_MAX;

    while (letters > 0 && tabs_width(dash, letters) > pen_room(pen))
        letters = letters > 3 ? letters - 1 : 0;
    int first = tabs_width(dash, 0) > pen_room(pen) ? dash->settings.tab : 0;
    int spare = pen_room(pen) - tabs_width(dash, letters);
    for (int i = 0; i < (int)dash->tabs.count; i++) {
        struct tab *tab = &dash->tabs.items[i];
        bool current = i == dash->settings.tab;
        tab->x = pen->x;
        if (tab->is_empty && !current) {
            spare -= (int)strlen(tab->name) + 4;
            if (spare >= 0)
                pen_format(pen, STYLE_DIM, " %d %s ", i + 1, tab->name);
        } else if (i >= first) {
            pen_format(pen, current ? STYLE_BAR_ACTIVE : STYLE_TITLE, " %d ", i + 1);
            if (current || letters)
                pen_format(pen, current ? STYLE_BAR_ACTIVE : STYLE_PLAIN, "%.*s%s",
                           current ? CATALOG_NAME_MAX : letters, tab->name,
                           current || letters == CATALOG_NAME_MAX ? " " : "");
        }
        tab->width = pen->x - tab->x;
    }
}

static void draw(struct pane *pane)
{
    struct dashboard_state *dash = pane->dash;
    const struct header *header = pane->data;
    struct pen pen = pen_at(dash->canvas, header->tabs, 0);
    char text[CELL_MAX];

    draw_title(dash, pen_at(dash->canvas, header->title, 0));
    draw_totals(dash, pen_at(dash->canvas, header->totals, 0));
    if (dash->playback)
        draw_timeline(dash, pen_at(dash->canvas, header->timeline, 0));
    snprintf(text, sizeof text, "%s+%d▸ ", dash->settings.scroll ? "◂" : "", dash->fields.hidden);
    if (dash->fields.hidden > 0)
        pen_at_end(&pen, STYLE_TITLE, text);
    draw_tabs(dash, &pen);
}

/* Skips the empty ones; Regions never is. */
static int next_tab(const struct dashboard_state *dash, int direction)
{
    int tab = dash->settings.tab;

    do
        tab = cycle(tab, direction, (int)dash->tabs.count);
    while (dash->tabs.items[tab].is_empty);
    return tab;
}

static struct command key(struct pane *pane, struct input input)
{
    const struct dashboard_state *dash = pane->dash;
    const struct header *header = pane->data;
    int count = (int)dash->tabs.count, tab = dash->settings.tab;

    if (input.binding == '1')
        tab = input.key - '1';
    else if (input.binding == '\t')
        tab = next_tab(dash, input.direction);
    else if (is_within(input.y, header->timeline.y, header->timeline.height))
        return (struct command){
            ACTION_SEEK_TO,
            clamp(1000 * (input.x - TIMELINE_START) / (timeline_width(dash) - 1), 0, 1000)};
    else if (is_within(input.y, header->tabs.y, header->tabs.height))
        for (int i = 0; i < count; i++)
            tab = is_within(input.x, dash->tabs.items[i].x, dash->tabs.items[i].width) ? i : tab;
    return tab < count && tab != dash->settings.tab ? (struct command){ACTION_TAB, tab}
                                                    : COMMAND_NONE;
}

const struct pane_ops header_pane = {.place = PANE_TOP,
                                     .keys = keys,
                                     .data_size = sizeof(struct header),
                                     .measure = measure,
                                     .draw = draw,
                                     .key = key};
