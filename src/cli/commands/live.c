/* The main command: follow processes, interval by interval. */
#include "cli/commands/live.h"

#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/screen/processes.h"
#include "core/text.h"
#include "io/export/exit_summary.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool program_runs(const struct live *live)
{
    return live->launch.pid && !launch_has_ended(&live->launch);
}

static bool targets_ended(const struct live *live)
{
    return live->program ? !program_runs(live) : monitor_ended(live->monitor);
}

/* While the screen is up, they are shown there. */
static void print_news(struct live *live)
{
    if (live->dashboard)
        return;
    print_notices(&live->selection.notices, &live->notices_printed);
    if (*live->failure.text)
        print_error(&live->failure);
    *live->failure.text = '\0';
}

static void say_if_waiting(const struct live *live)
{
    if (!live->dashboard && !live->monitor && program_runs(live) && live->terminations <= 2)
        fprintf(stderr, "pptop: no longer measuring; waiting for the program to end\n");
}

/* A reader that has left is no failure. */
static void note_failure(struct live *live, const struct error *error)
{
    if (error->code == EPIPE || live->failed)
        return;
    live->failed = true;
    live->failure = *error;
    if (live->dashboard)
        dashboard_alert(live->dashboard, error->text);
}

static void show_end(struct live *live)
{
    char reason[64] = "ENDED";
    bool runs = program_runs(live);

    if (live->launch.pid && !runs)
        live->program_status = launch_reap(&live->launch, NULL);
    if (live->failed || runs)
        text_copy(reason, sizeof reason, "NOT MEASURING");
    else if (live->program)
        snprintf(reason, sizeof reason, "EXITED %d", live->program_status);
    live->leaving |= live->ending && !runs;
    if (live->dashboard && !live->leaving)
        dashboard_finish(live->dashboard, reason, runs);
}

static void stop_measuring(struct live *live)
{
    struct error error;

    loop_set_timer(&live->loop, 0, 0);
    monitor_free(live->monitor);
    live->monitor = NULL;
    if (!outputs_finish(&live->outputs, &error))
        note_failure(live, &error);
    show_end(live);
}

static bool take_frame(struct live *live, struct error *error)
{
    struct frame *frame = monitor_tick(live->monitor);

    if (live->preview.taken)
        frame = preview_merge(&live->preview, frame);
    if (live->preview.taken && live->dashboard)
        dashboard_reset(live->dashboard, &live->model);
    frame->marked = live->marked;
    live->marked = live->wants_preview = false;
    if (!live->dashboard)
        interval_free(live->latest);
    live->latest = model_apply(&live->model, frame);
    if (live->dashboard)
        dashboard_add(live->dashboard, live->latest);
    print_news(live);
    bool written = outputs_write(&live->outputs, frame, &live->model, live->latest, error);
    preview_free(&live->preview);
    return written;
}

void live_sample(struct live *live, bool is_last)
{
    struct error error;
    bool written = take_frame(live, &error), counted_out = live->model.intervals == live->count;

    if (!written)
        note_failure(live, &error);
    if (written && !is_last && !counted_out && (live->program || !targets_ended(live)))
        return;
    live->leaving |= counted_out || (!written && !live->failed && !live->program);
    stop_measuring(live);
    print_news(live);
    if (!is_last && (written || live->failed))
        say_if_waiting(live);
}

/* Figures that change faster cannot be read, and drawing costs more than sampling does. */
static bool is_time_to_draw(const struct live *live)
{
    const uint64_t frame_ns = 250 * NS_PER_MS;
    uint64_t ticks = (frame_ns + live->interval_ns - 1) / live->interval_ns;

    return live->model.intervals <= 1 || live->model.intervals % ticks == 0;
}

static void on_tick(void *context)
{
    struct live *live = context;

    if (live->wants_preview && live->dashboard) {
        live->wants_preview = false;
        loop_set_timer(&live->loop, live->interval_ns - PREVIEW_NS, live->interval_ns);
        struct interval *early =
            preview_take(&live->preview, &live->selection.schema, monitor_tick(live->monitor));
        dashboard_reset(live->dashboard, &live->preview.model);
        dashboard_add(live->dashboard, early);
    } else {
        live_sample(live, false);
    }
    if (live->dashboard && is_time_to_draw(live))
        dashboard_draw(live->dashboard);
}

static void start_ticking(struct live *live)
{
    live->wants_preview = live->dashboard && live->interval_ns > PREVIEW_NS * 3 / 2;
    loop_set_timer(&live->loop, live->wants_preview ? PREVIEW_NS : live->interval_ns,
                   live->interval_ns);
}

/* A terminal's signals reach the program by themselves; but its hang-up, only a session's leader.
 */
static bool reached_program(const struct signalfd_siginfo *signal)
{
    return signal->ssi_code == SI_KERNEL && !(signal->ssi_signo == SIGHUP && getsid(0) == getpid());
}

static void on_signal(void *context, const struct signalfd_siginfo *signal)
{
    struct live *live = context;
    bool terminates = loop_is_termination(signal);

    if (terminates) {
        outputs_hurry(&live->outputs);
        live->ending = true;
    }
    if (terminates && program_runs(live) && !reached_program(signal)) {
        kill(live->launch.pid, (int)signal->ssi_signo);
        live->terminations++;
    }
    /* The third is not waited out. */
    live->leaving |= live->terminations > 2;
    if (live->program ? program_runs(live) && live->terminations <= 2 : !terminates)
        return;
    if (live->monitor) {
        monitor_serve(live->monitor);
        live_sample(live, true);
    } else if (terminates || live->launch.pid) {
        show_end(live);
    }
}

static bool start_targets(struct live *live, struct error *error)
{
    const struct targets targets = {live->pids.items, live->tids.items, live->pids.count,
                                    live->tids.count};
    struct launch_request request = {.argv = live->program};
    struct backend_chain *chain = &live->selection.chain;

    if (live->dashboard)
        dashboard_streams(live->dashboard, request.streams);
    live->monitor = live->program
                        ? monitor_launch(chain, &live->launch, &request, &live->follow, error)
                        : monitor_attach(chain, &targets, &live->follow, error);
    if (!live->monitor)
        return false;
    print_news(live);
    return !live->program || launch_release(&live->launch, error);
}

bool live_want_unseen(struct live *live, struct error *error)
{
    struct schema *schema = &live->selection.schema;

    return !live->program ||
           (follow_want(&live->follow, schema, true, error) && exit_summary_want(schema, error));
}

static bool open_outputs(struct live *live, struct error *error)
{
    const struct option_ids *ids = live->pids.count ? &live->pids : &live->tids;

    live->outputs.origin = (struct origin){.backend = chain_name(&live->selection.chain),
                                           .program = live->program,
                                           .pids = ids->items,
                                           .pid_count = ids->count,
                                           .interval_ns = live->interval_ns};
    live->outputs.config = live->selection.config;
    return outputs_open(&live->outputs, live->selection.columns,
                        live->on_screen ? -1
                        : live->program ? STDERR_FILENO
                                        : STDOUT_FILENO,
                        error);
}

/* Leaves no monitor if the user was asked for a process, and chose none. */
static bool start(struct live *live, struct error *error)
{
    struct selection *selection = &live->selection;

    if (!selection_load(selection, error) || !selection_resolve(selection, error) ||
        !follow_prepare(&live->follow, selection, live->program, error) ||
        !live_want_unseen(live, error))
        return false;
    if (!live->program && live->pids.count + live->tids.count == 0) {
        bool ok = processes_pick(live->pids.items, live->mouse, error);
        if (!ok || !live->pids.items[0])
            return ok;
        live->pids.count = 1;
    }
    chain_plan(&selection->chain, (const struct columns *const[]){selection->columns}, 1);
    model_init(&live->model, &selection->schema);
    live->loop = (struct loop){.on_tick = on_tick, .on_signal = on_signal, .context = live};
    if (!open_outputs(live, error) || !loop_open(&live->loop, error) ||
        (live->on_screen && !live_open_screen(live, error)) || !start_targets(live, error))
        return false;
    start_ticking(live);
    if (live->dashboard)
        dashboard_draw(live->dashboard);
    return true;
}

/* A launched program is measured to its end, with or without a screen. */
static void close_screen(struct live *live)
{
    if (live->monitor && !live->program)
        live_sample(live, true);
    live->latest = dashboard_close(live->dashboard);
    live->dashboard = NULL;
    print_news(live);
    say_if_waiting(live);
}

static void print_exit_summary(const struct live *live)
{
    struct buffer text = {0};

    exit_summary_write(&text, &live->model, live->latest);
    fputs(buffer_string(&text), stderr);
    buffer_free(&text);
}

static int run(struct live *live)
{
    while (live->dashboard || live->monitor || (program_runs(live) && live->terminations <= 2)) {
        if (!live->monitor || monitor_wait(live->monitor, live->loop.epoll_fd))
            loop_step(&live->loop);
        else if (!live->program && targets_ended(live))
            live_sample(live, true);
        if (live->dashboard && live->leaving)
            close_screen(live);
    }
    if (live->launch.pid)
        live->program_status = program_runs(live) ? ERROR_SYSTEM : launch_reap(&live->launch, NULL);
    if (live->program && !outputs_own_stderr(&live->outputs))
        print_exit_summary(live);
    return live->failed ? ERROR_SYSTEM : live->program_status;
}

int command_live(int argc, char **argv)
{
    static struct live live;
    struct error error;
    int status;

    live.interval_ns = NS_PER_S;
    if (live_parse(&live, argc, argv, &error) && start(&live, &error)) {
        status = run(&live);
    } else {
        dashboard_close(live.dashboard);
        status = print_error(&error);
    }
    monitor_free(live.monitor);
    loop_close(&live.loop);
    outputs_close(&live.outputs);
    interval_free(live.latest);
    model_free(&live.model);
    selection_free(&live.selection);
    return status;
}
