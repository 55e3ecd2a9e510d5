#include "ui/table_lines.h"

#include "core/memory.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT_MAX = 8 };

struct page {
    const struct dashboard_state *dash;
    const struct columns *columns;
    int history_width;  /* the width of the sparklines */
    double *amounts;    /* `history_width` for each distinct history */
    double **histories; /* in those, by line on the screen */
    double peak;        /* of them all but the total's, so that rows can be compared */
    bool has_idle;
    struct shown_value idle[COLUMNS_MAX]; /* the cells of any blank row */
};

static int indent_of(const struct dashboard_state *dash, const struct line *line)
{
    return !settings_is_nested(&dash->settings) ? 0 : 2 + 2 * least(line->depth, INDENT_MAX);
}

int table_lines_name_width(const struct dashboard_state *dash, const struct line *line)
{
    int count = row_count(line->row) ? snprintf(NULL, 0, " x%zu", row_count(line->row)) : 0;
    int arguments = dash->table.has_commands ? (int)strnlen(line_arguments(line), 100) + 1 : 0;

    return indent_of(dash, line) + canvas_measure(dash->canvas, line->name) + count + arguments;
}

static void draw_name(struct pen *pen, const struct dashboard_state *dash, const struct line *line,
                      int width)
{
    const struct row *row = line->row;
    struct row named = *row;
    const char *arguments = line_arguments(line);
    struct buffer name = {0};
    int end = pen->x + width, depth = least(line->depth, INDENT_MAX);

    if (settings_is_nested(&dash->settings)) {
        for (int level = 1; level < depth; level++)
            pen_text(pen, STYLE_DIM, line->branches >> level & 1 ? "│ " : "  ");
        pen_text(pen, STYLE_DIM, depth == 0 ? "" : line->is_last ? "└─" : "├─");
        pen_text(pen, STYLE_TITLE,
                 line->folded        ? "▸ "
                 : line->has_members ? "▾ "
                 : depth             ? " "
                                     : "  ");
    }
    named.name = line->name;
    present_name(&name, &named);
    int width_of_name = canvas_measure(dash->canvas, buffer_string(&name));
    bool has_arguments = *arguments && width_of_name + 3 < end - pen->x;
    pen_left(pen,
             row->kind == ROW_UNATTRIBUTED                 ? STYLE_WARN
             : row->kind == ROW_TOTAL || line->has_members ? STYLE_BOLD
             : line->idle || (row->flags & TASK_EXITED)    ? STYLE_DIM
                                                           : STYLE_PLAIN,
             has_arguments ? width_of_name : end - pen->x, buffer_string(&name));
    /* A command line that does not contain the name is shown whole. */
    if (has_arguments && arguments == row_cmdline(row))
        pen_text(pen, STYLE_DIM, " ");
    if (has_arguments)
        pen_left(pen, STYLE_DIM, end - pen->x, arguments);
    buffer_free(&name);
}

static struct shown_value cell_of(struct page *page, const struct line *line,
                                  const struct field *field)
{
    const struct column *column = &page->columns->items[field->sort];
    enum rate rate = page->dash->settings.rate;

    if (line->is_blank && page->has_idle)
        return page->idle[field->sort];
    struct value value = present_value(line->row, column, page->columns->schema, rate);
    struct shown_value shown =
        widget_value(line->row, &value, column, page->columns->schema, rate, field->width);
    if (line->is_blank)
        page->idle[field->sort] = shown;
    if (shown.style == STYLE_PLAIN && (field->sort == COLUMN_CPU || line->row->kind == ROW_TOTAL))
        shown.style = STYLE_BOLD;
    return shown;
}

/* "exited" or "uncounted" is written over the oldest part of its history. */
static void draw_history(struct pen *pen, const struct page *page, const struct row *row,
                         const double *amounts)
{
    unsigned flag = row->flags & TASK_EXITED ? TASK_EXITED : row->flags & TASK_UNCOUNTED;
    bool is_total = row->kind == ROW_TOTAL, is_cpu = page->dash->settings.chosen == COLUMN_CPU;
    int used = flag ? least((int)strlen(row_flag_name(flag)) + 1, page->history_width) : 0;

    if (flag)
        pen_left(pen, flag == TASK_EXITED ? STYLE_DIM : STYLE_WARN, used, row_flag_name(flag));
    widget_sparkline(pen, amounts + used, page->history_width - used,
                     is_total ? widget_peak(amounts, page->history_width, page->peak) : page->peak,
                     is_cpu && !is_total);
}

static void draw_field(struct pen *pen, struct page *page, const struct line *line,
                       const struct field *field, const double *amounts)
{
    const struct row *row = line->row;
    struct shown_value shown = {"", STYLE_DIM};
    struct value value;

    switch (field->kind) {
    case FIELD_NAME:
        draw_name(pen, page->dash, line, field->width);
        return;
    case FIELD_HISTORY:
        draw_history(pen, page, row, amounts);
        return;
    case FIELD_METER:
        value = row_value(row, &page->columns->items[COLUMN_CPU]);
        if (value_known(&value) && row->kind != ROW_TOTAL)
            widget_meter(pen, widget_load_style(value.amount, true), value.amount / 100,
                         field->width);
        return;
    case FIELD_BAR:
        widget_stacked_bar(pen, dash_bar(page->dash), row, page->columns, field->width);
        return;
    case FIELD_ID:
        snprintf(shown.text, CELL_MAX, "%.0d", row_number(row));
        break;
    case FIELD_VALUE:
        shown = cell_of(page, line, field);
        break;
    case FIELD_RUNNING:
        value = present_running(row, page->columns, shown.text);
        shown.style = widget_running_style(&value);
        break;
    }
    pen_right(pen, shown.style, field->width, shown.text);
}

static void draw_line(struct pen pen, struct page *page, int index, const double *amounts)
{
    const struct dashboard_state *dash = page->dash;
    const struct line *line = &dash->table.items[index];

    if (index == dash->settings.cursor)
        pen_select(&pen);
    for (int i = 0; i < dash->fields.count; i++) {
        pen.x = dash->fields.items[i].x;
        draw_field(&pen, page, line, &dash->fields.items[i], amounts);
    }
    page->has_idle |= line->is_blank;
}

static int line_at(const struct dashboard_state *dash, int place)
{
    return place == 0 ? 0 : dash->settings.top + place - 1;
}

static bool never_ran(const struct line *line)
{
    return line->is_blank && line->row->kind == ROW_THREAD && !line->row->task->totals;
}

/* Threads with the same lifetime that never ran have the same history. */
static bool has_same_history(const struct line *line, const struct line *before)
{
    return never_ran(line) && never_ran(before) &&
           line->row->task->first_interval == before->row->task->first_interval &&
           line->row->task->last_interval == before->row->task->last_interval;
}

static void load_histories(struct page *page, int count)
{
    const struct dashboard_state *dash = page->dash;
    const struct line *lines = dash->table.items;
    struct row *rows = mem_alloc(count, sizeof *rows);
    int distinct = 0, width = page->history_width;

    for (int place = 0; place < count; place++) {
        const struct line *line = &lines[line_at(dash, place)];
        if (place == 0 || dash->table.frozen ||
            !has_same_history(line, &lines[line_at(dash, place - 1)]))
            rows[distinct++] = *line->row;
        page->histories[place] = page->amounts + (distinct - 1) * width;
    }
    const struct track track = dash_track(dash, rows);
    tracks_amounts(&track, distinct, &page->columns->items[dash->settings.chosen],
                   dash->settings.shown, page->amounts, width);
    if (distinct > 0)
        page->peak = widget_peak(page->amounts + width, (distinct - 1) * width,
                                 dash->settings.chosen == COLUMN_CPU ? 10 : 0);
    free(rows);
}

int table_lines_draw(const struct dashboard_state *dash, struct box box)
{
    const struct settings *settings = &dash->settings;
    struct page page = {.dash = dash, .columns = dash_columns(dash)};
    int shown =
        dash->table.count ? clamp((int)dash->table.count - settings->top + 1, 0, box.height) : 0;

    for (int i = 0; i < dash->fields.count; i++)
        if (dash->fields.items[i].kind == FIELD_HISTORY)
            page.history_width = dash->fields.items[i].width;
    page.amounts = mem_resize(NULL, shown * page.history_width + 1, sizeof *page.amounts);
    page.histories = mem_alloc(shown, sizeof *page.histories);
    load_histories(&page, shown);
    for (int place = 0; place < shown; place++)
        draw_line(pen_at(dash->canvas, box, place), &page, line_at(dash, place),
                  page.histories[place]);
    free(page.histories);
    free(page.amounts);
    return shown;
}
