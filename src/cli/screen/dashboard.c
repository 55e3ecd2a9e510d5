#include "cli/screen/dashboard.h"

#include "cli/screen/capture.h"
#include "cli/screen/snapshot.h"
#include "cli/screen/tabs.h"
#include "cli/screen/terminal_guard.h"
#include "collect/clock.h"
#include "core/memory.h"
#include "ui/pane.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FRAME_NS (40 * NS_PER_MS)
#define AWAY_NS (250 * NS_PER_MS)
#define OUTPUT_NS NS_PER_S
#define MESSAGE_NS (6 * NS_PER_S)

struct dashboard {
    struct dashboard_host host;
    struct playback *playback;
    const struct wall_clock *clock;
    struct terminal terminal;
    struct capture capture;
    struct dashboard_state dash;
    struct tabs tabs;
    struct sampling_wanted sampled; /* what the host was last asked for */

    /* A drawing that was put off. */
    struct loop_timer timer;
    uint64_t due_ns; /* 0 if there is none */
    uint64_t drawn_ns, input_ns;
    uint64_t self_since_ns, self_cpu_ns;
};

const struct option_spec dashboard_options[] = {
    {0, "mouse", NULL, option_flag, 0, .help = "let clicks select rows, headings and tabs"},
    {0},
};

bool dashboard_possible(void)
{
    return terminal_in_foreground();
}

/* The first span is left out, as it holds the cost of starting. */
static void measure_self(struct dashboard *dashboard, uint64_t now_ns)
{
    uint64_t span_ns = now_ns - dashboard->self_since_ns, cpu_ns = 0;

    if (dashboard->self_cpu_ns && span_ns < 700 * NS_PER_MS)
        return;
    clock_read(CLOCK_PROCESS_CPUTIME_ID, &cpu_ns);
    if (dashboard->self_cpu_ns)
        dashboard->dash.self_pct =
            100.0 * (double)(cpu_ns - dashboard->self_cpu_ns) / (double)span_ns;
    dashboard->self_since_ns = now_ns;
    dashboard->self_cpu_ns = cpu_ns;
}

static void draw_at(struct dashboard *dashboard, uint64_t due_ns)
{
    if (dashboard->due_ns && dashboard->due_ns <= due_ns)
        return;
    dashboard->due_ns = due_ns;
    uint64_t now_ns = clock_now();
    loop_timer_set(&dashboard->timer, due_ns > now_ns ? due_ns - now_ns : 1, 0);
}

static void draw(void *context)
{
    struct dashboard *dashboard = context;
    struct dashboard_state *dash = &dashboard->dash;
    struct canvas *canvas = terminal_canvas(&dashboard->terminal);

    dashboard->due_ns = 0;
    /* No signal tells a running job that it is back in the foreground, and no tick may come. */
    if (!canvas && !dashboard->terminal.lost)
        draw_at(dashboard, clock_now() + AWAY_NS);
    if (!canvas)
        return;
    dashboard->drawn_ns = clock_now();
    const struct interval *shown = dash_interval(dash);
    wall_clock_local(dashboard->clock, shown ? shown->end_ns : 0, dash->time_of_day);
    if (!dashboard->playback && dash->history.count > 0)
        measure_self(dashboard, dashboard->drawn_ns);
    if (!dash->message_is_error && dashboard->drawn_ns > dashboard->input_ns + MESSAGE_NS)
        dash->message[0] = '\0';
    panes_measure(dash);
    /* A drawing may be part of a tick, in which the counters must not change. */
    if (dash->wanted.waits != dashboard->sampled.waits)
        draw_at(dashboard, dashboard->drawn_ns);
    tabs_check_picker(&dashboard->tabs);
    panes_draw(dash);
    screen_show(&dashboard->terminal.display);
}

void dashboard_draw(struct dashboard *dashboard)
{
    uint64_t due_ns = dashboard->drawn_ns + FRAME_NS;

    if (clock_now() >= due_ns)
        draw(dashboard);
    else
        draw_at(dashboard, due_ns);
}

/* Where ticks come often enough, they show the output at no further cost. */
static void on_output(void *context)
{
    struct dashboard *dashboard = context;

    if (*dashboard->dash.ended || dashboard->dash.interval_ns > OUTPUT_NS)
        draw_at(dashboard, dashboard->drawn_ns + OUTPUT_NS);
}

static void change_interval(struct dashboard *dashboard, int direction)
{
    static const uint64_t steps_ms[] = {10,   20,   50,   100,   250,   500,
                                        1000, 2000, 5000, 10000, 30000, 60000};
    uint64_t *interval_ns = &dashboard->dash.interval_ns;

    for (size_t i = 0; i < COUNT_OF(steps_ms) && !*dashboard->dash.ended; i++) {
        uint64_t step_ns = steps_ms[direction > 0 ? i : COUNT_OF(steps_ms) - 1 - i] * NS_PER_MS;
        if (direction > 0 ? step_ns > *interval_ns : step_ns < *interval_ns) {
            *interval_ns = step_ns;
            dashboard->host.set_interval(dashboard->host.context, step_ns);
            return;
        }
    }
}

static void control_replay(struct dashboard *dashboard, struct command command)
{
    const struct dashboard_host *host = &dashboard->host;
    const struct interval *interval = dash_interval(&dashboard->dash);
    struct playback *playback = dashboard->playback;
    double now_ns = interval ? (double)interval->end_ns : 0,
           length_ns = (double)playback->length_ns;
    double start_ns = interval ? now_ns - (double)interval->length_ns : 0;

    switch (command.action) {
    case ACTION_PLAY:
        if (!playback->playing && now_ns >= length_ns)
            host->seek(host->context, 0);
        playback->playing ^= true;
        break;
    case ACTION_SPEED:
        playback->speed = fmin(fmax(ldexp(playback->speed, command.argument), 0.125), 1024);
        break;
    case ACTION_STEP:
        playback->playing = false;
        if (command.argument > 0)
            host->step(host->context);
        else
            host->seek(host->context, (uint64_t)fmax(start_ns, 0));
        break;
    case ACTION_SEEK:
        host->seek(host->context,
                   (uint64_t)(command.argument > 0
                                  ? now_ns + length_ns / 20
                                  : fmax(fmin(now_ns - length_ns / 20, start_ns), 0)));
        break;
    case ACTION_SEEK_TO:
        host->seek(host->context, (uint64_t)(length_ns * command.argument / 1000));
        break;
    default:
        return;
    }
    host->pace(host->context);
}

static void run_command(struct dashboard *dashboard, struct command command)
{
    const struct dashboard_host *host = &dashboard->host;
    struct dashboard_state *dash = &dashboard->dash;

    switch (command.action) {
    case ACTION_TAB:
        tabs_open(&dashboard->tabs, command.argument);
        break;
    case ACTION_LIST_EVENTS:
        tabs_open_picker(&dashboard->tabs);
        break;
    case ACTION_TOGGLE:
        tabs_toggle(&dashboard->tabs);
        break;
    case ACTION_SNAPSHOT:
        snapshot_save(dash, dashboard->clock);
        break;
    case ACTION_INTERVAL:
        change_interval(dashboard, command.argument);
        break;
    case ACTION_MARK:
        if (*dash->ended)
            break;
        host->mark(host->context);
        dash_say(dash, false, "Marked: the detail pane compares before with after, until z");
        break;
    case ACTION_QUIT:
        if (command.argument) {
            dash_say(dash, true, "Waiting for the program to end; q and then k kills it");
            host->end_program(host->context, command.argument);
        } else {
            host->quit(host->context);
        }
        break;
    default:
        if (dashboard->playback)
            control_replay(dashboard, command);
    }
}

static void follow_wanted(struct dashboard *dashboard)
{
    const struct sampling_wanted before = dashboard->sampled;
    const struct dashboard_host *host = &dashboard->host;
    struct dashboard_state *dash = &dashboard->dash;
    struct error error;

    dashboard->sampled = dash->wanted;
    if (dash->wanted.stacks != before.stacks && host->sample_stacks)
        text_copy(dash->stacks_refused, sizeof dash->stacks_refused,
                  host->sample_stacks(host->context, dash->wanted.stacks, &error) ? ""
                                                                                  : error.text);
    if (dash->wanted.waits != before.waits)
        tabs_count(&dashboard->tabs);
}

static void on_input(void *context, struct input input)
{
    struct dashboard *dashboard = context;

    dashboard->input_ns = clock_now();
    panes_measure(&dashboard->dash);
    run_command(dashboard, panes_input(&dashboard->dash, input));
    panes_measure(&dashboard->dash);
    follow_wanted(dashboard);
}

static void on_timer(void *context)
{
    follow_wanted(context);
    draw(context);
}

/* Signal 0 has the host take its last reading, while the program's threads are still there. */
static void before_interrupt(void *context)
{
    const struct dashboard *dashboard = context;

    dashboard->host.end_program(dashboard->host.context, 0);
}

static void on_loss(void *context)
{
    const struct dashboard *dashboard = context;

    dashboard->host.quit(dashboard->host.context);
}

static void set_up_state(struct dashboard *dashboard, const struct dashboard_request *request)
{
    struct dashboard_state *dash = &dashboard->dash;

    dash->canvas = &dashboard->terminal.display.canvas;
    dash->model = request->model;
    dash->notices = &request->selection->notices;
    dash->playback = request->playback;
    dash->program_runs = request->host.end_program != NULL;
    dash->situation = request->playback    ? WHEN_REPLAYING
                      : dash->program_runs ? WHEN_LAUNCHED
                                           : WHEN_ATTACHED;
    text_copy(dash->title, sizeof dash->title, request->title ? request->title : "");
    text_clean(dash->title);
    dash->source = request->source;
    dash->interval_ns = request->interval_ns;
    dash->self_pct = NAN;
    dash->settings.by = request->by;
    dash->settings.is_flat = request->is_flat;
    dash->samples_unasked = request->samples_unasked;
    dashboard->clock = request->clock;
    dash->saves_cmdline = request->saves_cmdline;
    dash->settings.active_only = request->active_only;
    dashboard->tabs = (struct tabs){dash, &dashboard->host, request->selection, NULL};
    tabs_init(&dashboard->tabs);
    /* The cause of an empty view stands above its table. */
    const char *why_empty = request->selection->columns->why_empty;
    for (size_t i = 0; *why_empty && i < dash->notices->count; i++)
        if (strstr(dash->notices->items[i], why_empty))
            dash->notice_states[i] = NOTICE_DISMISSED;
    panes_open(dash);
}

struct dashboard *dashboard_open(const struct dashboard_request *request, struct error *error)
{
    struct dashboard *dashboard = mem_alloc(1, sizeof *dashboard);
    struct terminal *terminal = &dashboard->terminal;
    bool launches = request->host.end_program != NULL;

    dashboard->host = request->host;
    dashboard->playback = request->playback;
    set_up_state(dashboard, request);
    *terminal = (struct terminal){
        .on_input = on_input, .on_change = draw, .on_loss = on_loss, .context = dashboard};
    terminal->before_interrupt = launches ? before_interrupt : NULL;
    dashboard->timer.expired = (struct loop_handler){on_timer, dashboard};
    if (!terminal_open(terminal, request->loop, request->mouse, error) ||
        !loop_timer_open(request->loop, &dashboard->timer, error) ||
        (launches && !capture_open(&dashboard->capture, request->loop, &dashboard->dash.output,
                                   terminal->backup.fd, error))) {
        dashboard_close(dashboard);
        return NULL;
    }
    if (terminal->display.unknown_terminal)
        dash_say(&dashboard->dash, true, "TERM is '%.30s', which terminfo lacks; drawing as %s",
                 terminal->display.unknown_terminal, FALLBACK_TERMINAL);
    dashboard->capture.on_output = on_output;
    dashboard->capture.context = dashboard;
    terminal_guard_start(&terminal->backup, launches ? dashboard->capture.master : -1);
    return dashboard;
}

void dashboard_streams(const struct dashboard *dashboard, int streams[3])
{
    for (int stream = 0; stream < 3; stream++)
        streams[stream] = terminal_is(stream) ? dashboard->capture.slave : 0;
}

void dashboard_add(struct dashboard *dashboard, struct interval *interval)
{
    dash_add(&dashboard->dash, interval);
}

void dashboard_reset(struct dashboard *dashboard, const struct model *model)
{
    interval_free(dash_reset(&dashboard->dash));
    dashboard->dash.model = model;
}

enum row_kind dashboard_grouping(const struct dashboard *dashboard)
{
    return dashboard->dash.settings.by;
}

void dashboard_alert(struct dashboard *dashboard, const char *text)
{
    dash_say(&dashboard->dash, true, "%s", text);
}

bool dashboard_has_shown(const struct dashboard *dashboard, size_t notice)
{
    return dashboard->dash.notice_states[notice] != NOTICE_NEW;
}

void dashboard_finish(struct dashboard *dashboard, const char *reason, bool program_runs)
{
    struct dashboard_state *dash = &dashboard->dash;

    capture_drain(&dashboard->capture);
    text_copy(dash->ended, sizeof dash->ended, reason);
    dash->program_runs = program_runs;
    if (!dash->settings.paused)
        settings_set_rate(&dash->settings, RATE_NONE);
    draw(dashboard);
}

struct interval *dashboard_close(struct dashboard *dashboard)
{
    if (!dashboard)
        return NULL;
    struct interval *newest = dash_reset(&dashboard->dash);
    loop_timer_close(dashboard->terminal.loop, &dashboard->timer);
    terminal_leave(&dashboard->terminal);
    capture_close(&dashboard->capture, dashboard->terminal.file);
    terminal_close(&dashboard->terminal);
    tabs_free(&dashboard->tabs);
    panes_close(&dashboard->dash);
    dash_free(&dashboard->dash);
    free(dashboard);
    return newest;
}
