/* The main command: follow processes, interval by interval. */
#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/screen/live_screen.h"
#include "cli/screen/processes.h"
#include "core/text.h"
#include "io/export/exit_summary.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct live {
    struct selection selection;
    struct session session;
    struct live_screen screen;
    bool mouse, on_screen;
};

static const struct option_spec interval_options[] = {
    {'I', "interval", "TIME", option_duration, offsetof(struct session, interval_ns),
     "250 (ms), 250ms, 2s; default 1s, least 10ms"},
    {'n', "count", "N", option_count, offsetof(struct session, count), "stop after N intervals"},
    {0},
};

static const struct usage usage = {
    .command = "pptop",
    .before =
        "Usage: pptop [options] -p PID[,PID...]   watch running processes\n"
        "       pptop [options] -t TID[,TID...]   watch single threads\n"
        "       pptop [options] -a                watch every process, in place of top\n"
        "       pptop [options] --unit NAME       or --name, -G, --container: follow a service\n"
        "       pptop [options] -- CMD [ARG...]   start a program and watch it\n"
        "       pptop                             pick a process from a list\n"
        "       pptop why                         what makes a program slow, in a sentence\n"
        "       pptop profile                     the functions in which the time goes\n"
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
    struct session *session = &live->session;
    const struct option_group groups[] = {
        {"What to watch", target_options, &session->target},
        {NULL, interval_options, session},
        {"How to follow it", follow_options, &session->target},
        {"Columns", column_options, &live->selection},
        {"Counting", backend_options, &live->selection},
        {"Output", interval_output_options, &session->outputs},
        {NULL, record_options, &session->outputs},
        {"Stacks", stacks_switch_options, &session->stacks},
        {NULL, stack_options, &session->stacks},
        {"Screen", dashboard_options, &live->mouse},
        {0},
    };
    char **operands = argv + options_parse(argc, argv, &usage, groups);

    if (*operands && strcmp(operands[-1], "--") != 0)
        return error_set(error, ERROR_USAGE,
                         "'%s' is no command of pptop; to launch a program write 'pptop -- %s', or "
                         "see 'pptop --help'",
                         *operands, *operands);
    live->on_screen = !outputs_exclude_screen(&session->outputs) && dashboard_possible() &&
                      (*operands || isatty(STDOUT_FILENO));
    if (session->target.query.all && !session->outputs.by_given) {
        session->outputs.by = ROW_PROCESS;
        session->outputs.by_given = true;
    }
    session->details.wanted[DETAIL_CMDLINE] = live->on_screen || session->outputs.cmdline;
    session->details.wanted[DETAIL_CGROUP] = live->on_screen || session->outputs.by == ROW_CGROUP;
    session->outputs.intervals = true;
    session->outputs.stream = live->on_screen ? 0 : *operands ? STDERR_FILENO : STDOUT_FILENO;
    return (live->on_screen && !*operands) ||
           target_take_operands(&session->target, operands, &usage, error);
}

static void print_exit_summary(const struct session *session)
{
    struct report report = {.format = &format_text};

    exit_summary_report(&report, session->model, session->latest, session->outputs.by,
                        session->target.follow.no_children ? NULL : &session->outcome.usage);
    report_end(&report);
    fputs(buffer_string(&report.out), stderr);
    report_free(&report);
}

static int run(struct live *live)
{
    struct session *session = &live->session;
    struct target *target = &session->target;
    struct error error;

    if (!session_load(session, &error))
        return print_error(&error);
    if (!target->program && !target_attaches(target)) {
        if (!processes_pick(target->pids.items, live->mouse, &error))
            return print_error(&error);
        target->pids.count = 1;
        /* The user left the list without choosing. */
        if (!target->pids.items[0])
            return 0;
    }
    if (!session_open(session, &error) ||
        (live->on_screen && !live_screen_open(&live->screen, session, live->mouse, &error)))
        return print_error(&error);
    int status = session_run(session);
    live_screen_close(&live->screen);
    if (target->program && session->latest && !outputs_own_stderr(&session->outputs))
        print_exit_summary(session);
    return status;
}

int command_live(int argc, char **argv)
{
    static struct live live;
    struct error error;

    live.session.selection = &live.selection;
    live.session.interval_ns = NS_PER_S;
    int status = parse(&live, argc, argv, &error) ? run(&live) : print_error(&error);
    session_close(&live.session);
    return status;
}
