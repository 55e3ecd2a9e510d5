#include "cli/screen/live_screen.h"

#include "cli/messages.h"
#include "core/memory.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>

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

static void count_columns(void *context, const struct columns *columns)
{
    struct live_screen *screen = context;
    struct error error;

    if (!session_count_columns(screen->session, columns, &error))
        dashboard_alert(screen->dashboard, error.text);
}

static void set_interval(void *context, uint64_t interval_ns)
{
    session_set_interval(session_of(context), interval_ns);
}

static void mark(void *context)
{
    session_of(context)->marked = true;
}

static bool begin(void *context, struct error *error)
{
    (void)error;
    dashboard_draw(((struct live_screen *)context)->dashboard);
    return true;
}

static void show_preview(void *context, const struct frame *frame)
{
    struct live_screen *screen = context;

    screen->has_preview = true;
    model_init(&screen->preview, &screen->session->selection->schema);
    dashboard_reset(screen->dashboard, &screen->preview);
    dashboard_add(screen->dashboard, model_apply(&screen->preview, frame));
    dashboard_draw(screen->dashboard);
}

static bool show_tick(void *context, const struct tick *tick, struct error *error)
{
    /* Figures that change faster cannot be read, and drawing costs more than sampling does. */
    const uint64_t redraw_ns = 250 * NS_PER_MS;
    struct live_screen *screen = context;
    uint64_t interval_ns = screen->session->interval_ns, intervals = tick->model->intervals;

    (void)error;
    if (!screen->dashboard)
        return true;
    if (screen->has_preview)
        dashboard_reset(screen->dashboard, tick->model);
    screen->has_preview = false;
    dashboard_add(screen->dashboard, tick->interval);
    screen->leaving |= intervals == screen->session->count;
    if (intervals <= 1 || intervals % ((redraw_ns + interval_ns - 1) / interval_ns) == 0)
        dashboard_draw(screen->dashboard);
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
    const struct dashboard_request request = {
        .host = {.context = screen,
                 .quit = quit,
                 .make_columns = make_columns,
                 .list_events = list_events,
                 .can_count = can_count,
                 .count_columns = count_columns,
                 .set_interval = set_interval,
                 .mark = mark,
                 .end_program = session->target.program ? end_program : NULL},
        .loop = &session->loop,
        .selection = session->selection,
        .model = session->model,
        .source = chain_name(session->chain),
        .interval_ns = session->interval_ns,
        .by = session->outputs.by,
        .active_only = session->outputs.active,
        .mouse = mouse,
    };

    screen->session = session;
    screen->dashboard = dashboard_open(&request, error);
    if (!screen->dashboard)
        return false;
    screen->hooks = (struct session_screen){screen, show_preview, update};
    session->screen = &screen->hooks;
    session->outputs.loop = &session->loop;
    dashboard_streams(screen->dashboard, session->streams);
    session_listen(session, (struct listener){screen, .begin = begin, .take = show_tick});
    return true;
}

void live_screen_close(struct live_screen *screen)
{
    struct session *session = screen->session;

    if (!screen->dashboard)
        return;
    struct interval *newest = dashboard_close(screen->dashboard);
    interval_free(screen->has_preview ? newest : NULL);
    session->latest = screen->has_preview ? NULL : newest;
    model_free(&screen->preview);
    screen->dashboard = NULL;
    session->screen = NULL;
    session_print_messages(session);
}
