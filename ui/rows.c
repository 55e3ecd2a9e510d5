/* The table: headings, the total, and a page of rows. */
#include "core/memory.h"
#include "core/text.h"
#include "ui/paint.h"
#include "ui/widgets.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT_MAX = 8 };

struct page {
    const struct board *board;
    const struct columns *columns;
    int trail;       /* the width of the sparklines */
    double *amounts; /* `trail` for each line on the screen */
    double peak;     /* of them all but the total's, so that rows can be compared */
    bool has_idle;
    struct shown_value idle[COLUMNS_MAX]; /* the cells of any row that did not run */
};

static void name_of(const struct line *line, struct buffer *name)
{
    struct row row = *line->row;

    row.name = line->name;
    present_name(name, &row);
}

static int indent_of(const struct board *board, const struct line *line)
{
    return !state_is_nested(&board->state) ? 0 : 2 + 2 * least(line->depth, INDENT_MAX);
}

int rows_name_width(const struct board *board, const struct canvas *canvas, const struct line *line)
{
    int count = line->row->kind == ROW_POOL ? snprintf(NULL, 0, " x%zu", line->row->members) : 0;

    return indent_of(board, line) + canvas_measure(canvas, line->name) + count;
}

static void paint_name(struct pen *pen, const struct board *board, const struct line *line,
                       int width)
{
    const struct row *row = line->row;
    struct buffer name = {0};
    int end = pen->x + width, depth = least(line->depth, INDENT_MAX);

    if (state_is_nested(&board->state)) {
        for (int level = 1; level < depth; level++)
            pen_text(pen, STYLE_DIM, line->trunks >> level & 1 ? "│ " : "  ");
        pen_text(pen, STYLE_DIM, depth == 0 ? "" : line->is_last ? "└─" : "├─");
        pen_text(pen, STYLE_TITLE,
                 line->folded        ? "▸ "
                 : line->has_members ? "▾ "
                 : depth             ? " "
                                     : "  ");
    }
    name_of(line, &name);
    pen_left(pen,
             row->kind == ROW_UNATTRIBUTED                 ? STYLE_WARN
             : row->kind == ROW_TOTAL || line->has_members ? STYLE_BOLD
             : line->idle || (row->flags & TASK_EXITED)    ? STYLE_DIM
                                                           : STYLE_PLAIN,
             end - pen->x, buffer_string(&name));
    buffer_free(&name);
}

static struct shown_value cell_of(struct page *page, const struct line *line,
                                  const struct field *field)
{
    const struct column *column = &page->columns->items[field->sort];
    enum rate rate = page->board->state.rate;

    if (line->idle && page->has_idle)
        return page->idle[field->sort];
    struct value value = present_value(line->row, column, page->columns->schema, rate);
    struct shown_value shown =
        widget_value(line->row, &value, column, page->columns->schema, rate, field->width);
    if (line->idle)
        page->idle[field->sort] = shown;
    if (shown.style == STYLE_PLAIN && (field->sort == COLUMN_CPU || line->row->kind == ROW_TOTAL))
        shown.style = STYLE_BOLD;
    return shown;
}

/* What is special about a row is written over the oldest part of its history. */
static void paint_history(struct pen *pen, const struct page *page, const struct row *row,
                          const double *amounts)
{
    unsigned flag = row->flags & TASK_EXITED ? TASK_EXITED : row->flags & TASK_UNCOUNTED;
    bool is_total = row->kind == ROW_TOTAL, is_cpu = page->board->state.chosen == COLUMN_CPU;
    int used = flag ? least((int)strlen(row_flag_name(flag)) + 1, page->trail) : 0;

    if (flag)
        pen_left(pen, flag == TASK_EXITED ? STYLE_DIM : STYLE_WARN, used, row_flag_name(flag));
    widget_sparkline(pen, amounts + used, page->trail - used,
                     is_total ? widget_peak(amounts, page->trail, page->peak) : page->peak,
                     is_cpu && !is_total);
}

static void paint_field(struct pen *pen, struct page *page, const struct line *line,
                        const struct field *field, const double *amounts)
{
    const struct row *row = line->row;
    struct shown_value shown = {"", STYLE_DIM};
    struct value value;

    switch (field->kind) {
    case FIELD_NAME:
        paint_name(pen, page->board, line, field->width);
        return;
    case FIELD_HISTORY:
        paint_history(pen, page, row, amounts);
        return;
    case FIELD_METER:
        value = row_value(row, &page->columns->items[COLUMN_CPU]);
        if (value_known(&value) && row->kind != ROW_TOTAL)
            widget_meter(pen, widget_heat(value.amount, true), value.amount / 100, field->width);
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

static void paint_line(struct pen pen, struct page *page, int index, const double *amounts)
{
    const struct board *board = page->board;
    const struct line *line = &board->sheet.items[index];

    pen.selected = index == board->state.cursor;
    if (pen.selected)
        pen_repeat(&pen, STYLE_PLAIN, " ", pen_room(&pen));
    for (int i = 0; i < board->fields.count; i++) {
        pen.x = board->fields.items[i].x;
        paint_field(&pen, page, line, &board->fields.items[i], amounts);
    }
    page->has_idle |= line->idle;
}

static void heading_of(const struct board *board, const struct field *field,
                       char heading[HEADING_MAX])
{
    static const char *const names[] = {"THREAD", "  POOL", "  PROCESS"};
    const struct columns *columns = board_columns(board);
    const struct state *state = &board->state;

    if (field->kind == FIELD_VALUE || (field->kind == FIELD_HISTORY && field->sort != COLUMN_CPU))
        present_heading(&columns->items[field->sort], columns->schema,
                        field->kind == FIELD_VALUE ? state->rate : board_track(board, NULL).rate,
                        heading);
    else
        text_copy(heading, HEADING_MAX,
                  field->kind == FIELD_ID        ? state->by == ROW_PROCESS ? "PID/TID" : "TID"
                  : field->kind == FIELD_NAME    ? state->regions ? "  REGION" : names[state->by]
                     : field->kind == FIELD_HISTORY ? "HISTORY"
                  : field->kind == FIELD_RUNNING ? "RUN%"
                                                 : "");
}

static void paint_headings(const struct board *board, struct pen pen)
{
    const struct state *state = &board->state;
    char heading[HEADING_MAX];

    pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
    for (int i = 0; i < board->fields.count; i++) {
        const struct field *field = &board->fields.items[i];
        bool is_picture = field->kind == FIELD_HISTORY || field->kind == FIELD_METER;
        bool sorted = field->sort == state->sort && !is_picture;
        enum style style = sorted ? STYLE_BAR_ACTIVE : STYLE_BAR;
        heading_of(board, field, heading);
        pen.x = field->x;
        (field->kind == FIELD_NAME ? pen_left : pen_right)(&pen, style, field->width, heading);
        pen_text(&pen, style, !sorted ? " " : (state->sort < 0) != state->reversed ? "▴" : "▾");
    }
}

/* Says why a table is short of rows or columns, on the lines that it leaves free. */
static void paint_remarks(const struct board *board, struct canvas *canvas, int line)
{
    const char *why = board_columns(board)->why_empty;
    struct box box = board->panes.table;
    char text[512] = "";

    box.x += 2;
    box.width -= 4;
    if (board->sheet.count == 0)
        text_copy(text, sizeof text, "Measuring…");
    else if (board->sheet.count == 1 && board->state.regions && !*board->state.filter)
        text_copy(text, sizeof text,
                  board->situation == WHEN_ATTACHED
                      ? "Regions need a launch: pptop -- CMD, with pptop_region_begin and "
                        "pptop_region_end from <pptop.h> in CMD."
                      : "No region yet: put pptop_region_begin(\"name\") and "
                        "pptop_region_end(\"name\") from <pptop.h> around a part of the program.");
    else if (board->sheet.count == 1)
        text_copy(text, sizeof text,
                  *board->state.filter       ? "Nothing matches the filter; Esc clears it."
                  : board->state.active_only ? "No thread ran; i shows the idle ones."
                                             : "No thread is left; x shows those that exited.");
    else if (*why)
        snprintf(text, sizeof text, "This view has nothing more to show here: %s", why);
    for (const char *rest = text; *rest && ++line < box.height;) {
        struct pen pen = pen_at(canvas, box, line);
        rest = pen_words(&pen, STYLE_WARN, rest);
    }
}

static int line_at(const struct board *board, int place)
{
    return place == 0 ? 0 : board->state.top + place - 1;
}

static bool never_ran(const struct line *line)
{
    return line->idle && line->row->kind == ROW_THREAD && !line->row->task->totals;
}

/* Threads that came and stayed together without ever running have the same history. */
static void trace_lines(struct page *page, int count)
{
    const struct board *board = page->board;
    const struct line *before = NULL;

    for (int place = 0; place < count; place++) {
        const struct line *line = &board->sheet.items[line_at(board, place)];
        const struct track track = board_track(board, line->row);
        double *amounts = page->amounts + place * page->trail;
        if (before && !board->sheet.frozen && never_ran(line) && never_ran(before) &&
            line->row->task->first_interval == before->row->task->first_interval &&
            line->row->task->last_interval == before->row->task->last_interval)
            memcpy(amounts, amounts - page->trail, page->trail * sizeof *amounts);
        else
            track_amounts(&track, &page->columns->items[board->state.chosen], board->state.shown,
                          amounts, page->trail);
        before = line;
    }
}

void rows_paint(const struct board *board, struct canvas *canvas)
{
    const struct state *state = &board->state;
    struct page page = {.board = board, .columns = board_columns(board)};
    struct box box = board->panes.table;
    int shown =
        board->sheet.count ? clamp((int)board->sheet.count - state->top + 1, 0, box.height - 1) : 0;

    for (int i = 0; i < board->fields.count; i++)
        if (board->fields.items[i].kind == FIELD_HISTORY)
            page.trail = board->fields.items[i].width;
    page.amounts = mem_resize(NULL, shown * page.trail + 1, sizeof *page.amounts);
    trace_lines(&page, shown);
    if (shown > 0)
        page.peak = widget_peak(page.amounts + page.trail, (shown - 1) * page.trail,
                                state->chosen == COLUMN_CPU ? 10 : 0);
    paint_headings(board, pen_at(canvas, box, 0));
    for (int place = 0; place < shown; place++)
        paint_line(pen_at(canvas, box, place + 1), &page, line_at(board, place),
                   page.amounts + place * page.trail);
    paint_remarks(board, canvas, shown + 1);
    free(page.amounts);
}
