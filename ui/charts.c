#include "ui/charts.h"

#include "ui/widgets.h"

#include <math.h>
#include <string.h>

enum { AXIS_WIDTH = 8, HISTOGRAM_WIDTH_MAX = 32 };

/* A title comes above the plot, and labels below it. */
struct chart {
    const struct dashboard_state *dash;
    const struct column_stats *entry;
    struct track track;
    struct canvas *canvas;
    int height; /* of the plot */
};

static void amount_text(const struct chart *chart, double amount, char text[CELL_MAX])
{
    present_amount(amount, &chart->entry->column, chart->track.model->schema, chart->track.rate,
                   text);
}

static void draw_ends(struct pen pen, const char *left, const char *right)
{
    pen_at_end(&pen, STYLE_DIM, right);
    if ((int)strlen(left) < pen_room(&pen))
        pen_text(&pen, STYLE_DIM, left);
}

/* 1, 2, 4, 5, 6 or 8 times a power of ten, so that the scale seldom moves. */
static double round_up(double peak)
{
    double unit = pow(10, floor(log10(peak))), digit = ceil(peak / unit / 1.005);

    return unit * (digit == 3 || digit == 7 || digit == 9 ? digit + 1 : digit);
}

static void draw_axis(const struct chart *chart, struct box box, double peak)
{
    for (int line = 0; line < chart->height; line++) {
        struct pen pen = pen_at(chart->canvas, box, line + 1);
        char text[CELL_MAX] = "";
        if (line == 0 || (2 * line == chart->height && line > 1))
            amount_text(chart, line ? peak / 2 : peak, text);
        pen_right(&pen, STYLE_DIM, AXIS_WIDTH - 1, text);
        pen_text(&pen, STYLE_DIM, *text ? "┤" : "│");
    }
}

/* A short history gets wider bars, in a few steps so that it seldom jumps. */
static int bar_width(int room, int samples)
{
    return room >= 4 * samples ? 4 : room >= 2 * samples ? 2 : 1;
}

static void draw_bar(struct pen *pen, const struct chart *chart, double amount, double peak,
                     int level, bool marked)
{
    bool is_cpu = chart->entry->index == COLUMN_CPU && chart->track.row->kind == ROW_THREAD;

    if (marked && !(amount / peak * chart->height > level))
        pen_text(pen, STYLE_BOLD, "┊");
    else
        widget_bar(pen, marked ? STYLE_BOLD : widget_load_style(amount, is_cpu), amount / peak,
                   level, chart->height);
}

static void draw_time_chart(const struct chart *chart, struct box box)
{
    int last = (int)chart->dash->settings.shown, room = box.width - AXIS_WIDTH;
    int bar = bar_width(room, last + 1), count = least(room / bar, last + 1);
    struct interval *const *intervals = chart->dash->history.items + last + 1 - count;
    double amounts[CANVAS_SIDE_MAX];
    char heading[HEADING_MAX], start[CELL_MAX], end[CELL_MAX];

    track_amounts(&chart->track, &chart->entry->column, last, amounts, count);
    double peak = widget_peak(amounts, count, 0);
    peak = peak > 0 ? round_up(peak) : 1;
    draw_axis(chart, box, peak);
    box.x += AXIS_WIDTH;
    box.width = room;
    struct pen pen = pen_at(chart->canvas, box, 0);
    present_heading(&chart->entry->column, chart->track.model->schema, chart->track.rate, heading);
    pen_text(&pen, STYLE_TITLE, heading);
    pen_text(&pen, STYLE_ACCENT, " over time");
    box.width = count * bar;
    for (int level = 0; level < chart->height; level++) {
        pen = pen_at(chart->canvas, box, chart->height - level);
        for (int x = 0; x < box.width; x++)
            draw_bar(&pen, chart, amounts[x / bar], peak, level,
                     intervals[x / bar]->marked && x % bar == 0);
    }
    widget_clock(intervals[0]->end_ns, false, start);
    widget_clock(intervals[count - 1]->end_ns, false, end);
    draw_ends(pen_at(chart->canvas, box, chart->height + 1), start, end);
}

static void draw_histogram(const struct chart *chart, struct box box)
{
    const struct summary *all = &chart->entry->all;
    struct pen pen = pen_at(chart->canvas, box, 0);
    int count = box.width / 2;
    double bins[HISTOGRAM_WIDTH_MAX];
    char low[CELL_MAX], high[CELL_MAX];

    pen_format(&pen, STYLE_ACCENT, "histogram of %zu", all->n);
    if (all->n == 0)
        return;
    column_stats_histogram(chart->entry, bins, count);
    double peak = widget_peak(bins, count, 1);
    for (int level = 0; level < chart->height; level++) {
        pen = pen_at(chart->canvas, box, chart->height - level);
        for (int i = 0; i < 2 * count; i++) {
            double samples = bins[i / 2];
            widget_bar(&pen, STYLE_ACCENT, samples / peak, level, chart->height);
        }
    }
    amount_text(chart, all->min, low);
    amount_text(chart, all->max, high);
    draw_ends(pen_at(chart->canvas, box, chart->height + 1), low, all->max > all->min ? high : "");
}

void charts_draw(const struct dashboard_state *dash, const struct row *row, struct box box)
{
    struct chart chart = {dash, NULL, dash_track(dash, row), dash->canvas, box.height - 2};
    int side = box.width >= 56 ? clamp(box.width / 4, 18, HISTOGRAM_WIDTH_MAX) & ~1 : 0;

    for (size_t i = 0; i < dash->stats.count; i++)
        if (dash->stats.items[i].index == dash->settings.chosen)
            chart.entry = &dash->stats.items[i];
    if (!chart.entry || chart.height < 1 || box.width < 2 * AXIS_WIDTH)
        return;
    box.width -= side ? side + 4 : 1;
    draw_time_chart(&chart, box);
    if (side)
        draw_histogram(&chart, (struct box){box.x + box.width + 3, box.y, side, box.height});
}
