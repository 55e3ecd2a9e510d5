#include "cli/replay/viewer.h"

#include "cli/screen/dashboard.h"
#include "cli/session/target.h"
#include "core/text.h"

#include <math.h>
#include <stdio.h>

enum {
    LEAD_INTERVALS = 120, /* played before the goal of a seek, to fill the sparklines */
    LEAD_BYTES = 4 << 20,
    TICK_MS_MIN = 20,
};

struct viewer {
    struct replay_input *input;
    struct player *player;
    struct wall_clock clock;
    struct loop loop;
    struct dashboard *dashboard;
    struct playback playback;
    uint64_t mean_interval_ns, steps_per_tick;
    bool done, failed;
    struct error *error;
};

static void quit(void *context)
{
    ((struct viewer *)context)->done = true;
}

static struct columns *make_columns(void *context, const struct view *view, struct error *error)
{
    return replay_input_view(((struct viewer *)context)->input, view, error);
}

static bool is_empty(void *context, const struct view *view)
{
    struct columns *columns = make_columns(context, view, &(struct error){0});
    bool empty = columns && *columns->why_empty;

    columns_free(columns);
    return empty;
}

static void list_events(void *context, event_visitor *visit, void *visitor_context)
{
    const struct player *player = ((struct viewer *)context)->player;
    const struct schema *schema = player->reader.schema;

    for (size_t i = 0; i < schema->count; i++)
        if (player_has_event(player, i))
            visit(visitor_context, schema->events[i].label, "recorded",
                  schema->events[i].generic ? schema->events[i].generic->help : "");
}

static bool can_count(void *context, const char *name, struct error *error)
{
    return replay_input_has(((struct viewer *)context)->input, name, error);
}

static bool at_end(const struct viewer *viewer)
{
    const struct model *model = &viewer->player->model;

    return model->intervals > 0 && model->time_ns >= viewer->playback.length_ns;
}

/* Shows the next interval if it ends at or after `shown_ns`. False if there is none. */
static bool advance(struct viewer *viewer, uint64_t shown_ns)
{
    struct interval *interval;

    if (viewer->failed || at_end(viewer))
        return false;
    enum reader_result result = player_next(viewer->player, &interval, viewer->error);
    if (result != READER_FRAME) {
        /* The scan has read past here. */
        viewer->failed = viewer->done = true;
        return error_set(viewer->error, ERROR_USAGE,
                         "%s has changed since it was opened; open it again",
                         viewer->player->reader.name);
    }
    viewer->clock = recorded_clock(&viewer->player->reader);
    if (interval->end_ns >= shown_ns)
        dashboard_add(viewer->dashboard, interval);
    else
        interval_free(interval);
    return true;
}

static void step(void *context)
{
    advance(context, 0);
}

static void seek(void *context, uint64_t time_ns)
{
    struct viewer *viewer = context;
    struct player *player = viewer->player;
    double frame_bytes = (double)player->reader.csv.size / (double)player->frames;
    uint64_t lead_ns =
        (uint64_t)fmin(LEAD_INTERVALS, LEAD_BYTES / frame_bytes) * viewer->mean_interval_ns;

    if (time_ns > viewer->playback.length_ns)
        time_ns = viewer->playback.length_ns;
    uint64_t shown_ns = time_ns > lead_ns ? time_ns - lead_ns : 0;
    dashboard_reset(viewer->dashboard, &player->model);
    player_seek_before(player, shown_ns);
    while (advance(viewer, shown_ns) && player->model.time_ns < time_ns)
        continue;
}

static void pace(void *context)
{
    struct viewer *viewer = context;
    double step_ns = fmax((double)viewer->mean_interval_ns / viewer->playback.speed, 1000);

    viewer->playback.playing &= !at_end(viewer);
    viewer->steps_per_tick = (uint64_t)ceil(TICK_MS_MIN * NS_PER_MS / step_ns);
    uint64_t tick_ns = (uint64_t)fmin(step_ns * (double)viewer->steps_per_tick, 1e15);
    loop_set_timer(&viewer->loop, viewer->playback.playing ? tick_ns : 0, tick_ns);
}

static void on_tick(void *context)
{
    struct viewer *viewer = context;
    uint64_t limit = viewer->player->reader.at.place.offset + LEAD_BYTES;

    for (uint64_t i = 0;
         i < viewer->steps_per_tick && viewer->player->reader.at.place.offset < limit; i++)
        advance(viewer, 0);
    if (at_end(viewer))
        pace(viewer);
    dashboard_draw(viewer->dashboard);
}

static void on_signal(void *context, const struct signalfd_siginfo *signal)
{
    if (loop_is_termination(signal))
        quit(context);
}

static void show(struct viewer *viewer, uint64_t from_ns)
{
    seek(viewer, from_ns);
    pace(viewer);
    dashboard_draw(viewer->dashboard);
    while (!viewer->done)
        loop_step(&viewer->loop);
}

/* The end of the last interval that ends by `to_ns`, or 0. */
static uint64_t last_end(struct player *player, uint64_t to_ns)
{
    struct interval *interval;
    struct error ignored; /* playing meets it again */

    if (player->end_ns <= to_ns)
        return player->end_ns;
    player_seek_before(player, to_ns);
    uint64_t end_ns = player->model.time_ns;
    while (player_next(player, &interval, &ignored) == READER_FRAME) {
        interval_free(interval);
        if (player->model.time_ns > to_ns)
            break;
        end_ns = player->model.time_ns;
    }
    return end_ns;
}

bool viewer_run(struct replay_input *input, const struct outputs *outputs, uint64_t from_ns,
                uint64_t to_ns, bool mouse, struct error *error)
{
    struct player *player = &input->player;
    struct viewer viewer = {
        .input = input,
        .player = player,
        .loop = {.on_tick = on_tick, .on_signal = on_signal, .context = &viewer},
        .playback = {.playing = true, .speed = 1, .length_ns = last_end(player, to_ns)},
        .mean_interval_ns = player->end_ns / player->frames,
        .error = error,
    };
    char source[96];
    uint64_t interval_ns;

    if (!text_to_count(reader_fact(&player->reader, "interval_ns"), 1, INT64_MAX, &interval_ns))
        interval_ns = viewer.mean_interval_ns;
    snprintf(source, sizeof source, "%.20s on %.60s", reader_fact(&player->reader, "backend"),
             reader_fact(&player->reader, "host"));
    const char *query = run_facts_query(reader_fact(&player->reader, run_fact_keys[FACT_COMMAND]));
    const struct dashboard_request request = {
        .host = {.context = &viewer,
                 .quit = quit,
                 .make_columns = make_columns,
                 .is_empty = is_empty,
                 .list_events = list_events,
                 .can_count = can_count,
                 .pace = pace,
                 .step = step,
                 .seek = seek},
        .loop = &viewer.loop,
        .selection = &input->selection,
        .model = &player->model,
        .source = source,
        .interval_ns = interval_ns,
        .by = outputs->by,
        .active_only = outputs->active,
        .mouse = mouse,
        .title = query,
        .is_flat = query && strcmp(query, TARGET_ALL) == 0,
        .clock = &viewer.clock,
        .saves_cmdline = outputs->cmdline,
        .playback = &viewer.playback,
    };
    if (loop_open(&viewer.loop, error))
        viewer.dashboard = dashboard_open(&request, error);
    if (viewer.dashboard)
        show(&viewer, from_ns);
    interval_free(dashboard_close(viewer.dashboard));
    loop_close(&viewer.loop);
    return viewer.done && !viewer.failed;
}
