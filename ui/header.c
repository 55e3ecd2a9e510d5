/* The lines above the table: the target, its totals, a replay's timeline, and the tabs. */
#include "core/text.h"
#include "ui/paint.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { TIMELINE_START = 16, TIMELINE_END = 10 };

static void paint_name(struct pen *pen, const struct board *board)
{
    const struct task *first = board->model->tasks.count ? board->model->tasks.items[0] : NULL;
    bool named = first && first->process && !*board->title;
    const char *name = named ? first->process->name : board->title;

    pen_left(pen, STYLE_BOLD, least(canvas_measure(pen->canvas, name), most(pen_room(pen) / 2, 15)),
             name);
    if (named)
        pen_format(pen, STYLE_PLAIN, " %d", first->info.pid);
}

static void paint_threads(struct pen *pen, const struct interval *interval)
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

static void paint_title(const struct board *board, struct canvas *canvas)
{
    const struct interval *interval = board_interval(board);
    struct pen pen = pen_at(canvas, board->panes.title, 0);
    uint64_t every_ns = board->interval_ns;
    char clock[CELL_MAX], text[192] = "";

    pen_text(&pen, STYLE_BAR_ACTIVE, " pptop ");
    pen_text(&pen, STYLE_PLAIN, " ");
    widget_clock(interval ? interval->end_ns : 0, every_ns < NS_PER_S, clock);
    snprintf(text, sizeof text, " %s ", clock);
    pen_at_end(&pen, STYLE_BOLD, text);
    if (*board->ended || board->state.paused) {
        snprintf(text, sizeof text, " %s ", board->state.paused ? "PAUSED" : board->ended);
        pen_at_end(&pen, STYLE_BADGE, text);
    } else if (pen_room(&pen) > 50) {
        snprintf(text, sizeof text, " %.30s · %g %s ·", board->source,
                 (double)every_ns / (every_ns < NS_PER_S ? 1e6 : 1e9),
                 every_ns < NS_PER_S ? "ms" : "s");
        pen_at_end(&pen, STYLE_DIM, text);
    }
    paint_name(&pen, board);
    if (interval)
        paint_threads(&pen, interval);
}

static void paint_shortfall(struct pen *pen, const struct board *board)
{
    const struct table *table = &board->sheet.threads;
    const struct row *total = board->sheet.items[0].row;
    double cpu_ns = total->values[EVENT_TASK_CLOCK].amount;
    char text[2 * CELL_MAX], cell[CELL_MAX];

    snprintf(text, sizeof text, " %zu without counters ", table->interval->uncounted);
    if (table->interval->uncounted > 0)
        pen_at_end(pen, STYLE_ALERT, text);
    for (const struct row *row = total; row-- > table->items && row->kind >= ROW_UNATTRIBUTED;) {
        double pct = 100 * row->values[EVENT_TASK_CLOCK].amount / cpu_ns;
        snprintf(text, sizeof text, " %.0f%% unattributed ", pct);
        /* A large share of next to nothing is no cause for alarm. */
        bool matters = row->values[EVENT_TASK_CLOCK].amount > 0.005e9 * row->seconds;
        if (row->kind == ROW_UNATTRIBUTED && pct >= 1 && matters)
            pen_at_end(pen, pct >= 10 ? STYLE_ALERT : STYLE_WARN, text);
    }
    struct value running = present_running(total, board_columns(board), cell);
    snprintf(text, sizeof text, " counted %s%% ", cell);
    if (value_known(&running) && running.amount < 99)
        pen_at_end(pen, running.amount < 25 ? STYLE_ALERT : STYLE_WARN, text);
}

/* The collector's total at the interval shown, which in a pause is not the model's latest. */
static double collector_total(const struct board *board, size_t event)
{
    const struct history *history = &board->history;
    const struct value *total = &board->model->gc.totals[event];
    uint64_t later = board->model->intervals - 1 - board_interval(board)->index;
    double amount = total->amount;

    if (!value_known(total) || later != history->count - 1 - board->state.shown)
        return NAN;
    for (size_t i = board->state.shown + 1; i < history->count; i++)
        amount -= event < history->items[i]->event_count ? history->items[i]->gc[event].amount : 0;
    return amount;
}

/* The collector's share of the CPU time shown, and its collections so far. */
static void paint_collector(struct pen *pen, const struct board *board)
{
    const struct value *part = &board_interval(board)->gc[EVENT_TASK_CLOCK];
    double cpu_ns = board->sheet.items[0].row->values[EVENT_TASK_CLOCK].amount;
    double gc_ns = rate_is_total(board->state.rate) ? collector_total(board, EVENT_TASK_CLOCK)
                   : value_known(part)              ? part->amount
                                                    : NAN;
    int calls = schema_find(board->model->schema, "calls", 0);
    double collections = calls >= 0 ? collector_total(board, calls) : NAN;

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

static void paint_choices(const struct state *state, struct pen *pen)
{
    static const char *const rates[RATES] = {" per second ", " per CPU second ", " totals ",
                                             " per call ", " per unit "};

    pen_at_end(pen, state->rate == RATE_WALL ? STYLE_DIM : STYLE_WARN, rates[state->rate]);
    if (state->active_only)
        pen_at_end(pen, STYLE_WARN, " no idle ·");
    if (state->with_exited != rate_is_total(state->rate))
        pen_at_end(pen, STYLE_WARN, state->with_exited ? " with exited ·" : " no exited ·");
}

/* False if there is no room for it. */
static bool paint_gauge(struct pen *pen, const struct board *board, int index, int trail)
{
    const struct columns *columns = board_columns(board);
    const struct column *column = &columns->items[index];
    const struct row *total = board->sheet.items[0].row;
    const struct track track = board_track(board, total);
    enum rate rate = rate_is_total(board->state.rate) ? RATE_NONE : board->state.rate;
    struct value value = present_value(total, column, columns->schema, rate);
    struct shown_value shown = widget_value(total, &value, column, columns->schema, rate, 6);
    double amounts[HISTORY_WIDTH_MAX];
    char heading[HEADING_MAX];

    present_heading(column, columns->schema, rate, heading);
    if ((int)strlen(heading) + trail + 9 > pen_room(pen))
        return false;
    pen_format(pen, STYLE_ACCENT, " %s%s", heading, strlen(shown.text) > 5 ? " " : "");
    pen_format(pen, shown.style == STYLE_PLAIN ? STYLE_BOLD : shown.style, "%6s ", shown.text);
    track_amounts(&track, column, board->state.shown, amounts, trail);
    widget_sparkline(pen, amounts, trail, widget_peak(amounts, trail, 0), false);
    pen_text(pen, STYLE_PLAIN, "  ");
    return true;
}

static bool is_of_regions(const struct columns *columns, size_t index)
{
    int event = columns->items[index].event;

    return event >= 0 && event_is_of(&columns->schema->events[event], GENERIC_REGION);
}

/* Metrics come before events. */
static void paint_gauges(const struct board *board, struct canvas *canvas)
{
    const struct columns *columns = board_columns(board);
    struct pen pen = pen_at(canvas, board->panes.gauges, 0);
    char text[CELL_MAX];

    paint_choices(&board->state, &pen);
    snprintf(text, sizeof text, " self %.1f%% ·", board->self_pct);
    if (!isnan(board->self_pct))
        pen_at_end(&pen, board->self_pct >= 10 ? STYLE_WARN : STYLE_DIM, text);
    if (board->sheet.count == 0)
        return;
    paint_shortfall(&pen, board);
    if (board_interval(board)->gc)
        paint_collector(&pen, board);
    for (int metrics = 1; metrics >= 0; metrics--)
        for (size_t i = 0; i < columns->count; i++)
            if ((columns->items[i].metric != NULL) == metrics && !is_of_regions(columns, i) &&
                !paint_gauge(&pen, board, (int)i, clamp(canvas->width / 12, 6, 24)))
                return;
}

static int timeline_width(const struct board *board)
{
    return most(board->panes.timeline.width - TIMELINE_START - TIMELINE_END, 2);
}

int header_timeline_share(const struct board *board, int x)
{
    return clamp(1000 * (x - TIMELINE_START) / (timeline_width(board) - 1), 0, 1000);
}

static void paint_timeline(const struct board *board, struct canvas *canvas)
{
    const struct playback *playback = board->playback;
    const struct interval *interval = board_interval(board);
    struct pen pen = pen_at(canvas, board->panes.timeline, 0);
    int width = timeline_width(board);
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

static int tabs_width(const struct board *board, int letters)
{
    int width = 0;

    for (size_t i = 0; i < board->tabs.count; i++) {
        int length = (int)strlen(board->tabs.items[i].name);
        width += 3 + ((int)i == board->state.tab
                          ? length + 1
                          : least(length, letters) + (letters == CATALOG_NAME_MAX));
    }
    return width;
}

/* Where room is short, the other tabs' names are cut, and then left out. */
static void paint_tabs(struct board *board, struct pen *pen)
{
    int letters = CATALOG_NAME_MAX;

    while (letters > 0 && tabs_width(board, letters) > pen_room(pen))
        letters = letters > 3 ? letters - 1 : 0;
    int first = tabs_width(board, 0) > pen_room(pen) ? board->state.tab : 0;
    for (int i = 0; i < (int)board->tabs.count; i++) {
        struct tab *tab = &board->tabs.items[i];
        bool current = i == board->state.tab;
        tab->x = pen->x;
        if (i >= first) {
            pen_format(pen, current ? STYLE_BAR_ACTIVE : STYLE_TITLE, " %d ", i + 1);
            if (current || letters)
                pen_format(pen, current ? STYLE_BAR_ACTIVE : STYLE_PLAIN, "%.*s%s",
                           current ? CATALOG_NAME_MAX : letters, tab->name,
                           current || letters == CATALOG_NAME_MAX ? " " : "");
        }
        tab->width = pen->x - tab->x;
    }
}

void header_paint(struct board *board, struct canvas *canvas)
{
    struct pen pen = pen_at(canvas, board->panes.tabs, 0);
    char text[CELL_MAX];

    paint_title(board, canvas);
    paint_gauges(board, canvas);
    if (board->playback)
        paint_timeline(board, canvas);
    snprintf(text, sizeof text, "%s+%d▸ ", board->state.scroll ? "◂" : "", board->fields.hidden);
    if (board->fields.hidden > 0)
        pen_at_end(&pen, STYLE_TITLE, text);
    paint_tabs(board, &pen);
}
