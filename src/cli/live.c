/* The main command: follow processes, interval by interval. */
#include "cli/commands.h"
#include "cli/follow.h"
#include "cli/loop.h"
#include "cli/outputs.h"
#include "cli/report.h"
#include "cli/selection.h"
#include "collect/launch.h"
#include "collect/sampler.h"
#include "core/text.h"
#include "io/epilogue.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct live {
    struct option_ids pids, tids;
    uint64_t interval_ns, count;
    struct follow follow;
    char **program; /* NULL when attached */

    struct selection selection;
    struct outputs outputs;
    struct loop loop;
    struct launch launch;
    struct sampler *sampler; /* NULL once measuring has stopped */
    struct model model;
    struct interval *latest;
    size_t notices_printed;
    int terminations; /* signals that asked pptop alone to end */
    int status;       /* of a failure while measuring */
};

static bool take_interval(void *field, const char *value, struct error *error)
{
    uint64_t *ns = field;

    if (!text_to_duration(value, NS_PER_MS, ns))
        return error_set(error, ERROR_USAGE, "'%s' is not a time; write 250, 250ms, 0.5s or 2s",
                         value);
    return *ns >= 10 * NS_PER_MS ||
           error_set(error, ERROR_USAGE,
                     "'%s' is under the least interval, 10 ms; a bare number is milliseconds",
                     value);
}

#define FIELD(name) offsetof(struct live, name)

static const struct option_spec target_options[] = {
    {'p', "pid", "PID[,PID...]", option_ids, FIELD(pids),
     "running processes and their descendants"},
    {'t', "tid", "TID[,TID...]", option_ids, FIELD(tids), "single threads"},
    {'I', "interval", "TIME", take_interval, FIELD(interval_ns),
     "250 (ms), 250ms, 2s; default 1s, least 10ms"},
    {'n', "count", "N", option_count, FIELD(count), "stop after N intervals"},
    {0},
};

static const struct usage usage = {
    .command = "pptop",
    .before =
        "Usage: pptop [options] -p PID[,PID...]   watch running processes\n"
        "       pptop [options] -t TID[,TID...]   watch single threads\n"
        "       pptop [options] -- CMD [ARG...]   start a program and watch it\n"
        "       pptop                             pick a process from a list\n"
        "       pptop stat | compare | fit        measure, compare and size whole runs\n"
        "       pptop replay FILE...              open recordings\n"
        "       pptop list [PATTERN]              events, metrics and views\n"
        "       pptop doctor                      what this machine allows\n"
        "\n"
        "Shows performance counters live, for each thread. Each command has its own --help.\n",
    .after = "Examples:\n"
             "  pptop -p \"$(pidof java)\" --by pool\n"
             "  pptop -e '{cycles,instructions}' -- xz -T4 -k big.tar\n"
             "  pptop -b -I 100 -n 50 -o threads.csv -p 1234\n",
    .takes_program = true,
};

static bool parse(struct live *live, int argc, char **argv, struct error *error)
{
    const struct option_group groups[] = {
        {"What to watch", target_options, live},
        {"How to follow it", follow_options, &live->follow},
        {"Columns", column_options, &live->selection},
        {"Counting", backend_options, &live->selection},
        {"Output", output_options, &live->outputs},
        {0},
    };
    int first = options_parse(argc, argv, &usage, groups);
    bool attaches = live->pids.count + live->tids.count > 0;

    live->program = first < argc ? argv + first : NULL;
    if (live->program && strcmp(argv[first - 1], "--") != 0)
        return error_set(error, ERROR_USAGE,
                         "'%s' is no command of pptop; to launch a program write 'pptop -- %s', or "
                         "see 'pptop --help'",
                         argv[first], argv[first]);
    if (live->program && attaches)
        return error_set(error, ERROR_USAGE,
                         "give either -p or -t, or a program to launch, not both");
    return live->program || attaches ||
           error_set(error, ERROR_USAGE,
                     "nothing to watch: give -p PID or '-- CMD'; see 'pptop --help'");
}

static void stop_measuring(struct live *live)
{
    loop_set_timer(&live->loop, 0, 0);
    sampler_free(live->sampler);
    live->sampler = NULL;
}

static bool targets_ended(const struct live *live)
{
    return live->program ? launch_has_ended(&live->launch) : sampler_ended(live->sampler);
}

static void sample(struct live *live, bool is_last)
{
    const struct frame *frame = sampler_tick(live->sampler);
    struct error error;

    interval_free(live->latest);
    live->latest = model_apply(&live->model, frame);
    report_notices(&live->selection.notices, &live->notices_printed);
    bool written = outputs_write(&live->outputs, frame, &live->model, live->latest, &error);
    if (!written && error.code != EPIPE)
        live->status = report_error(&error);
    if (written && !is_last && live->model.intervals != live->count &&
        (live->program || !targets_ended(live)))
        return;
    stop_measuring(live);
    if (live->program && !is_last && (written || live->status) && !targets_ended(live))
        fprintf(stderr, "pptop: no longer measuring; waiting for the program to end\n");
}

static void on_tick(void *context)
{
    sample(context, false);
}

static void step(struct live *live)
{
    if (!live->sampler || sampler_wait(live->sampler, live->loop.epoll_fd))
        loop_step(&live->loop);
    else if (!live->program && targets_ended(live))
        sample(live, true);
}

static void on_signal(void *context, const struct signalfd_siginfo *signal)
{
    struct live *live = context;
    bool ends = live->program ? targets_ended(live) : loop_is_termination(signal);

    /* The terminal's signals reach the program by themselves. The third is not waited out. */
    if (live->program && loop_is_termination(signal) && signal->ssi_code != SI_KERNEL) {
        kill(live->launch.pid, (int)signal->ssi_signo);
        ends |= ++live->terminations > 2;
    }
    if (ends && live->sampler) {
        sampler_serve(live->sampler);
        sample(live, true);
    }
}

static bool start_targets(struct live *live, struct error *error)
{
    const struct targets targets = {live->pids.items, live->tids.items, live->pids.count,
                                    live->tids.count};
    const struct launch_request request = {.argv = live->program};
    struct setup *setup = &live->selection.setup;

    live->sampler = live->program
                        ? sampler_launch(setup, &live->launch, &request, &live->follow, error)
                        : sampler_attach(setup, &targets, &live->follow, error);
    if (!live->sampler)
        return false;
    report_notices(&live->selection.notices, &live->notices_printed);
    return !live->program || launch_release(&live->launch, error);
}

static bool start(struct live *live, struct error *error)
{
    struct selection *selection = &live->selection;

    if (!selection_load(selection, error) || !selection_resolve(selection, error) ||
        (live->program && !epilogue_want(&selection->schema, error)))
        return false;
    setup_plan(&selection->setup, (const struct columns *const[]){selection->columns}, 1);
    model_init(&live->model, &selection->schema);
    live->loop = (struct loop){.on_tick = on_tick, .on_signal = on_signal, .context = live};
    if (!outputs_open(&live->outputs, selection->columns,
                      live->program ? STDERR_FILENO : STDOUT_FILENO, error) ||
        !loop_open(&live->loop, error) || !start_targets(live, error))
        return false;
    loop_set_timer(&live->loop, live->interval_ns, live->interval_ns);
    return true;
}

static void print_epilogue(const struct live *live)
{
    struct buffer text = {0};

    epilogue_write(&text, &live->model, live->latest);
    fputs(buffer_string(&text), stderr);
    buffer_free(&text);
}

static int run(struct live *live)
{
    while (live->sampler || (live->program && !targets_ended(live) && live->terminations <= 2))
        step(live);
    if (!live->program)
        return live->status;
    int status = targets_ended(live) ? launch_reap(&live->launch, NULL) : ERROR_SYSTEM;
    if (!outputs_own_stderr(&live->outputs))
        print_epilogue(live);
    return live->status ? live->status : status;
}

int command_live(int argc, char **argv)
{
    static struct live live;
    struct error error;

    live.interval_ns = NS_PER_S;
    int status = parse(&live, argc, argv, &error) && start(&live, &error) ? run(&live)
                                                                          : report_error(&error);
    sampler_free(live.sampler);
    loop_close(&live.loop);
    outputs_close(&live.outputs);
    interval_free(live.latest);
    model_free(&live.model);
    selection_free(&live.selection);
    return status;
}
