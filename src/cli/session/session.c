#include "cli/session/session.h"

#include "cli/messages.h"
#include "cli/session/attach.h"
#include "collect/clock.h"
#include "core/memory.h"
#include "core/rows/frame_merge.h"
#include "core/rows/starved_events.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void session_print_messages(struct session *session)
{
    if (session->screen || session->is_benchmark)
        return;
    print_notices(&session->selection->notices, &session->notices_printed);
    if (*session->failure.text)
        print_error(&session->failure);
    *session->failure.text = '\0';
    if (session->stopped_early && session->launch.pid && !session->abandoned)
        print_message("no longer measuring; waiting for the program to end");
    session->stopped_early = false;
}

static void fail(struct session *session, const struct error *error)
{
    if (!session->failed)
        session->failure = *error;
    session->failed = true;
}

/* Returns whether to go on. A reader that has gone is no failure. */
static bool notify(struct session *session, enum stage stage, const struct tick *tick)
{
    struct error error;
    bool goes_on = listeners_call(&session->listeners, stage, tick, &error);

    if (error.kind && error.code != EPIPE)
        fail(session, &error);
    else if (error.kind && goes_on && stage != STAGE_END && !session->signal)
        notices_add(&session->selection->notices, "%s; the other output goes on", error.text);
    outputs_send_queued(&session->outputs);
    return goes_on;
}

static void free_monitor(struct session *session)
{
    sampler_detach(session->sampler);
    monitor_free(session->monitor);
    session->monitor = NULL;
    waits_end(&session->waits);
}

static void stop_measuring(struct session *session)
{
    loop_set_timer(&session->loop, 0, 0);
    free_monitor(session);
    notify(session, STAGE_END, NULL);
    /* After a reader has gone, pptop is as quiet as any program in a pipeline. */
    session->stopped_early = session->failed || session->model->intervals == session->count;
    session_print_messages(session);
}

static struct frame *take_reading(struct session *session, bool ends_interval)
{
    struct frame *frame = monitor_tick(session->monitor), early = {0};

    if (!session->is_benchmark)
        outputs_read_clock(&session->outputs, thread_table_now(monitor_threads(session->monitor)));
    if (session->pause)
        pause_apply(session->pause, frame);
    if (session->screen)
        session->screen->take_reading(session->screen->context, frame, ends_interval);
    if (ends_interval && session->held.event_count == 0 && !session->read_before_signal)
        return frame;
    /* A killed thread's end may be in any reading after the signal. */
    if (session->read_before_signal)
        frame_merge(&early, &session->held);
    frame_merge(&session->held, frame);
    if (session->read_before_signal)
        frame_keep_last_readings(&session->held, &early, session->model);
    frame_free(&early);
    return &session->held;
}

void session_read(struct session *session)
{
    if (session->monitor)
        take_reading(session, false);
}

static void end_interval(struct session *session, struct frame *frame, bool is_last)
{
    struct outcome *outcome = &session->outcome;

    frame->marked = session->marked;
    session->marked = false;
    interval_free(session->latest);
    session->latest = model_apply(session->model, frame);
    starved_events_report(session->latest, session->chain->schema, session->chain->notices);
    bool has_ended = !session->target.program && monitor_ended(session->monitor);
    is_last |= has_ended || session->model->intervals == session->count;
    if (is_last) {
        outcome->timed_out |= !session->target.program && !has_ended;
        outcome->spawned_known = monitor_spawned(session->monitor, &outcome->spawned);
    }
    session_print_messages(session);
    const struct tick tick = {frame, session->model, session->latest, is_last};
    bool goes_on = notify(session, STAGE_TAKE, &tick);
    frame_free(&session->held);
    if (!goes_on || is_last)
        stop_measuring(session);
}

void session_stop(struct session *session)
{
    if (!session->monitor)
        return;
    monitor_serve(session->monitor);
    sampler_finish(session->sampler);
    end_interval(session, take_reading(session, true), true);
}

void session_signal_program(struct session *session, int signal)
{
    if (!session->is_benchmark)
        session_read(session);
    session->read_before_signal = !session->is_benchmark;
    if (session->launch.pid)
        kill(session->launch.pid, signal);
}

/* A benchmark's launch is read only after its end, unless intervals or pauses need more. */
static bool reads_once(const struct session *session)
{
    return session->is_benchmark && session->target.program && !session->interval_ns &&
           !session->pause;
}

/* The last reading comes before the program is reaped, while /proc still has its figures. */
static void finish_program(struct session *session)
{
    struct outcome *outcome = &session->outcome;
    struct rusage usage;

    if (session->monitor)
        sampler_finish(session->sampler);
    struct frame *frame = session->monitor ? take_reading(session, true) : NULL;
    int status = launch_reap(&session->launch, &usage);
    /* A Ctrl-C that ended the program must be known before its run is judged. */
    loop_take_signals(&session->loop);
    outcome->status = outcome->timed_out ? 0 : status;
    if (!frame)
        return;
    outcome->usage = usage;
    if (reads_once(session))
        frame->time_ns = session->launch.end_ns - session->start_ns;
    if (session->is_benchmark && session->target.program) {
        outcome->peak_rss = (uint64_t)usage.ru_maxrss * 1024;
        outcome->peak_is_bound = outcome->peak_rss <= session->peak_floor;
    }
    end_interval(session, frame, true);
}

static void on_tick(void *session)
{
    end_interval(session, take_reading(session, true), false);
}

static void on_deadline(void *context)
{
    struct session *session = context;

    if (!session->target.program) {
        session_stop(session);
        if (!session->launch.pid)
            return;
    }
    /* A tick now would leave a last interval of nothing but the program's exit. */
    loop_set_timer(&session->loop, 0, 0);
    session_signal_program(session, session->outcome.timed_out ? SIGKILL : SIGTERM);
    session->outcome.timed_out = session->launch.ends_descendants = true;
    loop_timer_set(&session->deadline, KILL_AFTER_NS, 0);
}

/*
 * A terminal sends its signals to the program too, but its hang-up only to a session's leader. The
 * screen sends its Ctrl-C to the whole process group.
 */
static bool reached_program(const struct signalfd_siginfo *signal)
{
    return signal->ssi_code == SI_KERNEL ? signal->ssi_signo != SIGHUP || getsid(0) != getpid()
                                         : (int)signal->ssi_pid == getpid();
}

/* At the third signal a benchmark kills its program, and any other session leaves it running. */
static void on_signal(void *context, const struct signalfd_siginfo *signal)
{
    struct session *session = context;

    if (!loop_is_termination(signal))
        return;
    session->signal = (int)signal->ssi_signo;
    outputs_hurry(&session->outputs);
    session->terminations += session->is_benchmark || !reached_program(signal);
    bool is_third = session->terminations > 2;
    if (!session->target.program)
        session_stop(session);
    if (!session->launch.pid)
        return;
    if (is_third && session->is_benchmark)
        session_signal_program(session, SIGKILL);
    else if (!reached_program(signal))
        session_signal_program(session, session->signal);
    session->abandoned = is_third && !session->is_benchmark;
    if (session->abandoned)
        session_stop(session);
}

bool session_open_loop(struct session *session, struct error *error)
{
    session->loop = (struct loop){.on_tick = on_tick, .on_signal = on_signal, .context = session};
    session->deadline.expired = (struct loop_handler){on_deadline, session};
    return loop_open(&session->loop, error) &&
           (!session->target.timeout_ns ||
            loop_timer_open(&session->loop, &session->deadline, error));
}

bool session_do_without_stacks(struct session *session, const struct error *why)
{
    if (!session->stacks.is_optional)
        return false;
    struct notices *notices = &session->selection->notices;
    const char *cause = strstr(why->text, ": ");
    bool is_known = false;

    /* Where perf_event is refused, the first notice has the cause and the remedy. */
    for (size_t i = 0; cause && i < notices->count; i++)
        is_known |= strstr(notices->items[i], cause + 2) != NULL;
    if (!is_known)
        notices_add(notices, "%s", why->text);
    session->stacks.wanted = false;
    return true;
}

void session_listen(struct session *session, struct listener listener)
{
    *LIST_PUSH(&session->listeners) = listener;
}

/* A Ctrl-C between two runs came too early for the held child, so it is passed on. */
static bool release_program(struct session *session, struct error *error)
{
    if (session->is_benchmark) {
        loop_take_signals(&session->loop);
        if (session->signal)
            kill(session->launch.pid, session->signal);
    }
    session->start_ns = clock_now();
    return launch_release(&session->launch, error);
}

static bool start_companion(struct session *session, const struct launch_request *request,
                            struct error *error)
{
    const struct process_query *query = &session->target.query;

    if (!launch_hold(&session->launch, request, error))
        return false;
    if (query->all && !query->name && !query->cgroup && !query->unit && !query->container)
        monitor_add_held(session->monitor, session->launch.pid);
    return release_program(session, error);
}

static bool start_target(struct session *session, struct error *error)
{
    const struct target *target = &session->target;
    const struct targets ids = {
        target->pids.items, target->tids.items,
        target->pids.count, target->tids.count,
        target->query,      .defers_counters = target->query.all && !session->is_benchmark};
    struct launch_request request = {.argv = target->program, .adopts_orphans = target->timeout_ns};
    struct follow follow = target->follow;

    memcpy(request.streams, session->streams, sizeof request.streams);
    follow.exact_totals = reads_once(session);
    follow.unwinder = session->unwinder;
    follow.per_thread |= waits_are_counted(session->chain->schema);
    session->monitor =
        target->program ? monitor_launch(session->chain, &session->launch, &request, &follow, error)
                        : attach_with_progress(session->chain, ids, &follow, &session->loop,
                                               &session->signal, error);
    if (!session->monitor)
        return false;
    session->details.wanted[DETAIL_CGROUP] |=
        session->outputs.record_path && !session->is_benchmark;
    session->details.wanted[DETAIL_ROLE] = session->details.wanted[DETAIL_CGROUP] ||
                                           outputs_have_pools(&session->outputs) ||
                                           waits_are_counted(session->chain->schema);
    process_details_follow(&session->details, monitor_threads(session->monitor));
    waits_follow_plans(&session->waits, monitor_threads(session->monitor), 0);
    if (session->stacks.wanted &&
        !sampler_start(session->sampler, monitor_threads(session->monitor), error) &&
        !session_do_without_stacks(session, error)) {
        if (target->program)
            launch_cancel(&session->launch);
        free_monitor(session);
        return false;
    }
    session_print_messages(session);
    if (session->is_benchmark && target->program)
        session->peak_floor = launch_peak_floor(&session->launch);
    request.argv = target->companion;
    if (target->companion ? start_companion(session, &request, error)
                          : !target->program || release_program(session, error))
        return true;
    free_monitor(session);
    return false;
}

static void run_loop(struct session *session)
{
    while (session->screen || session->monitor || (session->launch.pid && !session->abandoned)) {
        if (!session->monitor || monitor_wait(session->monitor, session->loop.epoll_fd))
            loop_step(&session->loop);
        else if (!session->target.program && monitor_ended(session->monitor))
            session_stop(session);
        else
            continue;
        if (session->launch.pid && launch_has_ended(&session->launch))
            finish_program(session);
        if (session->screen)
            session->screen->update(session->screen->context);
    }
    loop_timer_set(&session->deadline, 0, 0);
}

static void measure(struct session *session)
{
    bool has_run = session->model->intervals > 0;
    struct error error;

    if (has_run) {
        interval_free(session->latest);
        session->latest = NULL;
        model_free(session->model);
        model_init(session->model, &session->selection->schema);
    }
    if (!start_target(session, &error)) {
        /* If no run ever started, notices on how it would have been counted only hide the error. */
        if (!has_run)
            session->notices_printed = session->selection->notices.count;
        fail(session, &error);
        return;
    }
    /* It is set first, so that where it falls on a tick no empty interval follows that. */
    loop_timer_set(&session->deadline, session->target.timeout_ns, 0);
    loop_set_timer(&session->loop, session->interval_ns, session->interval_ns);
    outputs_send_queued(&session->outputs);
    if (!notify(session, STAGE_BEGIN, NULL))
        stop_measuring(session);
    run_loop(session);
    if (!outputs_flush(&session->outputs, &error))
        fail(session, &error);
}

static void explain_empty_span(const struct player *player, bool has_ended, struct error *error)
{
    const struct wall_clock clock = recorded_clock(&player->reader);
    char time_of_day[WALL_TEXT_MAX];
    bool has_clock = wall_clock_local(&clock, player->model.time_ns, time_of_day);

    error_set(error, ERROR_USAGE,
              "no interval of %s ends between --from and --to; the %s ends at %.3f s%s%s; choose a "
              "span that includes it",
              player->reader.name, has_ended ? "last" : "next", (double)player->model.time_ns / 1e9,
              has_clock ? ", which is the time of day @" : "", time_of_day);
}

static void play(struct session *session)
{
    struct player *player = &session->input->player;
    const struct target *target = &session->target;
    uint64_t to_ns = target->has_span ? target->to_ns : UINT64_MAX;
    enum reader_result result = READER_FRAME;
    struct interval *interval;
    struct error error;

    session->model = &player->model;
    bool goes_on = notify(session, STAGE_BEGIN, NULL);
    while (goes_on && player->model.time_ns <= to_ns &&
           (result = player_next(player, &interval, &error)) == READER_FRAME) {
        if (interval->end_ns < target->from_ns || interval->end_ns > to_ns) {
            interval_free(interval);
            continue;
        }
        interval_free(session->latest);
        session->latest = interval;
        session->outputs.facts.clock = recorded_clock(&player->reader);
        goes_on = notify(session, STAGE_TAKE,
                         &(struct tick){&player->reader.frame, &player->model, interval, false});
    }
    if (result != READER_FAILED && !session->latest)
        explain_empty_span(player, result == READER_END, &error);
    if (result == READER_FAILED || !session->latest)
        fail(session, &error);
    else if (goes_on)
        notify(session, STAGE_END, NULL);
}

static int exit_status(struct session *session)
{
    session_print_messages(session);
    if (session->failed)
        return (int)session->failure.kind;
    return session->launch.pid ? ERROR_SYSTEM : session->outcome.status;
}

int session_run(struct session *session)
{
    session->outcome = (struct outcome){0};
    if (session->input)
        play(session);
    else
        measure(session);
    return exit_status(session);
}

int session_run_unmeasured(struct session *session, const struct launch_request *request)
{
    struct error error;

    session->outcome = (struct outcome){0};
    if (launch_hold(&session->launch, request, &error) && release_program(session, &error))
        run_loop(session);
    else
        fail(session, &error);
    return exit_status(session);
}
