#include "cli/bench/rounds.h"

#include "cli/bench/progress.h"
#include "cli/bench/run_streams.h"
#include "cli/bench/simulated_run.h"
#include "cli/messages.h"
#include "collect/clock.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/bench/results_builder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct rounds {
    struct benchmark *bench;
    struct notices *notices;
    struct progress progress;
    struct run_streams streams;
    bool stopped;
    int status;
    uint64_t failures, timeouts;

    /* The run under way. */
    struct trial *trial;
    uint64_t round, pass; /* from 1; the round is 0 for a warm-up */
    struct results_builder builder;
    struct stack_table *functions; /* of simulated runs; else NULL */
    struct {
        struct recorded_measure *items;
        size_t count, capacity;
    } measures; /* of its latest frame */
};

static void stop(struct rounds *rounds, int status)
{
    rounds->stopped = true;
    rounds->status = status;
}

/* Whether the run counts. A lone run always does, as with time(1). */
static bool judge(struct rounds *rounds, const struct outcome *outcome)
{
    const struct benchmark *bench = rounds->bench;
    bool is_lone = rounds->progress.total == 1, attached = rounds->trial->program.count == 0;

    if (bench->session.signal)
        stop(rounds, is_lone ? outcome->status : 128 + bench->session.signal);
    else if (outcome->status && !bench->ignore_failure)
        stop(rounds, outcome->status);
    if (outcome->status && rounds->stopped && !bench->session.signal)
        notices_add(rounds->notices, "%s failed with status %d%s",
                    rounds->trial->results.about.command, outcome->status,
                    is_lone ? ""
                    : bench->show_output
                        ? "; --ignore-failure goes on after that"
                        : "; --show-output may tell why, and --ignore-failure goes on after that");
    if (rounds->stopped && !is_lone)
        return false;
    if (attached && !outcome->timed_out)
        stop(rounds, 0);
    /* A window that the target's end cut short cannot be compared with the whole ones. */
    if (!rounds->round || (rounds->stopped && rounds->round > 1))
        return false;
    rounds->failures += outcome->status && bench->ignore_failure;
    rounds->timeouts += outcome->timed_out && !attached;
    return true;
}

static void add_measure(struct rounds *rounds, const char *name, int64_t value)
{
    struct recorded_measure *added = LIST_PUSH(&rounds->measures);

    *added = (struct recorded_measure){.value = value};
    text_copy(added->name, sizeof added->name, name);
}

static void add_outcome(struct rounds *rounds, const struct outcome *outcome)
{
    const struct benchmark *bench = rounds->bench;

    if (outcome->peak_rss > 0)
        add_measure(rounds, outcome->peak_is_bound ? MEASURE_RSS_BOUND : MEASURE_MAX_RSS,
                    (int64_t)outcome->peak_rss);
    if (outcome->spawned_known)
        add_measure(rounds, MEASURE_SPAWNED, (int64_t)outcome->spawned);
    if (outcome->status)
        add_measure(rounds, MEASURE_STATUS, outcome->status);
    add_measure(rounds, MEASURE_CUT_OFF,
                outcome->timed_out ? (int64_t)bench->session.target.timeout_ns : 0);
    add_measure(rounds, MEASURE_PASSES, (int64_t)bench->pass_count);
}

static bool begin_run(void *context, struct error *error)
{
    struct recorder *recorder = &((struct rounds *)context)->bench->session.outputs.recorder;

    return !sink_is_file(&recorder->sink) || recorder_write_header(recorder, error);
}

static bool take_tick(void *context, const struct tick *tick, struct error *error)
{
    struct rounds *rounds = context;
    struct session *session = &rounds->bench->session;
    struct recorder *recorder = &session->outputs.recorder;
    bool is_first = !rounds->builder.last;

    if (tick->is_last && !rounds->round && !rounds->trial->warmup_ns)
        rounds->trial->warmup_ns = tick->frame->time_ns;
    if (tick->is_last ? !judge(rounds, &session->outcome) : !rounds->round)
        return true;
    rounds->measures.count = 0;
    if (tick->is_last)
        add_outcome(rounds, &session->outcome);
    results_builder_frame(&rounds->builder, tick->frame, rounds->pass, rounds->measures.items,
                          rounds->measures.count);
    if (!recorder->sink.name || recorder->sink.failed)
        return true;
    if (is_first)
        recorder_run(recorder, rounds->round, rounds->pass);
    for (size_t i = 0; i < rounds->measures.count; i++)
        recorder_measure(recorder, &rounds->measures.items[i]);
    return recorder_frame(recorder, tick->frame, error) || error->code == EPIPE;
}

static void run_hook(struct rounds *rounds, const struct trial *trial, enum hook hook)
{
    struct session *session = &rounds->bench->session;
    const struct launch_request request = {.argv = trial->hooks[hook].items,
                                           .streams = {0, rounds->streams.discard_fd, 0}};
    bool runs = request.argv && !session->failed && !session->signal;
    int status = runs ? session_run_unmeasured(session, &request) : 0;

    if (!rounds->stopped && (session->signal || status))
        stop(rounds, session->signal ? 128 + session->signal : status);
    if (status && !session->signal && !session->failed)
        notices_add(rounds->notices,
                    "the command of %s failed with status %d; correct it, or end it with '|| true' "
                    "to go on",
                    hook_options[hook], status);
}

static void run_pass(struct rounds *rounds)
{
    struct benchmark *bench = rounds->bench;
    struct session *session = &bench->session;

    progress_step(&rounds->progress, rounds->round ? "run" : "warm-up");
    run_hook(rounds, rounds->trial, HOOK_PREPARE);
    if (rounds->stopped)
        return;
    if (bench->syncs)
        sync();
    if (!run_streams_reset(&rounds->streams, &session->failure)) {
        session->failed = true;
        stop(rounds, (int)session->failure.kind);
        return;
    }
    rounds->builder = (struct results_builder){.results = &rounds->trial->results,
                                               .columns = bench->selection.columns,
                                               .per_thread = session->target.follow.per_thread};
    session->target.program = rounds->trial->program.items;
    if (bench->passes)
        session->chain = &bench->passes[rounds->pass - 1].chain;
    int status = rounds->functions ? simulated_run(session, rounds->functions,
                                                   (struct listener){rounds, .take = take_tick})
                                   : session_run(session);
    if (session->failed)
        stop(rounds, status);
    results_builder_close(&rounds->builder);
    bench->last_status = status;
    run_hook(rounds, rounds->trial, HOOK_CONCLUDE);
}

static void run_round(struct rounds *rounds, struct trial **order, size_t count)
{
    size_t passes = rounds->round ? rounds->bench->pass_count : 1;

    for (size_t left = count; left > 0; left--) {
        size_t chosen = (size_t)random() % left;
        rounds->trial = order[chosen];
        order[chosen] = order[left - 1];
        order[left - 1] = rounds->trial;
        for (rounds->pass = 1; rounds->pass <= passes && !rounds->stopped; rounds->pass++)
            run_pass(rounds);
    }
}

/* Whether another round follows, after `runs` that count. */
static bool goes_on(const struct benchmark *bench, struct trial *const *trials, size_t count,
                    uint64_t runs, uint64_t deadline_ns)
{
    const struct stop_rule *rule = &bench->stop_rule;

    return runs < bench->runs || (runs < rule->max_runs && clock_now() < deadline_ns &&
                                  !rule->is_settled(rule->context, trials, count));
}

/* All the runs of trials that take turns. Only a trial that is alone has a setup or a cleanup. */
static void run_series(struct rounds *rounds, struct trial **order, size_t count,
                       uint64_t budget_ns)
{
    const struct benchmark *bench = rounds->bench;

    run_hook(rounds, order[0], HOOK_SETUP);
    if (rounds->stopped)
        return;
    uint64_t deadline_ns = clock_now() + budget_ns;
    rounds->round = 0;
    for (uint64_t i = 0; !rounds->stopped && i < bench->warmups; i++)
        run_round(rounds, order, count);
    while (!rounds->stopped && goes_on(bench, order, count, rounds->round, deadline_ns)) {
        rounds->round++;
        run_round(rounds, order, count);
    }
    run_hook(rounds, order[0], HOOK_CLEANUP);
}

static void run_trials(struct rounds *rounds, struct trial *const *trials, size_t count)
{
    const struct benchmark *bench = rounds->bench;
    size_t together = benchmark_takes_turns(bench) ? count : 1;
    struct trial **order = mem_alloc(count, sizeof(struct trial *));

    memcpy(order, trials, count * sizeof(struct trial *));
    for (size_t first = 0; first < count && !rounds->stopped; first += together)
        run_series(rounds, order + first, together, bench->stop_rule.budget_ns / count * together);
    free(order);
}

static void start_progress(struct progress *progress, const struct benchmark *bench, size_t count)
{
    progress_start(progress, count * (bench->warmups + bench->runs * bench->pass_count),
                   bench->show_output);
    progress->most = count * (bench->warmups + bench->stop_rule.max_runs * bench->pass_count);
    progress->budget_ns = bench->stop_rule.budget_ns;
    if (bench->hides_progress)
        progress->column = 0;
}

static void warn_of_outliers(struct notices *notices, const struct results *results)
{
    bool watched[MEASURES_MAX] = {false};
    struct buffer list = {0};

    results_mark_main(results, results, watched);
    watched[results_find_measure(results, MEASURE_REAL_TIME)] = true;
    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct run_series *series =
            watched[i] ? subject_series(results_total(results), i) : NULL;
        size_t outliers =
            series ? statistics_outliers(series->samples.items, series->samples.count) : 0;
        if (outliers > 0)
            buffer_format(&list, "%s%zu in %s", list.length ? ", " : "", outliers,
                          results->measures.items[i].name);
    }
    if (list.length > 0)
        notices_add(notices,
                    "outliers among the runs of %.200s: %s; trust the median, or try --warmup and "
                    "a quieter machine",
                    results->about.command, buffer_string(&list));
    buffer_free(&list);
}

/* Runs that are too few, interrupted or failed do not replace an earlier baseline. */
static void finish_recording(struct rounds *rounds, const char *shortfall)
{
    struct recorder *recorder = &rounds->bench->session.outputs.recorder;
    struct error error;
    bool ok = *shortfall ? recorder_finish_short(recorder, shortfall, &error)
                         : recorder_finish(recorder, &error) &&
                               (rounds->status != 0 || sink_commit(&recorder->sink, &error));

    if (!ok && error.code != EPIPE)
        rounds->status = print_error(&error);
}

static void conclude(struct rounds *rounds, struct trial *const *trials, size_t count)
{
    struct benchmark *bench = rounds->bench;
    char shortfall[96] = "";
    size_t finished = 0;

    for (size_t i = 0; i < count; i++) {
        results_finish(&trials[i]->results);
        finished += trials[i]->results.runs;
        warn_of_outliers(rounds->notices, &trials[i]->results);
    }
    const char *how = bench->session.signal ? "interrupted" : "stopped";
    if (finished >= count * bench->runs && rounds->stopped && bench->stop_rule.max_runs) {
        notices_add(rounds->notices, "%s after %zu runs", how, finished);
    } else if (finished < count * bench->runs && rounds->progress.total > 1) {
        snprintf(shortfall, sizeof shortfall, "%s after %zu of %" PRIu64 " runs", how, finished,
                 count * bench->runs);
        notices_add(rounds->notices, "%s", shortfall);
    } else if (rounds->progress.total == 1 && benchmark_was_interrupted(bench)) {
        text_copy(shortfall, sizeof shortfall, "interrupted during its only run");
    }
    bench->session.outputs.is_short = *shortfall;
    finish_recording(rounds, shortfall);
    if (rounds->failures)
        notices_add(rounds->notices, "%" PRIu64 " of the runs failed, and are counted",
                    rounds->failures);
    if (rounds->timeouts)
        notices_add(rounds->notices, "--timeout ended %" PRIu64 " of the runs", rounds->timeouts);
}

int rounds_run(struct benchmark *bench, struct trial *const *trials, size_t count)
{
    struct rounds rounds = {.bench = bench, .notices = &bench->selection.notices};
    struct session *session = &bench->session;
    struct error error;

    for (size_t i = 0; i < count; i++)
        if (!outputs_spare_program(&session->outputs, trials[i]->program.items, &error))
            return print_error(&error);
    start_progress(&rounds.progress, bench, count);
    if (!run_streams_open(&rounds.streams, bench, rounds.progress.total > 1, &error)) {
        run_streams_close(&rounds.streams);
        return print_error(&error);
    }
    session_listen(session, (struct listener){&rounds, .begin = begin_run, .take = take_tick});
    if (trials[0]->results.is_simulated)
        rounds.functions = stack_table_new();
    srandom((unsigned)rounds.progress.start_ns);
    benchmark_print_notices(bench);
    run_trials(&rounds, trials, count);
    progress_clear(&rounds.progress);
    if (session->failed)
        print_error(&session->failure);
    conclude(&rounds, trials, count);
    run_streams_close(&rounds.streams);
    free(rounds.measures.items);
    stack_table_free(rounds.functions);
    return rounds.status;
}
