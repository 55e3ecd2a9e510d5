#include "cli/bench/rounds.h"

#include "cli/bench/progress.h"
#include "cli/messages.h"
#include "core/memory.h"
#include "io/bench/results_builder.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct rounds {
    struct benchmark *bench;
    struct notices *notices;
    struct progress progress;
    int discard_fd;    /* 0 if the output is shown */
    off_t input_start; /* negative unless standard input is a file */
    bool stopped;
    int status;
    uint64_t failures, timeouts;

    /* The run under way. */
    struct trial *trial;
    uint64_t round, pass; /* from 1; the round is 0 for a warm-up */
    struct results_builder builder;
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

    if (bench->runner.signal)
        stop(rounds, is_lone ? outcome->status : 128 + bench->runner.signal);
    else if (outcome->status && !bench->ignore_failure)
        stop(rounds, outcome->status);
    if (outcome->status && rounds->stopped && !bench->runner.signal)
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
    /* A window that the target's end cut short is no match for the whole ones before it. */
    if (!rounds->round || (rounds->stopped && rounds->round > 1))
        return false;
    rounds->failures += outcome->status && bench->ignore_failure;
    rounds->timeouts += outcome->timed_out && !attached;
    return true;
}

static bool take_frame(void *context, const struct frame *frame, struct outcome *outcome,
                       struct error *error)
{
    struct rounds *rounds = context;
    struct recorder *recorder = &rounds->bench->recorder;
    bool is_first = !rounds->builder.last;

    if (outcome ? !judge(rounds, outcome) : !rounds->round)
        return true;
    if (outcome && outcome->status)
        outcome_add(outcome, MEASURE_STATUS, outcome->status);
    if (outcome)
        outcome_add(outcome, MEASURE_CUT_OFF,
                    outcome->timed_out ? (int64_t)rounds->bench->runner.timeout_ns : 0);
    if (outcome)
        outcome_add(outcome, MEASURE_PASSES, (int64_t)rounds->bench->pass_count);
    size_t count = outcome ? outcome->measure_count : 0;
    results_builder_frame(&rounds->builder, frame, rounds->pass, outcome ? outcome->measures : NULL,
                          count);
    if (!recorder->sink.name)
        return true;
    if (is_first)
        recorder_run(recorder, rounds->round, rounds->pass);
    for (size_t i = 0; i < count; i++)
        recorder_measure(recorder, &outcome->measures[i]);
    return recorder_frame(recorder, frame, error);
}

static bool prepare(struct rounds *rounds, struct error *error)
{
    struct runner *runner = &rounds->bench->runner;
    const struct launch_request request = {.argv = rounds->trial->prepare.items,
                                           .streams = {0, rounds->discard_fd, 0}};
    int status = 0;

    if (request.argv && !run_unmeasured(runner, &request, &status, error))
        return false;
    if (runner->signal) {
        stop(rounds, 128 + runner->signal);
    } else if (status) {
        notices_add(rounds->notices, "the command of --prepare failed with status %d", status);
        stop(rounds, status);
    }
    return true;
}

static bool run_pass(struct rounds *rounds, struct error *error)
{
    struct benchmark *bench = rounds->bench;
    struct backend_chain *chain =
        bench->passes ? &bench->passes[rounds->pass - 1].chain : &bench->selection.chain;
    const struct launch_request request = {.argv = rounds->trial->program.items,
                                           .streams = {0, rounds->discard_fd, rounds->discard_fd}};

    progress_step(&rounds->progress, rounds->round ? "run" : "warm-up");
    if (!prepare(rounds, error))
        return false;
    if (rounds->stopped)
        return true;
    if (rounds->input_start >= 0)
        lseek(STDIN_FILENO, rounds->input_start, SEEK_SET);
    rounds->builder = (struct results_builder){.results = &rounds->trial->results,
                                               .columns = bench->selection.columns,
                                               .per_thread = bench->runner.follow.per_thread};
    bool ok = request.argv ? run_program(&bench->runner, chain, &request, error)
                           : run_attached(&bench->runner, chain, error);
    results_builder_close(&rounds->builder);
    return ok;
}

static bool run_round(struct rounds *rounds, struct trial **order, size_t count,
                      struct error *error)
{
    size_t passes = rounds->round ? rounds->bench->pass_count : 1;

    for (size_t left = count; left > 0; left--) {
        size_t chosen = (size_t)random() % left;
        rounds->trial = order[chosen];
        order[chosen] = order[left - 1];
        order[left - 1] = rounds->trial;
        for (rounds->pass = 1; rounds->pass <= passes && !rounds->stopped; rounds->pass++)
            if (!run_pass(rounds, error))
                return false;
    }
    return true;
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
        size_t outliers = series ? statistics_outliers(series->items, series->count) : 0;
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

static void conclude(const struct rounds *rounds, struct trial *const *trials, size_t count)
{
    const struct benchmark *bench = rounds->bench;
    size_t finished = 0;

    for (size_t i = 0; i < count; i++) {
        results_finish(&trials[i]->results);
        finished += trials[i]->results.runs;
        warn_of_outliers(rounds->notices, &trials[i]->results);
    }
    if (finished < count * bench->runs && rounds->progress.total > 1)
        notices_add(rounds->notices, "%s after %zu of %" PRIu64 " runs",
                    bench->runner.signal ? "interrupted" : "stopped", finished,
                    count * bench->runs);
    if (rounds->failures)
        notices_add(rounds->notices, "%" PRIu64 " of the runs failed, and are counted",
                    rounds->failures);
    if (rounds->timeouts)
        notices_add(rounds->notices, "--timeout ended %" PRIu64 " of the runs", rounds->timeouts);
}

/* Every run should read the same input. */
static void check_input(struct rounds *rounds)
{
    int waiting = 0;

    rounds->input_start = rounds->progress.total > 1 ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
    if (rounds->progress.total > 1 && rounds->input_start < 0 && !isatty(STDIN_FILENO) &&
        ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
        notices_add(rounds->notices, "standard input is a pipe, so only the first run can read it; "
                                     "redirect it from a file, which pptop rewinds for each run");
}

static bool spares_inputs(const struct sink *sink, const struct words *program, struct error *error)
{
    if (!sink_is_file(sink) || program->count == 0)
        return true;
    for (size_t i = 0; i < program->count; i++)
        if (!sink_spares(sink, program->items[i], error))
            return false;
    return sink_spares(sink, "-", error);
}

int rounds_run(struct benchmark *bench, struct trial *const *trials, size_t count)
{
    struct rounds rounds = {.bench = bench, .notices = &bench->selection.notices};
    struct error error;
    bool ok = true;

    for (size_t i = 0; i < count; i++)
        if (!spares_inputs(&bench->sink, &trials[i]->program, &error) ||
            !spares_inputs(&bench->recorder.sink, &trials[i]->program, &error))
            return print_error(&error);
    struct trial **order = mem_alloc(count, sizeof(struct trial *));
    memcpy(order, trials, count * sizeof(struct trial *));
    bench->runner.take = take_frame;
    bench->runner.context = &rounds;
    if (!bench->show_output)
        rounds.discard_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    progress_start(&rounds.progress, count * (bench->warmups + bench->runs * bench->pass_count),
                   bench->show_output);
    srandom((unsigned)rounds.progress.start_ns);
    check_input(&rounds);
    benchmark_say_notices(bench);
    for (uint64_t i = 0; ok && !rounds.stopped && i < bench->warmups + bench->runs; i++) {
        rounds.round = i < bench->warmups ? 0 : i - bench->warmups + 1;
        ok = run_round(&rounds, order, count, &error);
    }
    progress_clear(&rounds.progress);
    if (ok)
        ok = recorder_finish(&bench->recorder, &error);
    if (!ok)
        rounds.status = print_error(&error);
    conclude(&rounds, trials, count);
    if (rounds.discard_fd > 0)
        close(rounds.discard_fd);
    bench->runner.context = NULL;
    free(order);
    return rounds.status;
}
