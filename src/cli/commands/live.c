/* The main command: follow processes, interval by interval. */
#include "cli/commands/commands.h"
#include "cli/help.h"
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
     .help = "update every TIME: 250ms, 2s; default 1s", .is_common = true},
    {'n', "count", "N", option_count, offsetof(struct session, count),
     .help = "stop after N intervals"},
    {0},
};

#define FIELD(name) offsetof(struct live, name)

static const struct option_group groups[] = {
    {"What to watch", target_options, FIELD(session.target)},
    {NULL, interval_options, FIELD(session)},
    {NULL, timeout_options, FIELD(session.target)},
    {"How to follow it", follow_options, FIELD(session.target)},
    {"Columns", column_options, FIELD(selection)},
    {NULL, backend_options, FIELD(selection)},
    {"Output", interval_output_options, FIELD(session.outputs)},
    {NULL, record_options, FIELD(session.outputs)},
    {"Stacks", stacks_switch_options, FIELD(session.stacks)},
    {NULL, stack_options, FIELD(session.stacks)},
    {"Other", dashboard_options, FIELD(mouse)},
    {NULL, main_help_options, 0},
    {0},
};

const struct usage live_usage = {
    .command = "pptop",
    .before = "Usage: pptop [options] -p PID[,PID...]\n"
              "       pptop [options] -t TID[,TID...] | -a | --name PATTERN | --unit SERVICE\n"
              "       pptop [options] -- CMD [ARG...]\n"
              "       pptop [options]\n"
              "\n"
              "Shows live figures for each thread of running processes, or of a program that\n"
              "it starts. Without a target, it lists the processes to pick from.\n"
              "-e, -M and -o may be given several times, and -o - is standard output.\n",
    .after = "Examples:\n"
             "  pptop -p \"$(pidof java)\" --by pool\n"
             "  pptop -e '{cycles,instructions}' -- xz -T4 -k big.tar\n"
             "  pptop -b -I 100 -n 50 -o threads.csv -p 1234\n",
    .takes_program = true,
    .groups = groups,
    .first_options = "active alloc backend batch by config count events format help interval "
                     "metric mouse no-children no-preload output pid record summary tid view",
};

static bool parse(struct live *live, int argc, char **argv, struct error *error)
{
    struct session *session = &live->session;
    char **operands = argv + options_parse(argc, argv, &live_usage, live);

    if (*operands && strcmp(operands[-1], "--") != 0)
        return command_error_unknown(*operands, error);
    live->on_screen = !outputs_exclude_screen(&session->outputs) && dashboard_possible() &&
                      (*operands || isatty(STDOUT_FILENO));
    if (session->target.query.all && !session->outputs.by_given) {
        session->outputs.by = ROW_PROCESS;
        session->outputs.by_given = true;
    }
    /* In place of top: room for command lines, and one file less to read for each thread. */
    live->selection.is_brief =
        session->target.query.all && live->on_screen && !session_has_outputs(session);
    session->details.wanted[DETAIL_CMDLINE] = live->on_screen || session->outputs.cmdline;
    session->details.wanted[DETAIL_CGROUP] = live->on_screen || session->outputs.by == ROW_CGROUP;
    session->outputs.intervals = true;
    session->outputs.stream = live->on_screen ? 0 : *operands ? STDERR_FILENO : STDOUT_FILENO;
    if (!live->on_screen && !*operands && !target_attaches(&session->target))
        return error_set(error, ERROR_USAGE,
                         "nothing to watch, and %s; give -p PID, --name NAME, -a or '-- CMD'",
                         outputs_exclude_screen(&session->outputs)
                             ? "only the dashboard has a list to pick from"
                             : "no terminal for the list of processes");
    return (live->on_screen && !*operands) ||
           target_take_operands(&session->target, operands, &live_usage, error);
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

static void note_unused_options(struct live *live)
{
    const struct session *session = &live->session;
    struct notices *notices = &live->selection.notices;

    if (live->on_screen)
        return;
    options_note_unused(notices, "mouse", "without the dashboard");
    if (!session->outputs.record_path && !outputs_have_document(&session->outputs))
        options_note_unused(notices, "stacks", "without --record, a report or the dashboard");
    if (session->stacks.wanted)
        return;
    options_note_unused(notices, "freq", "without --stacks or the dashboard");
    /* Waits have stacks too. */
    if (!waits_are_counted(&live->selection.schema))
        options_note_unused(notices, "stack-size no-inline debuginfod",
                            "without --stacks or the dashboard");
}

static int run(struct live *live)
{
    struct session *session = &live->session;
    struct target *target = &session->target;
    struct error error;

    if (!session_load(session, &error))
        return print_error(&error);
    note_unused_options(live);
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
