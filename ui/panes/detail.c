/* The detail pane: the selected row's statistics, or those before and after a mark. */
#include "core/text.h"
#include "ui/charts.h"
#include "ui/pane.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NUMBER = 7, COUNT = 5, SPREAD = 6, RUNNING = 5, LABEL_MIN = 11, LABEL_MAX = 26 };

enum { TABLE_LINES_MIN = 7, CHART_LINES = 8, STATS_WIDTH = 80, SIDE_BY_SIDE_WIDTH = 150 };

struct layout {
    enum { SHOW_STATS, SHOW_CHARTS, SHOW_NOTHING, SHOW_MODES } mode;
    struct box stats, charts;
};

struct detail {
    const struct dashboard_state *dash;
    const struct columns *columns;
    const struct task *region; /* if the row has calls */
    struct row now;            /* the selected row in the interval shown */
    enum rate rate;
    int label_width;
    bool brief; /* too narrow for all the statistics */
    bool with_running;
};

/* clang-format off */
static const struct binding keys[] = {
    {{0}, {'d'}, WHEN_ALWAYS, "d", "detail pane: figures, charts or none", "detail", .rank = 5},
    {{'C'}, {'c'}, WHEN_ALWAYS, "c C", "chart another column", "chart", .rank = 8},
    {{0}, {'m'}, WHEN_LIVE, "m", "mark: compare before with after", "mark", .rank = 7, ACTION_MARK},
    {{0}, {'z'}, WHEN_ALWAYS, "z", .help = "restart the statistics"},
    {.keys = NULL},
};
/* clang-format on */

static int measure(struct pane *pane, struct box room)
{
    struct dashboard_state *dash = pane->dash;
    struct layout *layout = pane->data;
    /* A list of all processes needs the lines more. */
    int height = room.height, twentieths = dash->settings.is_flat ? 7 : 11;
    int lines = least(height - TABLE_LINES_MIN, height * twentieths / 20) - 1;
    int charts = clamp(height / 3, CHART_LINES, 2 * CHART_LINES);

    /* Statistics may lag only while more intervals are coming. */
    if (*dash->ended || (dash->playback && !dash->playback->playing))
        dash->stats.valid = false;
    detail_stats_list(&dash->stats, dash_columns(dash));
    int stats = (int)dash->stats.count + 1;
    layout->stats = layout->charts = (struct box){0};
    if (layout->mode == SHOW_NOTHING || lines < 3)
        return 0;
    if (layout->mode == SHOW_CHARTS) {
        layout->charts = box_take_bottom(&room, lines);
    } else if (room.width >= SIDE_BY_SIDE_WIDTH) {
        layout->stats = layout->charts = box_take_bottom(&room, least(most(stats, charts), lines));
        layout->stats.width = clamp(room.width / 2, STATS_WIDTH + 10, STATS_WIDTH + 42);
        layout->charts.x = layout->stats.width + 1;
        layout->charts.width -= layout->charts.x;
    } else {
        if (lines - stats >= CHART_LINES - 2)
            layout->charts = box_take_bottom(&room, least(lines - stats, charts));
        layout->stats = box_take_bottom(&room, least(stats, lines));
    }
    return height - room.height + 1;
}

static void draw_amount(struct pen *pen, const struct detail *detail,
                        const struct column_stats *entry, double amount)
{
    const struct value value = series_value(&entry->samples, amount);
    struct shown_value shown = widget_value(NULL, &value, &entry->column, detail->columns->schema,
                                            detail->rate, NUMBER - 1);

    pen_right(pen, shown.style, NUMBER, shown.text);
}

static void draw_count(struct pen *pen, const struct summary *summary)
{
    pen_format(pen, STYLE_DIM, "%*zu", COUNT, summary->n);
}

static void draw_spread(struct pen *pen, const struct column_stats *entry,
                        const struct summary *summary)
{
    double pct = statistics_part_pct(summary->stddev, summary->mean);
    char text[CELL_MAX] = "-";

    if (!isnan(pct))
        snprintf(text, sizeof text, "%s%.*f%%", present_derived_mark(entry->samples.state),
                 pct < 9.95, pct);
    pen_right(pen, isnan(pct) ? STYLE_DIM : STYLE_PLAIN, SPREAD, text);
}

static void draw_statistics(struct pen *pen, const struct detail *detail,
                            const struct column_stats *entry)
{
    const struct summary *all = &entry->all;
    const double amounts[] = {all->min, all->median, all->mean, all->geomean, all->p95, all->max};

    for (int i = 0; i < 6; i++)
        if (!detail->brief || i == 0 || i == 2 || i == 5)
            draw_amount(pen, detail, entry, amounts[i]);
    draw_spread(pen, entry, all);
    draw_count(pen, all);
}

static void draw_change(struct pen *pen, const struct detail *detail,
                        const struct column_stats *entry)
{
    const struct summary *sides[] = {&entry->before, &entry->after};
    char text[CELL_MAX] = "-";
    bool clear;
    double pct = column_stats_change_pct(entry, &clear);

    for (int i = 0; i < 2; i++) {
        draw_amount(pen, detail, entry, sides[i]->mean);
        if (!detail->brief) {
            draw_spread(pen, entry, sides[i]);
            draw_count(pen, sides[i]);
        }
    }
    if (!isnan(pct))
        snprintf(text, sizeof text, clear ? "%s%+.*f%% " : "(%s%+.*f%%)",
                 present_derived_mark(entry->samples.state), fabs(pct) < 999.5, pct);
    pen_right(pen, clear && !isnan(pct) ? STYLE_TITLE : STYLE_DIM, 11, text);
}

static void draw_headings(struct pen pen, const struct detail *detail)
{
    static const char *const headings[2][2] = {
        {"    now    min median   mean  gmean    p95    max   dev    n",
         "    now    min   mean    max   dev    n"},
        {"    now before   dev    n  after   dev    n    change ",
         "    now before  after    change "}};

    pen.x += detail->label_width + 2;
    pen_text(&pen, STYLE_ACCENT, headings[detail->dash->stats.mark_ns > 0][detail->brief]);
    pen_text(&pen, STYLE_ACCENT, detail->with_running ? " RUN%" : "");
}

/* How an event was spread over a region's calls, since measuring began. */
static void draw_calls(struct pen *pen, const struct detail *detail,
                       const struct column_stats *entry)
{
    const struct schema *schema = detail->columns->schema;
    struct column_stats plain = {.column = entry->column, .samples.unbounded = true};
    struct value totals[schema->count];
    struct row whole = {.values = totals};

    for (size_t i = 0; i < schema->count; i++)
        totals[i] = model_task_total(detail->dash->model, detail->region, i);
    plain.samples.state = totals[entry->column.event].state;
    for (int spread = 0; spread < SPREAD_STATISTICS; spread++)
        draw_amount(pen, detail, &plain,
                    model_task_spread(detail->region, entry->column.event, spread));
    for (enum rate rate = RATE_CALL; rate <= RATE_UNIT; rate++) {
        struct value value = present_value(&whole, &entry->column, schema, rate);
        struct shown_value shown = widget_value(NULL, &value, &entry->column, schema, rate, NUMBER);
        pen_right(pen, shown.style, NUMBER + 2, shown.text);
    }
}

static const char *bracket_of(const struct detail_stats *stats, size_t index)
{
    int group = stats->items[index].group;
    bool above = index > 0 && stats->items[index - 1].group == group;
    bool below = index + 1 < stats->count && stats->items[index + 1].group == group;

    return !group ? " " : above ? below ? "│" : "└" : below ? "┌" : "─";
}

static void draw_label(struct pen *pen, const struct detail *detail,
                       const struct column_stats *entry)
{
    const struct column *column = &entry->column;
    char label[HEADING_MAX];

    present_heading(column, detail->columns->schema, detail->rate, label);
    if (!column->metric && detail->label_width > LABEL_MIN)
        snprintf(label, sizeof label, "%s%s", column->name,
                 detail->rate == RATE_NONE                                        ? ""
                 : event_is_time(&detail->columns->schema->events[column->event]) ? " %"
                                                                                  : "/s");
    pen_left(pen, entry->index == detail->dash->settings.chosen ? STYLE_TITLE : STYLE_PLAIN,
             detail->label_width, label);
}

static void draw_running(struct pen *pen, const struct column_stats *entry)
{
    struct value pct = {.state = VALUE_UNDEFINED};
    char text[CELL_MAX] = "";

    if (!entry->column.metric)
        pct = present_event_running(&entry->now, text);
    pen_right(pen, widget_running_style(&pct), RUNNING, text);
}

/* The metrics made from an event, beside its count, as in perf stat. */
static void draw_note(struct pen *pen, const struct detail *detail,
                      const struct column_stats *entry)
{
    const struct detail_stats *stats = &detail->dash->stats;
    const struct schema *schema = detail->columns->schema;
    char text[CELL_MAX];

    if (entry->column.metric)
        return;
    pen_text(pen, STYLE_WARN, *schema->plans[entry->column.event].cause ? "  " : "");
    pen_text(pen, STYLE_WARN, schema->plans[entry->column.event].cause);
    for (const struct column_stats *other = stats->items; other < stats->items + stats->count;
         other++) {
        const struct metric *metric = other->column.metric;
        if (!metric || !*metric->note || other->column.event != entry->column.event ||
            !value_known(&other->now))
            continue;
        present_cell(&other->now, &other->column, schema, detail->rate, text);
        if ((int)(strlen(text) + strlen(metric->note)) + 3 <= pen_room(pen))
            pen_format(pen, STYLE_DIM, "  %s%s%s", text, *metric->note == '%' ? "" : " ",
                       metric->note);
    }
}

static void draw_line(struct pen pen, const struct detail *detail, size_t index)
{
    const struct detail_stats *stats = &detail->dash->stats;
    const struct column_stats *entry = &stats->items[index];
    struct shown_value now = widget_value(&detail->now, &entry->now, &entry->column,
                                          detail->columns->schema, detail->rate, NUMBER - 1);

    pen_format(&pen, STYLE_ACCENT, "%s ", bracket_of(stats, index));
    draw_label(&pen, detail, entry);
    pen_right(&pen, now.style == STYLE_PLAIN ? STYLE_BOLD : now.style, NUMBER, now.text);
    (stats->mark_ns ? draw_change : draw_statistics)(&pen, detail, entry);
    if (detail->with_running)
        draw_running(&pen, entry);
    draw_note(&pen, detail, entry);
}

/* Where they do not all fit, the charted column is among those that do. Returns the rest. */
static int draw_lines(struct detail *detail, struct box box)
{
    const struct detail_stats *stats = &detail->dash->stats;
    int count = (int)stats->count, lines = least(count, box.height - 1), first = 0, longest = 0;
    int room = box.width - 2 - 7 * NUMBER - SPREAD - COUNT - detail->with_running * RUNNING;

    if (lines <= 0)
        return 0;
    for (int i = 0; i < count; i++) {
        longest = most(longest, (int)strlen(stats->items[i].column.name) + 2);
        if (stats->items[i].index == detail->dash->settings.chosen && i >= lines)
            first = least(i - lines / 2, count - lines);
    }
    detail->brief = room < LABEL_MIN;
    detail->label_width = room >= least(longest, LABEL_MAX) ? least(longest, LABEL_MAX) : LABEL_MIN;
    draw_headings(pen_at(detail->dash->canvas, box, 0), detail);
    for (int line = 0; line < lines; line++)
        draw_line(pen_at(detail->dash->canvas, box, line + 1), detail, first + line);
    return count - lines;
}

static void draw_region(struct detail *detail, struct box box)
{
    const struct detail_stats *stats = &detail->dash->stats;
    struct pen pen = pen_at(detail->dash->canvas, box, 0);
    int calls = schema_find(detail->columns->schema, "calls", 0), line = 1;

    detail->rate = RATE_NONE;
    detail->label_width = clamp(box.width - 8 * NUMBER, LABEL_MIN, LABEL_MAX);
    pen_left(&pen, STYLE_ACCENT, detail->label_width + 2, "  one call");
    for (int spread = 0; spread < SPREAD_STATISTICS; spread++)
        pen_right(&pen, STYLE_ACCENT, NUMBER, spread_names[spread]);
    pen_text(&pen, STYLE_ACCENT, "     mean per unit");
    for (size_t i = 0; i < stats->count; i++) {
        const struct column_stats *entry = &stats->items[i];
        if (entry->column.metric || entry->column.event == calls)
            continue;
        pen = pen_at(detail->dash->canvas, box, line++);
        pen_format(&pen, STYLE_ACCENT, "%s ", bracket_of(stats, i));
        draw_label(&pen, detail, entry);
        draw_calls(&pen, detail, entry);
    }
}

/* The first value that stands out, and what that means. */
static void draw_concern(struct pen *pen, const struct detail *detail, const struct row *row)
{
    const struct columns *columns = detail->columns;
    char heading[HEADING_MAX];

    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        const char *concern = present_concern(row, column, columns->schema);
        if (!concern)
            continue;
        const char *help = present_help(column, columns->schema);
        present_heading(column, columns->schema, detail->dash->settings.rate, heading);
        pen_text(pen, STYLE_DIM, "─ ");
        pen_format(pen, STYLE_ALERT, "%s %s ", concern, heading);
        if (pen_room(pen) > 24)
            pen_left(pen, STYLE_PLAIN, least((int)strlen(help) + 1, pen_room(pen)), help);
        return;
    }
}

static void draw_title(struct pen pen, const struct detail *detail, const struct row *row,
                       int unseen)
{
    const struct dashboard_state *dash = detail->dash;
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
    widget_clock(dash->stats.mark_ns, false, text);
    if (dash->stats.mark_ns)
        pen_format(&pen, STYLE_PLAIN, "· mark at %s ", text);
    draw_concern(&pen, detail, row);
    if (*row_cmdline(row) && pen_room(&pen) > 8) {
        pen_text(&pen, STYLE_DIM, "· ");
        pen_left(&pen, STYLE_PLAIN,
                 least(canvas_measure(pen.canvas, row_cmdline(row)), pen_room(&pen) - 2),
                 row_cmdline(row));
        pen_text(&pen, STYLE_DIM, " ");
    }
    pen_repeat(&pen, STYLE_DIM, "─", pen_room(&pen));
}

static void draw(struct pane *pane)
{
    struct dashboard_state *dash = pane->dash;
    const struct layout *layout = pane->data;
    const struct row *row = dash_selected(dash);
    struct value values[dash->model->schema->count];

    if (!row)
        return;
    const struct track track = dash_track(dash, row);
    struct detail detail = {.dash = dash,
                            .columns = dash_columns(dash),
                            .rate = track.rate,
                            .with_running = columns_use_pmu(dash_columns(dash))};
    detail_stats_update(&dash->stats, &track, dash->settings.since, dash->settings.shown);
    track_row(&track, dash->settings.shown, &detail.now, values);
    /* The row's own task may be a frozen copy. */
    detail.region = row_kinds[row->kind].has_calls && row->task && !dash->stats.mark_ns
                        ? model_find(dash->model, row->task->info.id)
                        : NULL;
    int unseen = detail.region ? 0 : draw_lines(&detail, layout->stats);
    if (detail.region)
        draw_region(&detail, layout->stats);
    draw_title(pane_line(pane, 0), &detail, row, unseen);
    charts_draw(dash, row, layout->charts);
}

static struct command key(struct pane *pane, struct input input)
{
    struct dashboard_state *dash = pane->dash;
    struct layout *layout = pane->data;

    if (input.binding == 'd')
        layout->mode = cycle((int)layout->mode, 1, SHOW_MODES);
    else if (input.binding == 'c')
        dash->settings.chosen =
            cycle(dash->settings.chosen, input.direction, (int)dash_columns(dash)->count);
    else if (input.binding == 'z' && dash_interval(dash))
        dash->settings.since = dash_interval(dash)->index + 1;
    return COMMAND_NONE;
}

const struct pane_ops detail_pane = {
    .keys = keys, .data_size = sizeof(struct layout), .measure = measure, .draw = draw, .key = key};
