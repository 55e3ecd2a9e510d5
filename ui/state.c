#include "ui/state.h"

#include "ui/canvas.h"

#include <signal.h>
#include <string.h>

static const struct command done = {ACTION_NONE, 0};

static size_t find_toggled(const struct state *state, struct row_id id)
{
    size_t at = 0;

    while (at < state->toggled_count && !row_id_equal(state->toggled[at], id))
        at++;
    return at;
}

bool state_is_folded(const struct state *state, struct row_id id)
{
    return (id.kind == ROW_POOL) ^ state->folds_flipped ^
           (find_toggled(state, id) < state->toggled_count);
}

void state_toggle_fold(struct state *state, struct row_id id)
{
    size_t at = find_toggled(state, id);

    if (at < state->toggled_count)
        state->toggled[at] = state->toggled[--state->toggled_count];
    else if (at < TOGGLED_MAX)
        state->toggled[state->toggled_count++] = id;
    else
        state->toggled[0] = id;
}

void state_sort_by(struct state *state, int sort, const struct bounds *bounds)
{
    state->sort = sort;
    state->reversed = false;
    state->scroll = 0;
    state->chosen = sort >= 0 && sort < bounds->columns ? sort : COLUMN_CPU;
}

/* Totals are mostly of interest with the threads that have come and gone. */
void state_set_rate(struct state *state, enum rate rate)
{
    if (rate_is_total(rate) != rate_is_total(state->rate))
        state->with_exited = rate_is_total(rate);
    state->rate = rate;
}

static int cycle(int number, int step, int count)
{
    return (number + step + count) % count;
}

/* False if the command is not about the choice and order of rows. */
static bool arrange(struct state *state, struct command command, const struct bounds *bounds)
{
    switch (command.action) {
    case ACTION_SORT:
        state_sort_by(state,
                      cycle(state->sort - SORT_ID, command.argument, bounds->sorts - SORT_ID) +
                          SORT_ID,
                      bounds);
        break;
    case ACTION_REVERSE:
        state->reversed ^= true;
        break;
    case ACTION_GROUP:
        state->by = cycle((int)state->by, !state->regions, ROW_PROCESS + 1);
        state->folds_flipped = false;
        break;
    case ACTION_FOLD_ALL:
        state->folds_flipped ^= true;
        state->toggled_count = 0;
        break;
    case ACTION_IDLE:
        state->active_only ^= true;
        break;
    case ACTION_EXITED:
        state->with_exited ^= true;
        break;
    case ACTION_RATE:
        state_set_rate(state, cycle((int)state->rate, 1, state->regions ? RATES : RATE_NONE + 1));
        break;
    default:
        return false;
    }
    return true;
}

/* False if the command is not about which panes are open and what they show. */
static bool open_pane(struct state *state, struct command command, const struct bounds *bounds)
{
    switch (command.action) {
    case ACTION_FILTER:
        state->focus = FOCUS_FILTER;
        break;
    case ACTION_HELP:
    case ACTION_OUTPUT:
        state->focus = command.action == ACTION_HELP ? FOCUS_HELP : FOCUS_OUTPUT;
        state->reading = 0;
        break;
    case ACTION_DETAIL:
        state->detail = cycle((int)state->detail, 1, DETAILS);
        break;
    case ACTION_CHOOSE:
        state->chosen = cycle(state->chosen, command.argument, bounds->columns);
        break;
    case ACTION_RESTART:
        state->since = bounds->next_index;
        break;
    case ACTION_BACK:
        state->filter[0] = '\0';
        state->notices_seen = bounds->notices;
        state->pinned = false;
        break;
    default:
        return false;
    }
    return true;
}

static struct command travel(struct state *state, struct command command,
                             const struct bounds *bounds)
{
    if (command.action == ACTION_SCROLL ||
        (command.action == ACTION_ARROW && !state->paused && bounds->situation != WHEN_REPLAYING)) {
        if (command.argument < 0 || bounds->hidden_right)
            state->scroll = most(state->scroll + command.argument, 0);
    } else if (bounds->situation == WHEN_REPLAYING) {
        return command;
    } else if (command.action == ACTION_PAUSE) {
        state->paused = !state->paused && bounds->intervals > 0;
    } else {
        state->shown = clamp((int)state->shown + command.argument, 0, (int)bounds->intervals - 1);
        /* Only the latest totals are kept. */
        if (rate_is_total(state->rate))
            state_set_rate(state, RATE_WALL);
    }
    return done;
}

struct command state_apply(struct state *state, struct command command, const struct bounds *bounds)
{
    switch (command.action) {
    case ACTION_MOVE:
    case ACTION_PAGE:
    case ACTION_JUMP:
        state->cursor = keys_move(command, state->cursor, bounds->lines, bounds->page);
        state->pinned = true;
        return (struct command){ACTION_MOVE, 0};
    case ACTION_ARROW:
    case ACTION_SCROLL:
    case ACTION_PAUSE:
        return travel(state, command, bounds);
    case ACTION_SEEK_TO:
        return (struct command){ACTION_SEEK_TO, command.argument > 0 ? 1000 : 0};
    case ACTION_NEXT_TAB:
        return (struct command){ACTION_TAB, cycle(state->tab, command.argument, bounds->tabs)};
    case ACTION_TAB:
        return command.argument < bounds->tabs && command.argument != state->tab ? command : done;
    case ACTION_QUIT:
        if (!bounds->program_runs)
            return (struct command){ACTION_QUIT, 0};
        state->focus = FOCUS_CONFIRM;
        return done;
    default:
        return arrange(state, command, bounds) || open_pane(state, command, bounds) ? done
                                                                                    : command;
    }
}

static void read_text(struct state *state, struct command command, const struct bounds *bounds)
{
    enum action own = state->focus == FOCUS_HELP ? ACTION_HELP : ACTION_OUTPUT;

    if (command.action == own || command.action == ACTION_BACK || command.action == ACTION_QUIT)
        state->focus = FOCUS_TABLE;
    if (own == ACTION_OUTPUT)
        command.argument = -command.argument;
    state->reading = keys_move(command, state->reading, bounds->text_lines - bounds->text_page + 1,
                               bounds->text_page);
}

static struct command confirm(struct state *state, int key, const struct bounds *bounds)
{
    state->focus = FOCUS_TABLE;
    if (key != 'y' && key != 'Y' && key != 'k')
        return done;
    return (struct command){ACTION_QUIT, !bounds->program_runs ? 0
                                         : key == 'k'          ? SIGKILL
                                                               : SIGTERM};
}

struct command state_key(struct state *state, int key, const struct bounds *bounds)
{
    struct command command = keys_command(key, bounds->situation);

    if (state->focus == FOCUS_CONFIRM)
        return confirm(state, key, bounds);
    if (state->focus == FOCUS_HELP || state->focus == FOCUS_OUTPUT) {
        read_text(state, command, bounds);
        return done;
    }
    if (state->focus == FOCUS_FILTER) {
        if (keys_edit(state->filter, sizeof state->filter, key))
            return done;
        state->focus = FOCUS_TABLE;
        if (key == INPUT_ENTER)
            return done;
    }
    return state_apply(state, command, bounds);
}
