/* The selected row's functions, as a list or a flame graph, and what their shares rest on. */
#include "core/text.h"
#include "ui/flame_graph.h"
#include "ui/function_list.h"
#include "ui/pane.h"
#include "ui/row_profile.h"
#include "ui/widgets.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { FEW_SAMPLES = 400 };

struct functions {
    bool is_open; /* also while the help covers it */
    bool shows_flame, is_typing;
    bool is_loaded; /* the list or the graph, whichever is shown, is of the present profile */
    char name[TASK_NAME_MAX + 2 * CELL_MAX], query[QUERY_MAX];
    struct row_profile rows;
    struct function_list list;
    struct flame_graph flame;
};

/* clang-format off */
static const struct binding keys[] = {
    {{0}, {'p'}, WHEN_ALWAYS, "p", "profile: the selected row's functions", .hint = "functions"},
    {.keys = NULL},
};
/* clang-format on */

/* clang-format off */
static const struct binding focus_keys[] = {
    {{0}, {'f'}, WHEN_ALWAYS, "f", "the flame graph, or the list", .hint = "flame/list"},
    {{0}, {'b'}, WHEN_ALWAYS, "b", "add or remove the time spent blocked", "blocked", .rank = 1},
    {{0}, {'/'}, WHEN_ALWAYS, "/", "search by function or module", "search", .rank = 1},
    {{INPUT_UP, 'k'}, {INPUT_DOWN, 'j'}, WHEN_ALWAYS, "Up Down", .help = "select a function; in the graph, its caller or its widest callee"},
    {{INPUT_LEFT, 'h'}, {INPUT_RIGHT, 'l'}, WHEN_ALWAYS, "Left Right", .help = "go to its callers or callees; in the graph, to its neighbour"},
    {{0}, {INPUT_ENTER}, WHEN_ALWAYS, "Enter", "select that caller or callee; in the graph, zoom in", "go/zoom", .rank = 2},
    {{'<', ','}, {'>', '.'}, WHEN_ALWAYS, "< >", "sort by SELF%, in the function itself, or TOTAL%, with all that it calls", "sort", .rank = 4},
    {{0}, {'z'}, WHEN_ALWAYS, "z", "drop the samples so far", "restart", .rank = 5},
    {{0}, {INPUT_ESCAPE}, WHEN_ALWAYS, "Esc", "clear the search, zoom out, or go back", .hint = "back"},
    {{0}, {0}, WHEN_ALWAYS, "?", .hint = "help"},
    {.keys = NULL},
};
/* clang-format on */

static void load(struct functions *own)
{
    if (own->shows_flame)
        flame_graph_load(&own->flame, &own->rows.profile);
    else
        function_list_load(&own->list, &own->rows.profile, own->query);
    own->is_loaded = true;
}

static int measure(struct pane *pane, struct box room)
{
    struct functions *own = pane->data;

    (void)room;
    if (!own->is_open)
        return 0;
    pane->dash->wanted.stacks = true;
    pane->dash->wanted.waits |= own->rows.with_blocked;
    if (row_profile_update(&own->rows, pane->dash) || !own->is_loaded)
        load(own);
    return 0;
}

static void draw_title(const struct functions *own, struct pen pen)
{
    const struct profile *profile = &own->rows.profile;
    const struct sampling *sampling = &profile->stacks.sampling;
    char start[CELL_MAX], end[CELL_MAX], text[4 * CELL_MAX];

    widget_clock(own->rows.start_ns, false, start);
    widget_clock(own->rows.end_ns, false, end);
    snprintf(text, sizeof text, " %s to %s ", start, end);
    if (own->rows.end_ns && pen_room(&pen) >= 72)
        pen_at_end(&pen, STYLE_BAR, text);
    snprintf(text, sizeof text, " %" PRIu64 " sample%s ", profile->samples,
             profile->samples == 1 ? "" : "s");
    pen_at_end(&pen, STYLE_BAR_ACTIVE, text);
    pen_format(&pen, STYLE_BAR, " FUNCTIONS of %s", own->name);
    if (*sampling->event)
        pen_format(&pen, STYLE_BAR, " by %s", sampling->event);
    pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
}

/* What the shares are of, and all that makes them less certain. */
static void write_basis(const struct functions *own, struct buffer *text)
{
    const struct profile *profile = &own->rows.profile;
    const struct sampling *sampling = &profile->stacks.sampling;

    if (!own->rows.with_blocked)
        buffer_format(text, "Shares of %s at %u Hz",
                      *sampling->event ? sampling->event : "CPU time", sampling->hz);
    else if (sampling->hz)
        buffer_format(text, "Shares of running and blocked time, %.1f%% blocked",
                      profile_pct(profile, profile->blocked));
    else
        buffer_text(text, "Shares of blocked time alone, as running threads are not sampled");
    if (profile->kernel)
        buffer_format(text, "; %.1f%% in the kernel", profile_pct(profile, profile->kernel));
    if (profile->not_sampled)
        buffer_format(text, "; %.1f%% not sampled", profile_pct(profile, profile->not_sampled));
    if (profile->cut_short)
        buffer_format(text, "; %" PRIu64 " stacks ended early", profile->cut_short);
    if (sampling->lost)
        buffer_format(text, "; %" PRIu64 " samples lost among all threads", sampling->lost);
    if (sampling->throttled)
        buffer_format(text, "; throttled %" PRIu64 " times", sampling->throttled);
    /* The widest 95% interval, which is that of a share of one half. */
    if (profile->samples > 0 && profile->samples < FEW_SAMPLES)
        buffer_format(text, "; few samples: within %.0f points",
                      98 / sqrt((double)profile->samples));
}

static const char *why_empty(const struct functions *own, const struct dashboard_state *dash)
{
    if (own->rows.end_ns)
        return own->rows.with_blocked
                   ? "No samples of this row yet."
                   : "No samples: it has hardly run. Press b to see where it is blocked.";
    if (*dash->stacks_refused && !own->rows.with_blocked)
        return "Press b for blocked stacks, which need no perf_event.";
    if (dash->playback)
        return own->rows.with_blocked ? "The recording has no blocked stacks here. Make one with "
                                        "pptop profile --wall --record FILE."
                                      : "The recording has no samples here. Make one with "
                                        "--stacks, or with pptop profile --record FILE.";
    if (*dash->ended)
        return "Measuring has ended, and these stacks were not sampled. Start with --stacks to "
               "sample from the beginning.";
    return dash->settings.paused ? "The display is paused; space resumes it."
                                 : "Sampling… The first functions appear when the interval ends.";
}

static void draw(struct pane *pane)
{
    struct functions *own = pane->data;
    const struct dashboard_state *dash = pane->dash;
    const struct profile *profile = &own->rows.profile;
    struct box box = pane->box;
    struct buffer basis = {0};

    draw_title(own, pen_at(dash->canvas, box_take_top(&box, 1), 0));
    if (profile->weight == 0) {
        box = box_indent(box, 2);
        int line = widget_paragraph(dash->canvas, box, 1, STYLE_WARN, dash->stacks_refused);
        widget_paragraph(dash->canvas, box, line + (line > 1), STYLE_PLAIN, why_empty(own, dash));
        return;
    }
    write_basis(own, &basis);
    bool is_doubtful = profile->stacks.sampling.lost || profile->stacks.sampling.throttled ||
                       profile->samples < FEW_SAMPLES || profile->cut_short > profile->samples / 10;
    box_take_top(&box,
                 widget_paragraph(dash->canvas, box_indent(box, 1), 0,
                                  is_doubtful ? STYLE_WARN : STYLE_DIM, buffer_string(&basis)));
    buffer_free(&basis);
    if (own->shows_flame)
        flame_graph_draw(&own->flame, profile, own->query, dash->canvas, box);
    else
        function_list_draw(&own->list, profile, dash->canvas, box);
}

static void close_pane(struct pane *pane)
{
    struct functions *own = pane->data;

    row_profile_clear(&own->rows);
    function_list_free(&own->list);
    flame_graph_free(&own->flame);
    *own = (struct functions){.shows_flame = own->shows_flame};
}

/* Samples belong to threads, so a region or the unattributed rest opens those of all threads. */
static void open_pane(struct pane *pane)
{
    struct functions *own = pane->data;
    const struct row *row = dash_selected(pane->dash);
    struct buffer name = {0};

    own->is_open = true;
    own->rows.row.kind = ROW_TOTAL;
    if (row && row_kinds[row->kind].groups_threads) {
        own->rows.row = row_id_of(row);
        present_name(&name, row);
        buffer_format(&name, " %.0d", row_number(row));
    }
    text_copy(own->name, sizeof own->name,
              name.length ? text_trim(buffer_string(&name)) : "all threads");
    buffer_free(&name);
}

static void move(struct functions *own, int key)
{
    if (own->shows_flame)
        flame_graph_key(&own->flame, key);
    else if (function_list_key(&own->list, &own->rows.profile, key))
        own->query[0] = '\0';
}

/* Undoes one step. False if there is none left but to close the pane. */
static bool go_back(struct functions *own)
{
    if (*own->query)
        own->query[0] = '\0';
    else if (own->shows_flame && own->flame.zoomed)
        own->flame.zoomed = 0;
    else if (!own->shows_flame && own->list.current != LIST_FUNCTIONS)
        own->list.current = LIST_FUNCTIONS;
    else
        return false;
    return true;
}

static struct command key(struct pane *pane, struct input input)
{
    struct functions *own = pane->data;
    struct dashboard_state *dash = pane->dash;

    own->is_loaded = false;
    if (own->is_typing) {
        own->is_typing = keys_edit(own->query, sizeof own->query, input.key);
        if (own->is_typing || input.key == INPUT_ENTER ||
            (input.key == INPUT_ESCAPE && !*own->query))
            return COMMAND_NONE;
    }
    if (input.binding == INPUT_ESCAPE && go_back(own))
        return COMMAND_NONE;
    if (pane_toggle(pane, input)) {
        (pane_has_focus(pane) ? open_pane : close_pane)(pane);
        return COMMAND_NONE;
    }
    switch (input.binding) {
    case 'f':
        own->shows_flame ^= true;
        break;
    case 'b':
        own->rows.with_blocked ^= true;
        row_profile_clear(&own->rows);
        break;
    case 'z':
        dash->settings.since = dash_interval(dash) ? dash_interval(dash)->index + 1 : 0;
        row_profile_clear(&own->rows);
        break;
    case '/':
        own->is_typing = true;
        break;
    case '>':
        own->list.by_total ^= true;
        break;
    case INPUT_RIGHT:
        move(own, input.direction > 0 ? INPUT_RIGHT : INPUT_LEFT);
        break;
    default:
        if (pane_passes_on(input))
            return (struct command){ACTION_PASS_ON, 0};
        move(own, input.key);
    }
    return COMMAND_NONE;
}

static void prompt(struct pane *pane, struct pen *pen)
{
    const struct functions *own = pane->data;

    if (own->is_typing) {
        widget_query(pen, "search", own->query);
        return;
    }
    if (*own->query)
        pen_format(pen, STYLE_BADGE, " search: %s ", own->query);
    panes_draw_hints(pane->dash, pen);
}

const struct pane_ops functions_pane = {.covers = true,
                                        .keys = keys,
                                        .focus_keys = focus_keys,
                                        .title = "KEYS AMONG FUNCTIONS",
                                        .data_size = sizeof(struct functions),
                                        .measure = measure,
                                        .draw = draw,
                                        .key = key,
                                        .prompt = prompt,
                                        .close = close_pane};
