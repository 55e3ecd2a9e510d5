#include "ui/board.h"

#include "core/memory.h"
#include "core/text.h"
#include "ui/paint.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tab *board_add_tab(struct board *board, const char *name)
{
    struct tab *tab = LIST_PUSH(&board->tabs);

    *tab = (struct tab){0};
    text_copy(tab->name, sizeof tab->name, name);
    tab->name[0] = (char)toupper((unsigned char)tab->name[0]);
    return tab;
}

void board_columns_changed(struct board *board)
{
    struct state *state = &board->state;

    if (state->regions != board->tabs.items[state->tab].regions) {
        state->regions ^= true;
        state->pinned = state->folds_flipped = false;
    }
    if (!state->regions && state->rate > RATE_NONE)
        state->rate = RATE_NONE;
    if (state->sort > COLUMN_CPU) {
        state->sort = COLUMN_CPU;
        state->reversed = false;
    }
    state->chosen = COLUMN_CPU;
    state->scroll = 0;
    board->figures.valid = false;
}

void board_add(struct board *board, struct interval *interval)
{
    history_add(&board->history, interval, board->state.paused ? &board->state.shown : NULL);
    if (!board->state.paused)
        board->state.shown = board->history.count - 1;
}

struct interval *board_reset(struct board *board)
{
    sheet_thaw(&board->sheet);
    board->figures.valid = false;
    board->state.shown = board->state.since = 0;
    return history_drain(&board->history);
}

/* Someone who has scrolled back stays on the same lines. */
void board_add_output(struct board *board, const char *bytes, size_t size)
{
    transcript_add(&board->output, bytes, size);
    if (board->state.focus != FOCUS_OUTPUT || board->state.reading == 0)
        return;
    for (size_t i = 0; i < size; i++)
        board->state.reading += bytes[i] == '\n';
    board->state.reading = least(board->state.reading, transcript_lines(&board->output) - 1);
}

void board_say(struct board *board, bool is_error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(board->message, sizeof board->message, format, arguments);
    va_end(arguments);
    board->message[strcspn(board->message, "\n")] = '\0';
    board->message_is_error = is_error;
}

static void load_rows(struct board *board)
{
    struct state *state = &board->state;

    if (state->paused && sheet_holds(&board->sheet, board->model, state))
        return;
    if (!state->paused || rate_is_total(state->rate))
        state->shown = board->history.count - 1;
    sheet_load(&board->sheet, board->model, board_interval(board), state);
    if (state->paused && rate_is_total(state->rate))
        sheet_freeze(&board->sheet);
}

/* The lines under the headings and the total. */
static int page_of(const struct board *board)
{
    return most(board->panes.table.height - 2, 1);
}

static double cpu_of(const struct board *board, int line)
{
    return board->sheet.items[line].row->values[EVENT_TASK_CLOCK].amount;
}

/* The line to select for a user who has chosen none: the first, or in a tree the busiest. */
static int suggest(const struct board *board, int current)
{
    int last = least((int)board->sheet.count - 1, page_of(board)), best = least(1, last);

    if (board->state.sort != COLUMN_CPU || board->state.reversed || board->state.regions)
        return best;
    for (int line = 2; line <= last; line++)
        best = cpu_of(board, line) > cpu_of(board, best) ? line : best;
    /* Changing rows at every small change of rank would make the detail pane unreadable. */
    return current >= 1 && current <= last && 2 * cpu_of(board, current) > cpu_of(board, best)
               ? current
               : best;
}

static void follow_selection(struct board *board)
{
    struct state *state = &board->state;
    int count = (int)board->sheet.count, page = page_of(board);
    int found = sheet_find(&board->sheet, state->selected);

    if (!state->pinned) {
        found = suggest(board, found);
        state->selected = row_id_of(board->sheet.items[found].row);
    }
    /* A chosen row that is out of sight for now is selected again when it comes back. */
    state->cursor = found >= 0 ? found : clamp(state->cursor, count > 1, count - 1);
    state->top = clamp(state->top, state->cursor - page + 1, state->cursor);
    state->top = state->pinned ? clamp(state->top, 1, count - page) : 1;
}

static void measure_names(struct board *board, const struct canvas *canvas)
{
    int end = least((int)board->sheet.count, board->state.top + page_of(board));

    for (int i = board->state.top; i < end; i++)
        board->name_width =
            most(board->name_width, rows_name_width(board, canvas, &board->sheet.items[i]));
}

static int notice_lines(const struct board *board, int width)
{
    const struct notices *notices = board->notices;

    if (board->state.notices_seen >= notices->count)
        return 0;
    return 1 + ((int)strlen(notices->items[notices->count - 1]) + 12 > width);
}

void board_prepare(struct board *board, const struct canvas *canvas)
{
    const struct columns *columns = board_columns(board);

    /* Statistics may lag only while more intervals are coming. */
    if (*board->ended || (board->playback && !board->playback->playing))
        board->figures.valid = false;
    figures_list(&board->figures, columns);
    board->panes = layout_panes(canvas->width, canvas->height,
                                (struct pane_needs){.detail = board->state.detail,
                                                    .figures = (int)board->figures.count + 1,
                                                    .output = transcript_lines(&board->output),
                                                    .notice = notice_lines(board, canvas->width),
                                                    .timeline = board->playback != NULL});
    board->sheet.count = 0;
    if (board->history.count > 0) {
        load_rows(board);
        sheet_arrange(&board->sheet, columns, &board->state);
        follow_selection(board);
        measure_names(board, canvas);
    }
    layout_fields(&board->fields, canvas->width, board->name_width, columns, &board->state);
    menu_fit(&board->picker, board->panes.body.height - PICKER_FRAME_LINES);
}

static struct bounds bounds_of(const struct board *board)
{
    const struct columns *columns = board_columns(board);
    bool in_help = board->state.focus == FOCUS_HELP;

    return (struct bounds){
        .situation = board->situation,
        .lines = (int)board->sheet.count,
        .page = page_of(board),
        .columns = (int)columns->count,
        .sorts = (int)columns->count + columns_use_pmu(columns),
        .tabs = (int)board->tabs.count,
        .hidden_right = board->fields.hidden_right,
        .text_lines = in_help ? board->help_lines : transcript_lines(&board->output),
        .text_page = board->panes.body.height - !in_help,
        .intervals = board->history.count,
        .next_index = board->history.count ? board_interval(board)->index + 1 : 0,
        .notices = board->notices->count,
        .program_runs = board->program_runs,
    };
}

static bool is_within(int x, int start, int width)
{
    return x >= start && x < start + width;
}

static void click_heading(struct board *board, int x, const struct bounds *bounds)
{
    for (int i = 0; i < board->fields.count; i++) {
        const struct field *field = &board->fields.items[i];
        if (!is_within(x, field->x, field->width + 1))
            continue;
        if (field->sort == board->state.sort)
            board->state.reversed ^= true;
        else
            state_sort_by(&board->state, field->sort, bounds);
    }
}

static struct command click(struct board *board, struct input input, const struct bounds *bounds)
{
    const struct panes *panes = &board->panes;
    struct state *state = &board->state;
    int line = input.y - panes->table.y;

    if (is_within(input.y, panes->timeline.y, panes->timeline.height))
        return (struct command){ACTION_SEEK_TO, header_timeline_share(board, input.x)};
    for (int i = 0; is_within(input.y, panes->tabs.y, panes->tabs.height) && i < bounds->tabs; i++)
        if (is_within(input.x, board->tabs.items[i].x, board->tabs.items[i].width))
            return state_apply(state, (struct command){ACTION_TAB, i}, bounds);
    int target = line == 1 ? 0 : state->top + line - 2;
    if (line == 0) {
        click_heading(board, input.x, bounds);
    } else if (is_within(line, 1, panes->table.height - 1) && target < bounds->lines) {
        if (target == state->cursor && state->pinned)
            return (struct command){ACTION_FOLD, 0};
        return state_apply(state, (struct command){ACTION_MOVE, target - state->cursor}, bounds);
    }
    return (struct command){ACTION_NONE, 0};
}

/* On a member, it folds the set above. */
static void fold(struct board *board)
{
    const struct line *line = &board->sheet.items[board->state.cursor];
    int depth = line->depth;

    if (!line->has_members && depth == 0)
        return;
    if (!line->has_members)
        while (line->depth >= depth)
            line--;
    board->state.selected = row_id_of(line->row);
    board->state.pinned = true;
    state_toggle_fold(&board->state, board->state.selected);
}

static struct command pick(struct board *board, int key)
{
    if (!menu_key(&board->picker, key) && key == INPUT_ESCAPE)
        board->state.focus = FOCUS_TABLE;
    return (struct command){key == INPUT_ENTER ? ACTION_TOGGLE : ACTION_NONE, 0};
}

struct command board_input(struct board *board, struct input input)
{
    const struct bounds bounds = bounds_of(board);
    struct state *state = &board->state;

    board->message[0] = '\0';
    board->figures.valid = false;
    if (state->focus == FOCUS_PICKER)
        return pick(board, input.key);
    struct command command = input.key == INPUT_CLICK && state->focus == FOCUS_TABLE
                                 ? click(board, input, &bounds)
                                 : state_key(state, input.key, &bounds);
    if (command.action != ACTION_MOVE && command.action != ACTION_FOLD)
        return command;
    if (board->sheet.count == 0)
        state->pinned = false;
    else if (command.action == ACTION_FOLD)
        fold(board);
    else
        state->selected = row_id_of(board->sheet.items[state->cursor].row);
    return (struct command){ACTION_NONE, 0};
}

void board_paint(struct board *board, struct canvas *canvas)
{
    canvas_clear(canvas);
    header_paint(board, canvas);
    footer_paint(board, canvas);
    if (board->state.focus == FOCUS_HELP) {
        board->help_lines = help_paint(board, canvas);
    } else if (board->state.focus == FOCUS_PICKER) {
        picker_paint_events(board, canvas);
    } else if (board->state.focus == FOCUS_OUTPUT) {
        output_paint_pane(board, canvas);
    } else {
        rows_paint(board, canvas);
        detail_paint(board, canvas);
        output_paint_strip(board, canvas);
        footer_paint_notice(board, canvas);
    }
}

void board_free(struct board *board)
{
    interval_free(board_reset(board));
    sheet_free(&board->sheet);
    figures_free(&board->figures);
    menu_empty(&board->picker);
    transcript_free(&board->output);
    free(board->tabs.items);
}
