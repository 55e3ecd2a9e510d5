#include "cli/screen/live_screen.h"

#include "cli/messages.h"
#include "cli/screen/terminal.h"
#include "collect/trial_plans.h"
#include "core/memory.h"
#include "core/rows/frame_merge.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* How soon the screen gets its first figures, and those of a new view. */
#define PREVIEW_NS (100 * NS_PER_MS)

static struct session *session_of(void *context)
{
    return ((struct live_screen *)context)->session;
}

static void quit(void *context)
{
    ((struct live_screen *)context)->leaving = true;
}

static void end_program(void *context, int signal)
{
    ((struct live_screen *)context)->ending = true;
    session_signal_program(session_of(context), signal);
}

static struct columns *make_columns(void *context, const struct view *view, struct error *error)
{
    const struct selection *selection = session_of(context)->selection;

    return chain_columns(&selection->chain, &selection->catalog, (struct column_request){0}, view,
                         error);
}

static bool is_empty(void *context, const struct view *view)
{
    const struct selection *selection = session_of(context)->selection;

    return chain_view_is_empty(&selection->chain, &selection->catalog, view);
}

static void list_events(void *context, event_visitor *visit, void *visitor_context)
{
    const struct backend_chain *chain = &session_of(context)->selection->chain;

    for (size_t source = 0; source < SOURCES; source++)
        if (chain->backends[source])
            chain->backends[source]->list(visit, visitor_context);
}

/* It is tried as a view of one column, on a schema of its own: the real one only ever grows. */
static bool can_count(void *context, const char *name, struct error *error)
{
    const struct session *session = session_of(context);
    struct backend_chain trial = session->selection->chain;

    trial.schema = mem_alloc(1, sizeof *trial.schema);
    schema_init(trial.schema);
    const struct view view = {
        .name = "picked", .help = "", .columns = (char *)name, .fallback = ""};
    struct columns *columns = chain_columns(&trial, &session->selection->catalog,
                                            (struct column_request){0}, &view, error);
    bool ok = columns &&
              (!*columns->why_empty || error_set(error, ERROR_USAGE, "%s", columns->why_empty));
    for (size_t i = 0; ok && i < trial.schema->count; i++)
        if (event_is_of(&trial.schema->events[i], GENERIC_HEAP) && !session->target.follow.alloc)
            ok = error_set(error, ERROR_USAGE, "it needs a launch with --alloc");
    columns_free(columns);
    free(trial.schema);
    return ok;
}

static void add_interval(struct live_screen *screen, struct frame frame)
{
    if (screen->has_preview) {
        dashboard_reset(screen->dashboard, &screen->model);
        model_free(&screen->model);
        model_init(&screen->model, &screen->session->selection->schema);
    }
    frame.marked = screen->marked;
    screen->marked = screen->has_preview = false;
    dashboard_add(screen->dashboard, model_apply(&screen->model, &frame));
    frame_free(&screen->held);
}

/* Figures that change faster cannot be read, and drawing costs more than sampling does. */
static void show_interval(struct live_screen *screen, const struct frame *frame)
{
    uint64_t per_draw = (250 * NS_PER_MS + screen->interval_ns - 1) / screen->interval_ns;

    add_interval(screen, *frame);
    if (screen->model.intervals == 1 || screen->model.intervals % per_draw == 0)
        dashboard_draw(screen->dashboard);
}

static void take_reading(void *context, const struct frame *frame, bool ends_interval)
{
    struct live_screen *screen = context;
    bool shows = ends_interval && !screen->has_own_pace;

    if (!shows || screen->held.event_count > 0) {
        frame_merge(&screen->held, frame);
        frame = &screen->held;
    }
    if (shows)
        show_interval(screen, frame);
}

/* The preview's readings stay held, so that the first interval is as long as the others. */
static void on_timer(void *context)
{
    struct live_screen *screen = context;

    session_read(screen->session);
    if (screen->has_own_pace) {
        show_interval(screen, &screen->held);
    } else if (screen->model.intervals == 0) {
        screen->has_preview = true;
        dashboard_add(screen->dashboard, model_apply(&screen->model, &screen->held));
        dashboard_draw(screen->dashboard);
    }
}

/* What happens on the screen changes no output, and uses up no interval of -n. */
static void set_pace(struct live_screen *screen, uint64_t first_ns)
{
    struct session *session = screen->session;

    screen->has_own_pace = session_has_outputs(session);
    loop_timer_set(screen->has_own_pace ? &screen->timer : &session->loop.timer, first_ns,
                   screen->interval_ns);
}

static void count_columns(void *context, const struct columns *columns)
{
    struct live_screen *screen = context;
    struct notices *notices = &screen->session->selection->notices;
    struct error error;

    if (!screen->session->monitor)
        return;
    /* Counters are about to be closed, so what they hold is shown first. */
    session_read(screen->session);
    add_interval(screen, screen->held);
    size_t known = notices->count;
    if (!session_count_columns(screen->session, columns, &error))
        dashboard_alert(screen->dashboard, error.text);
    notices_merge(notices, known);
    set_pace(screen, screen->interval_ns < PREVIEW_NS ? screen->interval_ns : PREVIEW_NS);
}

static bool sample_stacks(void *context, bool on, struct error *error)
{
    struct live_screen *screen = context;
    struct session *session = screen->session;

    if (!session->monitor)
        return true;
    if (screen->samples_stacks)
        sampler_stop(session->sampler);
    screen->samples_stacks =
        on && sampler_start(session->sampler, monitor_threads(session->monitor), error);
    return screen->samples_stacks == on;
}

static void set_interval(void *context, uint64_t interval_ns)
{
    ((struct live_screen *)context)->interval_ns = interval_ns;
    set_pace(context, interval_ns);
}

static void mark(void *context)
{
    struct live_screen *screen = context;

    screen->marked = screen->session->marked = true;
}

static bool begin(void *context, struct error *error)
{
    struct live_screen *screen = context;

    (void)error;
    if (screen->interval_ns > PREVIEW_NS * 3 / 2)
        loop_timer_set(&screen->timer, PREVIEW_NS, 0);
    dashboard_draw(screen->dashboard);
    return true;
}

static bool end(void *context, struct error *error)
{
    struct live_screen *screen = context;
    const struct session *session = screen->session;

    (void)error;
    loop_timer_set(&screen->timer, 0, 0);
    if (screen->held.event_count > 0)
        add_interval(screen, screen->held);
    screen->leaving |= session->count && session->model->intervals == session->count;
    return true;
}

/* Once when measuring stops, and again if the program ends after that. */
static void show_end(struct live_screen *screen)
{
    const struct session *session = screen->session;
    bool runs = session->launch.pid != 0;
    char reason[64] = "ENDED";

    if (screen->end_shown && screen->program_ran == runs)
        return;
    screen->end_shown = true;
    screen->program_ran = runs;
    if (session->failed || runs)
        text_copy(reason, sizeof reason, "NOT MEASURING");
    else if (session->target.program)
        snprintf(reason, sizeof reason, "EXITED %d", session->outcome.status);
    dashboard_finish(screen->dashboard, reason, runs);
}

static void update(void *context)
{
    struct live_screen *screen = context;
    struct session *session = screen->session;

    if (session->failed && !screen->failure_shown)
        dashboard_alert(screen->dashboard, session->failure.text);
    screen->failure_shown = session->failed;
    screen->leaving |=
        session->abandoned || ((screen->ending || session->signal) && !session->launch.pid);
    if (!screen->leaving) {
        if (!session->monitor)
            show_end(screen);
        /* The exit summary may show cgroups too. */
        else if (!session_has_outputs(session) && session->outputs.by != ROW_CGROUP)
            process_details_hide_cgroups(&session->details,
                                         dashboard_grouping(screen->dashboard) != ROW_CGROUP);
        return;
    }
    /* A launched program is measured to its end, with or without a screen. */
    if (!session->target.program)
        session_stop(session);
    live_screen_close(screen);
}

bool live_screen_open(struct live_screen *screen, struct session *session, bool mouse,
                      struct error *error)
{
    struct buffer title = {0};

    target_describe(&session->target, &title);
    const struct dashboard_request request = {
        .host = {.context = screen,
                 .quit = quit,
                 .make_columns = make_columns,
                 .is_empty = is_empty,
                 .list_events = list_events,
                 .can_count = can_count,
                 .count_columns = count_columns,
                 .sample_stacks = sample_stacks,
                 .set_interval = set_interval,
                 .mark = mark,
                 .end_program = session->target.program ? end_program : NULL},
        .loop = &session->loop,
        .selection = session->selection,
        .model = &screen->model,
        .source = chain_name(session->chain),
        .interval_ns = session->interval_ns,
        .by = session->outputs.by,
        .active_only = session->outputs.active,
        .mouse = mouse,
        .title = process_query_is_given(&session->target.query) ? buffer_string(&title) : NULL,
        .samples_unasked = !session->target.query.all && !session_has_outputs(session),
        .is_flat = session->target.query.all,
        .clock = &session->outputs.facts.clock,
        .saves_cmdline = session->outputs.cmdline,
    };

    *screen = (struct live_screen){.session = session,
                                   .hooks = {screen, take_reading, update},
                                   .timer.expired = {on_timer, screen},
                                   .interval_ns = session->interval_ns};
    model_init(&screen->model, &session->selection->schema);
    if (loop_timer_open(&session->loop, &screen->timer, error))
        screen->dashboard = dashboard_open(&request, error);
    buffer_free(&title);
    if (!screen->dashboard)
        return false;
    session->screen = &screen->hooks;
    session->outputs.loop = &session->loop;
    dashboard_streams(screen->dashboard, session->streams);
    session_listen(session, (struct listener){screen, .begin = begin, .end = end});
    return true;
}

void live_screen_close(struct live_screen *screen)
{
    struct session *session = screen->session;

    if (!screen->dashboard)
        return;
    const struct notices *notices = &session->selection->notices;
    sample_stacks(screen, false, NULL);
    /* A log gets every notice, and so does a user whose screen was closed by -n. */
    bool repeats = session->count || !terminal_is(STDERR_FILENO), was_shown[NOTICES_MAX];
    for (size_t i = 0; i < NOTICES_MAX; i++)
        was_shown[i] = dashboard_has_shown(screen->dashboard, i);
    interval_free(dashboard_close(screen->dashboard));
    for (size_t *next = &session->notices_printed; *next < notices->count; ++*next)
        if (repeats || !was_shown[*next])
            print_message("%s", notices->items[*next]);
    loop_timer_close(&session->loop, &screen->timer);
    frame_free(&screen->held);
    model_free(&screen->model);
    screen->dashboard = NULL;
    session->screen = NULL;
    session_print_messages(session);
}
