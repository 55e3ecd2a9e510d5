/* pptop why: watches a target, or plays a recording, and says what makes it slow. */
#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/session/session.h"
#include "core/text.h"
#include "io/findings_report.h"

#include <unistd.h>

#define WATCH_NS (5 * NS_PER_S)
#define INTERVAL_NS (500 * NS_PER_MS)

struct why {
    struct selection selection;
    struct session session;
    struct evidence evidence;
};

static const struct option_spec rule_options[] = {
    {0, "config", "FILE", option_string, offsetof(struct selection, config),
     .help = "read wait rules and collectors of your own from FILE"},
    {0},
};

#define FIELD(name) offsetof(struct why, name)

static const struct option_group groups[] = {
    {"What to watch", target_options, FIELD(session.target)},
    {NULL, timeout_options, FIELD(session.target)},
    {"How to follow it", follow_options, FIELD(session.target)},
    {NULL, backend_options, FIELD(selection)},
    {"Stacks", stack_options, FIELD(session.stacks)},
    {"Output", report_output_options, FIELD(session.outputs)},
    {NULL, report_format_options, FIELD(session.outputs)},
    {NULL, record_options, FIELD(session.outputs)},
    {"Other", rule_options, FIELD(selection)},
    {NULL, help_options, 0},
    {0},
};

static const struct refused_option refused[] = {
    {'d', "duration", "use --timeout TIME"},
    {0, "from",
     "for the findings of a part of a recording, use 'pptop replay --from TIME -o FILE.md'"},
    {0},
};

const struct usage why_usage = {
    .command = "pptop why",
    .before = "Usage: pptop why [options] -p PID[,PID...]\n"
              "       pptop why [options] -- CMD [ARG...]\n"
              "       pptop why [options] RECORDING\n"
              "\n"
              "Says why a program is slow: the likeliest causes, each with its evidence, and\n"
              "then what was ruled out. It watches running processes for 5 s, and a program\n"
              "that it starts until that ends. It never stops or traces the program.\n",
    .after = "Examples:\n"
             "  pptop why -p \"$(pidof postgres)\"\n"
             "  pptop why --timeout 30s --record slow.pptop -p 1234\n"
             "  pptop why -o causes.json -- make -j8\n",
    .takes_program = true,
    .groups = groups,
    .operand = "FILE",
    .refused = refused,
};

static bool parse(struct why *why, int argc, char **argv, struct error *error)
{
    struct session *session = &why->session;
    struct target *target = &session->target;

    if (!target_take_operands(target, argv + options_parse(argc, argv, &why_usage, why), &why_usage,
                              error))
        return false;
    if (!target->program && !target->recording && !target->timeout_ns)
        target->timeout_ns = WATCH_NS;
    /* Naming competitors takes two intervals, and each interval costs a row for every thread. */
    session->interval_ns = target->timeout_ns < WATCH_NS ? INTERVAL_NS / 2 : INTERVAL_NS;
    session->outputs.stream = target->program ? STDERR_FILENO : STDOUT_FILENO;
    return true;
}

static bool take(void *context, const struct tick *tick, struct error *error)
{
    (void)error;
    evidence_add(context, tick->model, tick->interval);
    return true;
}

struct conclusion {
    const struct why *why;
    struct findings findings;
};

static void write_report(void *context, struct report *report)
{
    const struct conclusion *conclusion = context;

    report->notices = &conclusion->why->session.selection->notices;
    findings_report(report, &conclusion->findings, &conclusion->why->evidence);
}

static int run(struct why *why)
{
    struct session *session = &why->session;
    struct conclusion conclusion = {.why = why};
    struct error error;

    if (!session_load(session, &error))
        return print_error(&error);
    target_note_short_timeout(&session->target, &session->selection->notices);
    if (!session->outputs.record_path)
        options_note_unused(&session->selection->notices, "alloc",
                            "on the findings; add --record to keep its counts");
    /* /proc has the faults of system calls too, which perf_event keeps from an ordinary user. */
    for (size_t i = EVENT_TASK_CLOCK + 1; i < why->selection.schema.count; i++)
        why->selection.schema.plans[i].prefer_proc =
            event_account(&why->selection.schema.events[i]) != ACCOUNT_NONE;
    if (!session_open(session, &error))
        return print_error(&error);
    session_listen(session, (struct listener){.context = &why->evidence, .take = take});
    int status = session_run(session);
    if (!session->latest || (session->failed && session->input))
        return status;
    findings_make(&conclusion.findings, &why->evidence, &why->selection.catalog.waits,
                  why->selection.columns);
    if (!outputs_report(&session->outputs, write_report, &conclusion, &error))
        status = print_error(&error);
    findings_free(&conclusion.findings);
    return status;
}

int command_why(int argc, char **argv)
{
    static struct view view = {.name = "why", .help = "", .fallback = ""};
    static struct why why;
    struct error error;

    view.columns = (char *)findings_columns;
    why.selection.default_view = &view;
    why.session.selection = &why.selection;
    why.session.stacks.wanted = why.session.stacks.is_optional = true;

    int status = parse(&why, argc, argv, &error) ? run(&why) : print_error(&error);
    evidence_free(&why.evidence);
    session_close(&why.session);
    return status;
}
