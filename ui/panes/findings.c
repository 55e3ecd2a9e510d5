/* Why the target is slow: the leading finding in one line, and all of them on a key. */
#include "core/why/findings.h"
#include "core/text.h"
#include "ui/pane.h"
#include "ui/widgets.h"

enum { WINDOW_S = 5, TEXT_INDENT = 15 };
/* With more threads, living or not, sampling costs too much to be done without a key. */
enum { UNASKED_THREADS_MAX = 256 };

struct findings_pane {
    bool is_open;       /* also while the help covers it */
    bool follows_waits; /* so that the line stays informed */
    bool was_asked;     /* to sample waits, or to stop */
    int scrolled, lines;

    struct findings findings; /* none while they are not needed */
    uint64_t start_ns, end_ns;
    unsigned resets;
    bool has_waits, is_final;
};

/* clang-format off */
static const struct binding keys[] = {
    {{0}, {'w'}, WHEN_ALWAYS, "w", "why is it slow? All findings; waits are sampled from then on", "why", .rank = 1},
    {{0}, {'W'}, WHEN_LIVE, "W", .help = "stop sampling waits for the findings"},
    {.keys = NULL},
};
/* clang-format on */

/* The last seconds, or after the end all that is kept; only those with waits, if the last has. */
static void load(struct findings_pane *own, const struct dashboard_state *dash)
{
    struct interval *const *intervals = dash->history.items;
    size_t last = dash->settings.shown, first = last;
    struct evidence evidence = {0};

    own->end_ns = intervals[last]->end_ns;
    own->has_waits = intervals[last]->waits.table ||
                     (last > 0 && own->is_final && intervals[last - 1]->waits.table);
    while (
        first > 0 && (intervals[first - 1]->waits.table || !own->has_waits) &&
        (own->is_final || own->end_ns - intervals[first - 1]->end_ns < (WINDOW_S - 0.1) * NS_PER_S))
        first--;
    own->start_ns = intervals[first]->end_ns - intervals[first]->length_ns;
    for (size_t position = first; position <= last; position++)
        evidence_add(&evidence, dash->model, intervals[position]);
    findings_free(&own->findings);
    findings_make(&own->findings, &evidence, &dash_columns(dash)->catalog->waits,
                  dash_columns(dash));
    evidence_free(&evidence);
}

static bool can_sample(const struct dashboard_state *dash)
{
    return !dash->playback && !*dash->ended;
}

/* Without waits, the line can only name busy threads. */
static bool are_needed(const struct findings_pane *own, const struct dashboard_state *dash)
{
    const struct interval *shown = dash_interval(dash);

    return shown && (own->is_open || own->has_waits || shown->waits.table ||
                     (can_sample(dash) &&
                      shown->total[EVENT_TASK_CLOCK].amount > 0.5 * (double)shown->length_ns));
}

/* Making them visits every thread, so with many threads the line is renewed less often. */
static uint64_t age_allowed_ns(const struct findings_pane *own, const struct dashboard_state *dash)
{
    const struct interval *shown = dash_interval(dash);
    bool is_eager = own->is_open || own->has_waits != (shown->waits.table != NULL);

    if (dash->settings.paused || (dash->playback && !dash->playback->playing))
        return 0;
    return clamp(is_eager ? 0 : 5 * (int)shown->live, 900, WINDOW_S * 1000 - 100) * NS_PER_MS;
}

static int measure(struct pane *pane, struct box room)
{
    struct dashboard_state *dash = pane->dash;
    struct findings_pane *own = pane->data;
    bool is_final = *dash->ended && !dash->settings.paused;

    if (!own->was_asked && dash->history.count > 0) {
        const struct interval *newest = dash->history.items[dash->history.count - 1];
        own->follows_waits =
            dash->samples_unasked && newest->live + newest->exited <= UNASKED_THREADS_MAX;
    }
    dash->wanted.stacks |= own->is_open;
    dash->wanted.waits |= own->follows_waits;
    if (!are_needed(own, dash)) {
        findings_free(&own->findings);
    } else if (own->findings.count == 0 || own->resets != dash->resets ||
               own->is_final != is_final ||
               dash_interval(dash)->end_ns - own->end_ns > age_allowed_ns(own, dash)) {
        own->resets = dash->resets;
        own->is_final = is_final;
        load(own, dash);
    }
    return room.height >= 16 && (own->has_waits || can_sample(dash));
}

static enum style style_of(enum cause cause)
{
    return cause == CAUSE_IDLE || cause == CAUSE_UNKNOWN ? STYLE_BAR : STYLE_BADGE;
}

static void draw_line(const struct findings_pane *own, const struct dashboard_state *dash,
                      struct pen pen)
{
    const struct finding *leading = own->findings.count ? own->findings.items : NULL;

    pen_text(&pen, STYLE_TITLE, " why ");
    if (!leading || (!own->has_waits && leading->cause == CAUSE_UNKNOWN)) {
        pen_text(&pen, STYLE_DIM,
                 dash->wanted.waits ? "Measuring…"
                                    : "Press w to find out what the threads are waiting for");
        return;
    }
    if (!own->has_waits)
        pen_at_end(&pen, STYLE_DIM, " w adds waits ");
    else if (own->findings.count > 1 && pen_room(&pen) > 90)
        pen_at_end(&pen, STYLE_DIM, " w shows more ");
    pen_format(&pen, style_of(leading->cause), " %s ", cause_names[leading->cause]);
    pen.x++;
    pen_left(&pen, STYLE_PLAIN, pen_room(&pen), leading->lines.items[0]);
}

/* Returns the line after it. */
static int draw_finding(const struct finding *finding, size_t rank, struct canvas *canvas,
                        struct box box, int line)
{
    struct pen pen = pen_at(canvas, box, line);

    pen_format(&pen, STYLE_BOLD, "%zu ", rank);
    pen_format(&pen, rank == 1 ? style_of(finding->cause) : STYLE_TITLE, " %s ",
               cause_names[finding->cause]);
    for (size_t i = 0; i < finding->lines.count; i++)
        line = widget_paragraph(canvas, box_indent(box, TEXT_INDENT), line,
                                i ? STYLE_PLAIN : STYLE_BOLD, finding->lines.items[i]);
    return line;
}

static void draw(struct pane *pane)
{
    const struct dashboard_state *dash = pane->dash;
    struct findings_pane *own = pane->data;
    const struct findings *findings = &own->findings;
    struct box box = pane->box;
    struct pen pen = pen_at(dash->canvas, box_take_top(&box, 1), 0);
    char start[CELL_MAX], end[CELL_MAX];

    if (!pane_has_focus(pane)) {
        draw_line(own, dash, pen);
        return;
    }
    widget_clock(own->start_ns, false, start);
    widget_clock(own->end_ns, false, end);
    pen_format(&pen, STYLE_BAR, " WHY  from %s to %s", start, end);
    if (own->has_waits)
        pen_format(&pen, STYLE_BAR, ": %zu of %zu threads were idle", findings->idle_threads,
                   findings->threads);
    pen_repeat(&pen, STYLE_BAR, " ", pen_room(&pen));
    box = box_indent(box, 1);
    int line = 1 - own->scrolled;
    if (!own->has_waits && can_sample(dash)) {
        widget_paragraph(dash->canvas, box, 1, STYLE_PLAIN,
                         dash->settings.paused ? "The display is paused; space resumes it."
                                               : "Sampling waits and stacks…");
        return;
    }
    for (size_t i = 0; i < findings->count; i++)
        line = draw_finding(&findings->items[i], i + 1, dash->canvas, box, line) + 1;
    if (findings->ruled_out)
        line = widget_paragraph(dash->canvas, box, line, STYLE_PLAIN, findings->ruled_out);
    for (size_t i = 0; i < findings->limits.count; i++)
        line = widget_paragraph(dash->canvas, box, line, STYLE_WARN, findings->limits.items[i]);
    own->lines =
        widget_paragraph(dash->canvas, box, line, STYLE_WARN, dash->stacks_refused) + own->scrolled;
}

static struct command key(struct pane *pane, struct input input)
{
    struct findings_pane *own = pane->data;
    int page = pane->box.height - 1;

    if (pane_has_focus(pane) && pane_passes_on(input))
        return (struct command){ACTION_PASS_ON, 0};
    if (input.binding != 'W' || pane_has_focus(pane))
        pane_toggle(pane, input);
    own->is_open = pane_has_focus(pane);
    own->was_asked = true;
    own->follows_waits = input.binding != 'W';
    own->scrolled = own->is_open ? clamp(own->scrolled + keys_motion(input.key, own->lines, page),
                                         0, own->lines - page)
                                 : 0;
    return COMMAND_NONE;
}

static void close_pane(struct pane *pane)
{
    findings_free(&((struct findings_pane *)pane->data)->findings);
}

const struct pane_ops findings_pane = {.covers = true,
                                       .keys = keys,
                                       .data_size = sizeof(struct findings_pane),
                                       .measure = measure,
                                       .draw = draw,
                                       .key = key,
                                       .prompt = pane_prompt_scroll,
                                       .close = close_pane};
