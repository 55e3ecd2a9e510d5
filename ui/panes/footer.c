/* The last line: a prompt, a message or the most useful keys. It has the keys of the session. */
#include "ui/pane.h"
#include "ui/widgets.h"

#include <signal.h>

/* clang-format off */
static const struct binding keys[] = {
    {{0}, {' '}, WHEN_LIVE, "space", "pause the display; sampling goes on", "pause", .rank = 4},
    {{0}, {' '}, WHEN_REPLAYING, "space", "play or pause", "play/pause", .rank = 1, ACTION_PLAY},
    {{'-'}, {'+', '='}, WHEN_LIVE, "+ -", "a longer or shorter interval", "interval", .rank = 9, ACTION_INTERVAL},
    {{'-'}, {'+', '='}, WHEN_REPLAYING, "+ -", "play faster or slower", "speed", .rank = 1, ACTION_SPEED},
    {{'['}, {']'}, WHEN_REPLAYING, "[ ]", "seek by a twentieth of the recording", "seek", .rank = 1, ACTION_SEEK},
    {{'{'}, {'}'}, WHEN_REPLAYING, "{ }", .help = "seek to the start or the end"},
    {{0}, {'s'}, WHEN_ALWAYS, "s", "save the table as a CSV file", "save", .rank = 4, ACTION_SNAPSHOT},
    {{0}, {INPUT_ESCAPE}, WHEN_ALWAYS, "Esc", .help = "go back; clear the filter and notices"},
    {{0}, {'q', INPUT_F10}, WHEN_ALWAYS, "q", "quit", .hint = "quit"},
    {.keys = NULL},
};
/* clang-format on */

static int measure(struct pane *pane, struct box room)
{
    (void)room;
    return pane->dash->canvas->height >= 4;
}

static void draw_hints(const struct dashboard_state *dash, struct pen *pen)
{
    if (*dash->settings.filter)
        pen_format(pen, STYLE_BADGE, " filter: %s ", dash->settings.filter);
    if (dash->settings.paused) {
        widget_hint(pen, "Left Right", "step");
        pen_format(pen, STYLE_DIM, "(%zu of %zu) ", dash->settings.shown + 1, dash->history.count);
    }
    panes_draw_hints(dash, pen);
}

static void draw(struct pane *pane)
{
    const struct dashboard_state *dash = pane->dash;
    struct pen pen = pane_line(pane, 0);

    if (*dash->message) {
        pen.x++;
        pen_left(&pen, dash->message_is_error ? STYLE_ALERT : STYLE_GOOD, pen_room(&pen),
                 dash->message);
    } else if (dash->focus) {
        dash->focus->ops->prompt(dash->focus, &pen);
    } else {
        draw_hints(dash, &pen);
    }
}

static struct command key(struct pane *pane, struct input input)
{
    struct dashboard_state *dash = pane->dash;

    if (pane_has_focus(pane)) {
        dash->focus = NULL;
        if (input.key == 'y' || input.key == 'Y' || input.key == 'k')
            return (struct command){ACTION_QUIT, !dash->program_runs ? 0
                                                 : input.key == 'k'  ? SIGKILL
                                                                     : SIGTERM};
    } else if (input.binding == ' ') {
        dash->settings.paused = !dash->settings.paused && dash->history.count > 0;
    } else if (input.binding == '}') {
        return (struct command){ACTION_SEEK_TO, input.direction > 0 ? 1000 : 0};
    } else if (input.binding == INPUT_ESCAPE) {
        dash->settings.filter[0] = '\0';
        dash->notices_skipped = dash->notices->count;
        dash->settings.pinned = false;
    } else if (input.binding == 'q') {
        if (!dash->program_runs)
            return (struct command){ACTION_QUIT, 0};
        dash->focus = pane;
    }
    return COMMAND_NONE;
}

static void prompt(struct pane *pane, struct pen *pen)
{
    (void)pane;
    pen_text(pen, STYLE_BADGE, " End the program and quit? ");
    widget_hint(pen, "y", "yes (SIGTERM)");
    widget_hint(pen, "k", "kill (SIGKILL)");
    widget_hint(pen, "n", "no");
}

const struct pane_ops footer_pane = {.place = PANE_BOTTOM,
                                     .keys = keys,
                                     .measure = measure,
                                     .draw = draw,
                                     .key = key,
                                     .prompt = prompt};
