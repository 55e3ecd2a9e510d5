#include "ui/widgets.h"

#include "core/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct shown_value widget_value(const struct row *row, const struct value *value,
                                const struct column *column, const struct schema *schema,
                                enum rate rate, int width)
{
    struct shown_value shown = {.style = STYLE_PLAIN};

    present_cell(value, column, schema, rate, shown.text);
    /* A mark takes one cell, and one or more bytes. */
    size_t mark = strlen(present_mark(value->state, false, false));
    if (value_known(value) && (int)strlen(shown.text + mark) + (mark > 0) > width &&
        (column->metric || !rate_is_total(rate))) {
        char amount[CELL_MAX];
        present_si(value->amount, amount);
        text_copy(shown.text + mark, CELL_MAX - mark, amount);
    }
    if (value->state == VALUE_PARTIAL || value->state == VALUE_NOT_COUNTED)
        shown.style = STYLE_WARN;
    else if (!value_known(value) || value->amount == 0)
        shown.style = STYLE_DIM;
    if (row && present_concern(row, column, schema))
        shown.style = STYLE_ALERT;
    return shown;
}

enum style widget_running_style(const struct value *pct)
{
    if (!value_known(pct))
        return STYLE_DIM;
    return pct->amount < 25 ? STYLE_ALERT : pct->amount < 75 ? STYLE_WARN : STYLE_PLAIN;
}

double widget_peak(const double *amounts, int count, double floor)
{
    for (int i = 0; i < count; i++)
        floor = amounts[i] > floor ? amounts[i] : floor;
    return floor;
}

enum style widget_load_style(double amount, bool is_cpu_pct)
{
    return !is_cpu_pct ? STYLE_ACCENT : amount >= 85 ? STYLE_WARN : STYLE_GOOD;
}

void widget_sparkline(struct pen *pen, const double *amounts, int count, double peak,
                      bool is_cpu_pct)
{
    /* The top eighth stays empty, so that the lines of neighbouring rows do not merge. */
    for (int i = 0; i < count; i++) {
        double amount = amounts[i];
        if (amount > 0)
            pen_block(pen, widget_load_style(amount, is_cpu_pct),
                      clamp((int)ceil(7 * amount / peak), 1, 7));
        else
            pen_text(pen, STYLE_DIM, isnan(amount) ? " " : "_");
    }
}

void widget_bar(struct pen *pen, enum style style, double share, int level, int height)
{
    int filled = share > 0 ? most((int)lround(8 * height * fmin(share, 1)), 1) : 0;

    if (filled == 0 && level == 0 && !isnan(share))
        pen_text(pen, STYLE_DIM, "_");
    else
        pen_block(pen, style, clamp(filled - 8 * level, 0, 8));
}

void widget_meter(struct pen *pen, enum style style, double share, int width)
{
    int halves = share > 0.001 ? most((int)lround(2 * width * fmin(share, 1)), 1) : 0;

    pen_repeat(pen, style, "━", halves / 2);
    pen_repeat(pen, style, "╸", halves % 2);
    pen_repeat(pen, STYLE_DIM, halves ? "·" : " ", width - (halves + 1) / 2);
}

enum style widget_part_style(const struct view_bar *bar, int part)
{
    return bar->items[part].letter == '.' ? STYLE_DIM : STYLE_PART + part % PART_STYLES;
}

void widget_stacked_bar(struct pen *pen, const struct view_bar *bar, const struct row *row,
                        const struct columns *columns, int width)
{
    double ends[BAR_PARTS_MAX], sum = 0;
    int start = pen->x;

    for (int i = 0; i < bar->count; i++) {
        const struct column *column = &columns->items[columns_find(columns, bar->items[i].column)];
        struct value value = present_value(row, column, columns->schema, RATE_WALL);
        if (!value_known(&value)) {
            pen_text(pen, STYLE_WARN, value.state == VALUE_UNDEFINED ? "" : "?");
            return;
        }
        ends[i] = sum += fmax(value.amount, 0);
    }
    for (int i = 0; i < bar->count && sum > 0; i++)
        pen_repeat(pen, widget_part_style(bar, i), (char[]){bar->items[i].letter, 0},
                   start + (int)lround(width * ends[i] / sum) - pen->x);
}

int widget_paragraph(struct canvas *canvas, struct box box, int line, enum style style,
                     const char *text)
{
    while (*text) {
        struct pen pen = pen_at(canvas, box, line++);
        /* A line out of sight is wrapped too, on a spare canvas. */
        struct cell cells[CANVAS_SIDE_MAX] = {0};
        struct canvas spare = {cells, most(box.width, 1), 1, canvas->ascii};
        if (pen_room(&pen) <= 0)
            pen = pen_at(&spare, (struct box){0, 0, spare.width, 1}, 0);
        text = pen_words(&pen, style, text);
    }
    return line;
}

void widget_hint(struct pen *pen, const char *keys, const char *hint)
{
    pen_format(pen, STYLE_TITLE, " %s", keys);
    pen_format(pen, STYLE_PLAIN, " %s ", hint);
}

void widget_query(struct pen *pen, const char *label, const char *text)
{
    pen_format(pen, STYLE_BADGE, " %s: ", label);
    pen_format(pen, STYLE_BOLD, " %s█ ", text);
    widget_hint(pen, "Enter", "keep");
    widget_hint(pen, "Esc", "clear");
}

void widget_clock(uint64_t ns, bool tenths, char text[CELL_MAX])
{
    unsigned seconds = (unsigned)(ns / NS_PER_S);
    int length = seconds >= 3600 ? snprintf(text, CELL_MAX, "%u:", seconds / 3600) : 0;

    length +=
        snprintf(text + length, CELL_MAX - length, "%02u:%02u", seconds / 60 % 60, seconds % 60);
    if (tenths)
        snprintf(text + length, CELL_MAX - length, ".%u", (unsigned)(ns / (NS_PER_S / 10) % 10));
}
