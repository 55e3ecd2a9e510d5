/* What the dashboard's keys do to a live run. */
#include "cli/commands/live.h"
#include "core/memory.h"

#include <signal.h>
#include <stdlib.h>

static void quit(void *context)
{
    ((struct live *)context)->leaving = true;
}

static void end_program(void *context, int signal)
{
    struct live *live = context;

    live->ending = true;
    if (live->launch.pid)
        kill(live->launch.pid, signal);
}

static struct columns *make_columns(void *context, const struct view *view, struct error *error)
{
    const struct selection *selection = &((struct live *)context)->selection;

    return chain_columns(&selection->chain, &selection->catalog, (struct column_request){0}, view,
                         error);
}

static void list_events(void *context, event_visitor *visit, void *visitor_context)
{
    const struct backend_chain *chain = &((struct live *)context)->selection.chain;

    for (size_t source = 0; source < SOURCES; source++)
        if (chain->backends[source])
            chain->backends[source]->list(visit, visitor_context);
}

/* It is tried as a view of one column, on a schema of its own: the real one only ever grows. */
static bool can_count(void *context, const char *name, struct error *error)
{
    const struct live *live = context;
    struct backend_chain trial = live->selection.chain;

    trial.schema = mem_alloc(1, sizeof *trial.schema);
    schema_init(trial.schema);
    const struct view view = {
        .name = "picked", .help = "", .columns = (char *)name, .fallback = ""};
    struct columns *columns =
        chain_columns(&trial, &live->selection.catalog, (struct column_request){0}, &view, error);
    bool ok = columns &&
              (!*columns->why_empty || error_set(error, ERROR_USAGE, "%s", columns->why_empty));
    for (size_t i = 0; ok && i < trial.schema->count; i++)
        if (event_is_of(&trial.schema->events[i], GENERIC_HEAP) && !live->follow.alloc)
            ok = error_set(error, ERROR_USAGE, "it needs a launch with --alloc");
    columns_free(columns);
    free(trial.schema);
    return ok;
}

static bool has_outputs(const struct live *live)
{
    return live->outputs.path || live->outputs.record_path || live->outputs.summary;
}

static void count_columns(void *context, const struct columns *columns)
{
    struct live *live = context;
    struct schema *schema = &live->selection.schema;
    const struct columns *const needed[] = {columns, live->selection.columns};
    size_t count = has_outputs(live) ? 2 : 1;
    struct error error;

    /* The counters are about to be reopened, so what they hold is taken first. */
    live_sample(live, false);
    if (!live->monitor)
        return;
    for (size_t i = 0; i < schema->count; i++)
        schema->plans[i].wanted = i == EVENT_TASK_CLOCK;
    for (size_t i = 0; i < count; i++)
        columns_want(needed[i]);
    if (!live_want_unseen(live, &error))
        dashboard_alert(live->dashboard, error.text);
    monitor_replan(live->monitor, needed, count);
    bool hurries = !has_outputs(live) && !live->count && live->interval_ns > PREVIEW_NS;
    loop_set_timer(&live->loop, hurries ? PREVIEW_NS : live->interval_ns, live->interval_ns);
}

static void set_interval(void *context, uint64_t interval_ns)
{
    struct live *live = context;

    live->interval_ns = interval_ns;
    live->wants_preview = false;
    loop_set_timer(&live->loop, interval_ns, interval_ns);
}

static void mark(void *context)
{
    ((struct live *)context)->marked = true;
}

bool live_open_screen(struct live *live, struct error *error)
{
    const struct dashboard_request request = {
        .host = {.context = live,
                 .quit = quit,
                 .make_columns = make_columns,
                 .list_events = list_events,
                 .can_count = can_count,
                 .count_columns = count_columns,
                 .set_interval = set_interval,
                 .mark = mark,
                 .end_program = live->program ? end_program : NULL},
        .loop = &live->loop,
        .selection = &live->selection,
        .model = &live->model,
        .source = chain_name(&live->selection.chain),
        .interval_ns = live->interval_ns,
        .by = live->outputs.by,
        .active_only = live->outputs.active,
        .mouse = live->mouse,
    };

    live->dashboard = dashboard_open(&request, error);
    return live->dashboard != NULL;
}
