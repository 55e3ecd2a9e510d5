/* The detail pane: the selected row's statistics, or those before and after a mark. */
#include "core/text.h"
#include "ui/paint.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NUMBER = 7, COUNT = 5, SPREAD = 6, RUNNING = 5, LABEL_MIN = 11, LABEL_MAX = 26 };

struct pane {
    const struct board *board;
    const struct columns *columns;
    const struct task *region; /* if the row has calls */
    struct row now;            /* the selected row in the interval shown */
    enum rate rate;
    int label_width;
    bool brief; /* too narrow for all the statistics */
    bool with_running;
};

static void paint_amount(struct pen *pen, const struct pane *pane, const struct figure *figure,
                         double amount)
{
    const struct value value = {.amount = amount,
                                .state = isnan(amount) ? VALUE_UNDEFINED : figure->worst,
                                .unbounded = figure->unbounded};
    struct shown_value shown =
        widget_value(NULL, &value, &figure->column, pane->columns->schema, pane->rate, NUMBER - 1);

    pen_right(pen, shown.style, NUMBER, shown.text);
}

static void paint_count(struct pen *pen, const struct summary *summary)
{
    pen_format(pen, STYLE_DIM, "%*zu", COUNT, summary->n);
}

static void paint_spread(struct pen *pen, const struct figure *figure,
                         const struct summary *summary)
{
    double pct = figure_spread_pct(summary);
    char text[CELL_MAX] = "-";

    if (!isnan(pct))
        snprintf(text, sizeof text, "%s%.*f%%", present_derived_mark(figure->worst), pct < 9.95,
                 pct);
    pen_right(pen, isnan(pct) ? STYLE_DIM : STYLE_PLAIN, SPREAD, text);
}

static void paint_statistics(struct pen *pen, const struct pane *pane, const struct figure *figure)
{
    const struct summary *all = &figure->all;
    const double amounts[] = {all->min, all->median, all->mean, all->geomean, all->p95, all->max};

    for (int i = 0; i < 6; i++)
        if (!pane->brief || i == 0 || i == 2 || i == 5)
            paint_amount(pen, pane, figure, amounts[i]);
    paint_spread(pen, figure, all);
    paint_count(pen, all);
}

static void paint_change(struct pen *pen, const struct pane *pane, const struct figure *figure)
{
    const struct summary *sides[] = {&figure->before, &figure->after};
    char text[CELL_MAX] = "-";
    bool clear;
    double pct = figure_change_pct(figure, &clear);

    for (int i = 0; i < 2; i++) {
        paint_amount(pen, pane, figure, sides[i]->mean);
        if (!pane->brief) {
            paint_spread(pen, figure, sides[i]);
            paint_count(pen, sides[i]);
        }
    }
    if (!isnan(pct))
        snprintf(text, sizeof text, clear ? "%s%+.*f%% " : "(%s%+.*f%%)",
                 present_derived_mark(figure->worst), fabs(pct) < 999.5, pct);
    pen_right(pen, clear && !isnan(pct) ? STYLE_TITLE : STYLE_DIM, 11, text);
}

static void paint_headings(struct pen pen, const struct pane *pane)
{
    static const char *const headings[2][2] = {
        {"    now    min median   mean  gmean    p95    max   dev    n",
         "    now    min   mean    max   dev    n"},
        {"    now before   dev    n  after   dev    n    change ",
         "    now before  after    change "}};

    pen.x += pane->label_width + 2;
    pen_text(&pen, STYLE_ACCENT, headings[pane->board->figures.mark_ns > 0][pane->brief]);
    pen_text(&pen, STYLE_ACCENT, pane->with_running ? " RUN%" : "");
}

/* How an event was spread over a region's calls, since measuring began. */
static void paint_calls(struct pen *pen, const struct pane *pane, const struct figure *figure)
{
    const struct schema *schema = pane->columns->schema;
    struct figure plain = {.column = figure->column, .unbounded = true};
    struct value totals[EVENTS_MAX];
    struct row whole = {.values = totals};

    for (size_t i = 0; i < schema->count; i++)
        totals[i] = model_task_total(pane->board->model, pane->region, i);
    plain.worst = totals[figure->column.event].state;
    for (int spread = 0; spread < SPREAD_FIGURES; spread++)
        paint_amount(pen, pane, &plain,
                     model_task_spread(pane->region, figure->column.event, spread));
    for (enum rate rate = RATE_CALL; rate <= RATE_UNIT; rate++) {
        struct value value = present_value(&whole, &figure->column, schema, rate);
        struct shown_value shown =
            widget_value(NULL, &value, &figure->column, schema, rate, NUMBER);
        pen_right(pen, shown.style, NUMBER + 2, shown.text);
    }
}

static const char *bracket_of(const struct figures *figures, size_t index)
{
    int group = figures->items[index].group;
    bool above = index > 0 && figures->items[index - 1].group == group;
    bool below = index + 1 < figures->count && figures->items[index + 1].group == group;

    return !group ? " " : above ? below ? "│" : "└" : below ? "┌" : "─";
}

static void paint_label(struct pen *pen, const struct pane *pane, const struct figure *figure)
{
    const struct column *column = &figure->column;
    char label[HEADING_MAX];

    present_heading(column, pane->columns->schema, pane->rate, label);
    if (!column->metric && pane->label_width > LABEL_MIN)
        snprintf(label, sizeof label, "%s%s", column->name,
                 pane->rate == RATE_NONE                                        ? ""
                 : event_is_time(&pane->columns->schema->events[column->event]) ? " %"
                                                                                : "/s");
    pen_left(pen, figure->index == pane->board->state.chosen ? STYLE_TITLE : STYLE_PLAIN,
             pane->label_width, label);
}

static void paint_running(struct pen *pen, const struct figure *figure)
{
    struct value pct = {.state = VALUE_UNDEFINED};
    char text[CELL_MAX] = "";

    if (!figure->column.metric)
        pct = present_event_running(&figure->now, text);
    pen_right(pen, widget_running_style(&pct), RUNNING, text);
}

/* As perf stat has it: what an event's count means, beside that count. */
static void paint_note(struct pen *pen, const struct pane *pane, const struct figure *figure)
{
    const struct figures *figures = &pane->board->figures;
    const struct schema *schema = pane->columns->schema;
    char text[CELL_MAX];

    if (figure->column.metric)
        return;
    pen_text(pen, STYLE_WARN, *schema->plans[figure->column.event].cause ? "  " : "");
    pen_text(pen, STYLE_WARN, schema->plans[figure->column.event].cause);
    for (const struct figure *other = figures->items; other < figures->items + figures->count;
         other++) {
        const struct metric *metric = other->column.metric;
        if (!metric || !*metric->note || other->column.event != figure->column.event ||
            !value_known(&other->now))
            continue;
        present_cell(&other->now, &other->column, schema, pane->rate, text);
        if ((int)(strlen(text) + strlen(metric->note)) + 3 <= pen_room(pen))
            pen_format(pen, STYLE_DIM, "  %s%s%s", text, *metric->note == '%' ? "" : " ",
                       metric->note);
    }
}

static void paint_figure(struct pen pen, const struct pane *pane, size_t index)
{
    const struct figures *figures = &pane->board->figures;
    const struct figure *figure = &figures->items[index];
    struct shown_value now = widget_value(&pane->now, &figure->now, &figure->column,
                                          pane->columns->schema, pane->rate, NUMBER - 1);

    pen_format(&pen, STYLE_ACCENT, "%s ", bracket_of(figures, index));
    paint_label(&pen, pane, figure);
    pen_right(&pen, now.style == STYLE_PLAIN ? STYLE_BOLD : now.style, NUMBER, now.text);
    (figures->mark_ns ? paint_change : paint_statistics)(&pen, pane, figure);
    if (pane->with_running)
        paint_running(&pen, figure);
    paint_note(&pen, pane, figure);
}

/* Where they do not all fit, the charted column is among those that do. Returns the rest. */
static int paint_figures(struct pane *pane, struct canvas *canvas)
{
    const struct figures *figures = &pane->board->figures;
    struct box box = pane->board->panes.figures;
    int count = (int)figures->count, lines = least(count, box.height - 1), first = 0, longest = 0;
    int room = box.width - 2 - 7 * NUMBER - SPREAD - COUNT - pane->with_running * RUNNING;

    if (lines <= 0)
        return 0;
    for (int i = 0; i < count; i++) {
        longest = most(longest, (int)strlen(figures->items[i].column.name) + 2);
        if (figures->items[i].index == pane->board->state.chosen && i >= lines)
            first = least(i - lines / 2, count - lines);
    }
    pane->brief = room < LABEL_MIN;
    pane->label_width = room >= least(longest, LABEL_MAX) ? least(longest, LABEL_MAX) : LABEL_MIN;
    paint_headings(pen_at(canvas, box, 0), pane);
    for (int line = 0; line < lines; line++)
        paint_figure(pen_at(canvas, box, line + 1), pane, first + line);
    return count - lines;
}

static void paint_region(struct pane *pane, struct canvas *canvas)
{
    const struct figures *figures = &pane->board->figures;
    struct box box = pane->board->panes.figures;
    struct pen pen = pen_at(canvas, box, 0);
    int calls = schema_find(pane->columns->schema, "calls", 0), line = 1;

    pane->rate = RATE_NONE;
    pane->label_width = clamp(box.width - 8 * NUMBER, LABEL_MIN, LABEL_MAX);
    pen_left(&pen, STYLE_ACCENT, pane->label_width + 2, "  one call");
    for (int spread = 0; spread < SPREAD_FIGURES; spread++)
        pen_right(&pen, STYLE_ACCENT, NUMBER, spread_names[spread]);
    pen_text(&pen, STYLE_ACCENT, "     mean per unit");
    for (size_t i = 0; i < figures->count; i++) {
        const struct figure *figure = &figures->items[i];
        if (figure->column.metric || figure->column.event == calls)
            continue;
        pen = pen_at(canvas, box, line++);
        pen_format(&pen, STYLE_ACCENT, "%s ", bracket_of(figures, i));
        paint_label(&pen, pane, figure);
        paint_calls(&pen, pane, figure);
    }
}

/* The first value that stands out, and what that means. */
static void paint_verdict(struct pen *pen, const struct pane *pane, const struct row *row)
{
    const struct columns *columns = pane->columns;
    char heading[HEADING_MAX];

    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        const char *concern = present_concern(row, column, columns->schema);
        if (!concern)
            continue;
        const char *help = present_help(column, columns->schema);
        present_heading(column, columns->schema, pane->board->state.rate, heading);
        pen_text(pen, STYLE_DIM, "─ ");
        pen_format(pen, STYLE_ALERT, "%s %s ", concern, heading);
        if (pen_room(pen) > 24)
            pen_left(pen, STYLE_PLAIN, least((int)strlen(help) + 1, pen_room(pen)), help);
        return;
    }
}

static void paint_title(struct pen pen, const struct pane *pane, const struct row *row, int unseen)
{
    const struct board *board = pane->board;
    struct buffer name = {0};
    char text[2 * CELL_MAX];

    snprintf(text, sizeof text, " %d more: c ─", unseen);
    if (unseen > 0)
        pen_at_end(&pen, STYLE_DIM, text);
    present_name(&name, row);
    pen_text(&pen, STYLE_DIM, "─ ");
    pen_format(&pen, STYLE_TITLE, "%s ", buffer_string(&name));
    buffer_free(&name);
    if (row_number(row))
        pen_format(&pen, STYLE_PLAIN, "%d ", row_number(row));
    if (row->members > 1 && !isnan(row->busiest_pct))
        pen_format(&pen, STYLE_PLAIN, "· busiest does %.0f%% ", row->busiest_pct);
    for (unsigned flag = 1; flag <= row->flags; flag <<= 1)
        if (row->flags & flag)
            pen_format(&pen, STYLE_WARN, "· %s ", row_flag_name(flag));
    widget_clock(board->figures.mark_ns, false, text);
    if (board->figures.mark_ns)
        pen_format(&pen, STYLE_PLAIN, "· mark at %s ", text);
    paint_verdict(&pen, pane, row);
    pen_repeat(&pen, STYLE_DIM, "─", pen_room(&pen));
}

void detail_paint(struct board *board, struct canvas *canvas)
{
    struct value values[EVENTS_MAX];

    if (board->sheet.count == 0 || board->panes.detail_title.height == 0)
        return;
    const struct row *row = board->sheet.items[board->state.cursor].row;
    const struct track track = board_track(board, row);
    struct pane pane = {.board = board,
                        .columns = board_columns(board),
                        .rate = track.rate,
                        .with_running = columns_use_pmu(board_columns(board))};
    figures_update(&board->figures, &track, board->state.since, board->state.shown);
    track_row(&track, board->state.shown, &pane.now, values);
    /* The row's own task may be a frozen copy. */
    pane.region = row->kind >= ROW_REGION && row->task && !board->figures.mark_ns
                      ? model_find(board->model, row->task->info.id)
                      : NULL;
    int unseen = pane.region ? 0 : paint_figures(&pane, canvas);
    if (pane.region)
        paint_region(&pane, canvas);
    paint_title(pen_at(canvas, board->panes.detail_title, 0), &pane, row, unseen);
    charts_paint(board, canvas, row);
}
