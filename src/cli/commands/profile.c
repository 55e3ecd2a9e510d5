/* pptop profile: the functions in which a target spends its time, or has its events. */
#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/session/session.h"
#include "core/text.h"
#include "io/profile/profile_report.h"

#include <string.h>
#include <unistd.h>

struct profiler {
    struct selection selection;
    struct session session;
    struct thread_profiles profiles;
    struct profile_view view;
};

#define FIELD(name) offsetof(struct profiler, name)

static const struct option_spec wall_options[] = {
    {0, "wall", NULL, option_flag, FIELD(profiles.with_blocked),
     .help = "add the stacks in which threads are blocked"},
    {0},
};

static const struct option_spec view_options[] = {
    {0, "thread", "GLOB", option_string, FIELD(profiles.only),
     .help = "report only the threads with such a name"},
    {0, "function", "NAME", option_string, FIELD(view.function),
     .help = "show this function's callers and callees; by default the hottest function's"},
    {0, "top", "N", option_count, FIELD(view.top),
     .help = "list N functions; by default 20 for people, and all in CSV and JSON"},
    {0},
};

static const struct option_group groups[] = {
    {"What to watch", target_options, FIELD(session.target)},
    {NULL, timeout_options, FIELD(session.target)},
    {"How to follow it", follow_options, FIELD(session.target)},
    {"Sampling", sampled_event_options, FIELD(session.stacks)},
    {NULL, wall_options, 0},
    {NULL, stack_options, FIELD(session.stacks)},
    {"Output", report_output_options, FIELD(session.outputs)},
    {NULL, profile_format_options, FIELD(session.outputs)},
    {NULL, record_options, FIELD(session.outputs)},
    {NULL, view_options, 0},
    {"Other", help_options, 0},
    {0},
};

static const struct refused_option refused[] = {
    {'d', "duration", "use --timeout TIME"},
    {'g', "call-graph", "leave it out, since callers are always sampled"},
    {0},
};

const struct usage profile_usage = {
    .command = "pptop profile",
    .before = "Usage: pptop profile [options] -p PID[,PID...]\n"
              "       pptop profile [options] -- CMD [ARG...]\n"
              "       pptop profile [options] RECORDING\n"
              "\n"
              "Samples stacks, and reports the functions that take the time. It watches\n"
              "running processes until --timeout, Ctrl-C or their end. -o FILE.html has a\n"
              "flame graph, and -o FILE.folded has the stacks for other flame graph tools.\n",
    .after = "Examples:\n"
             "  pptop profile --timeout 10s -p 1234\n"
             "  pptop profile -o xz.folded -- xz -T4 -k big.tar\n"
             "  pptop profile -e page-faults --record faults.pptop -- ./load\n",
    .takes_program = true,
    .groups = groups,
    .operand = "FILE",
    .refused = refused,
};

static bool check_options(const struct profiler *profiler, struct error *error)
{
    const struct sampler_options *options = &profiler->session.stacks.sampler;
    const struct unwinder_options *naming = &profiler->session.stacks.unwinder;

    if (profiler->session.target.recording &&
        (*options->event.name || options->hz || options->period || options->stack_kib ||
         naming->debuginfod || naming->no_inline))
        return error_set(error, ERROR_USAGE,
                         "a recording's samples are already taken and named; give the sampling "
                         "options when recording");
    return !*options->event.name || !profiler->profiles.with_blocked ||
           error_set(error, ERROR_USAGE,
                     "--wall adds blocked time, which does not add up with an event; give either "
                     "--wall or -e");
}

static bool parse(struct profiler *profiler, int argc, char **argv, struct error *error)
{
    struct session *session = &profiler->session;
    char **operands = argv + options_parse(argc, argv, &profile_usage, profiler);

    return target_take_operands(&session->target, operands, &profile_usage, error) &&
           check_options(profiler, error);
}

static bool begin(void *context, struct error *error)
{
    const struct target *target = &((struct profiler *)context)->session.target;

    (void)error;
    if (target_attaches(target) && !target->timeout_ns && isatty(STDERR_FILENO))
        print_message("sampling; press Ctrl-C for the report");
    return true;
}

static bool take(void *context, const struct tick *tick, struct error *error)
{
    struct thread_profiles *profiles = &((struct profiler *)context)->profiles;
    const char *event = tick->interval->stacks.sampling.event;

    if (*event && profiles->with_blocked)
        return error_set(error, ERROR_USAGE,
                         "--wall adds blocked time, which does not add up with %s; leave out one",
                         event);
    thread_profiles_add(profiles, tick->model, tick->interval);
    return true;
}

static void write_report(void *context, struct report *report)
{
    struct profiler *profiler = context;

    report->notices = &profiler->session.selection->notices;
    profile_report(report, &profiler->view);
}

static bool report(struct profiler *profiler, struct error *error)
{
    struct session *session = &profiler->session;
    struct notices *notices = &session->selection->notices;
    const struct profile *all = &profiler->profiles.all;
    const char *function = profiler->view.function;

    if (session->input && profiler->profiles.sampled_ns == 0)
        return error_set(error, ERROR_USAGE,
                         "%s has no stack samples; record with --stacks, or with 'pptop profile "
                         "--record'",
                         session->input->player.reader.name);
    if (session->input && profiler->profiles.with_blocked && !all->blocked)
        notices_add(notices, "the recording has no blocked stacks; record it with --wall");
    if (profiler->profiles.only && profiler->profiles.count == 0)
        notices_add(notices, "no sampled thread is named '%s'", profiler->profiles.only);
    else
        profile_warn(all, notices);
    if (function && profile_find_function(all, function) == STACK_NONE)
        notices_add(notices, "no sampled function is named '%s'; --top N lists them", function);
    session_print_messages(session);
    thread_profiles_sort(&profiler->profiles);
    profiler->view.profiles = &profiler->profiles;
    return outputs_report(&session->outputs, write_report, profiler, error);
}

static bool want_events(struct profiler *profiler, struct error *error)
{
    struct selection *selection = &profiler->selection;
    struct event *event = &profiler->session.stacks.sampler.event;

    *error->text = '\0';
    return (!*event->name || backend_resolve(event, &selection->catalog, error)) &&
           (!profiler->profiles.with_blocked ||
            schema_want_unseen(&selection->schema, "other-wait", error));
}

static void note_unused_options(const struct session *session)
{
    struct notices *notices = &session->selection->notices;
    bool for_people = false, only_folded = true;

    for (size_t i = 0; i < session->outputs.count; i++) {
        for_people |= session->outputs.items[i].format->for_people;
        only_folded &= session->outputs.items[i].format->of_stacks;
    }
    if (!for_people)
        options_note_unused(notices, "function", "in this format; use text, markdown or html");
    if (only_folded)
        options_note_unused(notices, "top", "on folded stacks");
    if (session->stacks.sampler.period)
        options_note_unused(notices, "freq", "with -c");
    if (!session->outputs.record_path)
        options_note_unused(notices, "alloc", "on the profile; add --record to keep its counts");
}

static int run(struct profiler *profiler)
{
    struct session *session = &profiler->session;
    struct error error;

    session->outputs.stream = session->target.program ? STDERR_FILENO : STDOUT_FILENO;
    if (!session_load(session, &error) || (!session->input && !want_events(profiler, &error)) ||
        !session_open(session, &error))
        return print_error(&error);
    note_unused_options(session);
    target_note_short_timeout(&session->target, &session->selection->notices);
    session_listen(session, (struct listener){profiler, .begin = begin, .take = take});
    int status = session_run(session);
    bool has_profile = session->latest && !(session->failed && session->input);
    return !has_profile || report(profiler, &error) ? status : print_error(&error);
}

int command_profile(int argc, char **argv)
{
    static struct profiler profiler;
    struct error error;

    /* No other counter is opened, so that the processor's are free for the sampled event. */
    profiler.selection.events = (struct option_list){{"task-clock"}, 1};
    profiler.session.selection = &profiler.selection;
    profiler.session.outputs.profile = &profiler.profiles.all;
    profiler.session.interval_ns = NS_PER_S;
    profiler.session.stacks.wanted = profiler.session.outputs.of_stacks = true;
    int status = parse(&profiler, argc, argv, &error) ? run(&profiler) : print_error(&error);
    thread_profiles_free(&profiler.profiles);
    session_close(&profiler.session);
    return status;
}
