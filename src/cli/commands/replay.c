/* pptop replay: recordings on the dashboard, or as a report. */
#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/replay/viewer.h"
#include "cli/screen/dashboard.h"
#include "cli/session/session.h"
#include "core/text.h"
#include "io/export/summary_report.h"
#include "io/run_facts.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SLOW_TO_OPEN_BYTES = 50000000 };

/* A value of --from or --to, in one of three forms. */
struct moment {
    uint64_t elapsed_ns;
    int64_t ms_since_1970; /* 0 for the other forms */
    bool is_local;
    int seconds_of_day;
};

struct replay {
    struct selection options;
    struct session session; /* of the first path */
    struct moment from, to;
    bool mouse, idle;
    char **paths;
    size_t path_count;
};

/* Seconds, a duration with a unit, or the dashboard's [hours:]minutes:seconds. */
static bool parse_elapsed(const char *value, uint64_t *ns)
{
    uint64_t minutes = 0, part;
    char text[64], *rest = text;

    text_copy(text, sizeof text, value);
    for (int parts = 0; strchr(rest, ':'); parts++) {
        if (parts == 2 || !text_to_count(strsep(&rest, ":"), 0, 1000000, &part))
            return false;
        minutes = minutes * 60 + part;
    }
    if (!text_to_duration(rest, NS_PER_S, ns))
        return false;
    *ns += minutes * 60 * NS_PER_S;
    return true;
}

static bool parse_time_of_day(const char *value, int *seconds)
{
    struct tm parts = {0};
    const char *rest = strptime(value, "@%H:%M", &parts);

    if (rest && *rest)
        rest = strptime(rest, ":%S", &parts);
    *seconds = (parts.tm_hour * 60 + parts.tm_min) * 60 + parts.tm_sec;
    return rest && !*rest;
}

static bool take_time(void *field, const char *value, struct error *error)
{
    struct moment *moment = field;

    *moment = (struct moment){.ms_since_1970 = wall_clock_parse(value).zero_ms};
    moment->is_local = parse_time_of_day(value, &moment->seconds_of_day);
    return moment->ms_since_1970 || moment->is_local || parse_elapsed(value, &moment->elapsed_ns) ||
           error_set(error, ERROR_USAGE,
                     "'%s' is not a time; write 90, 1.5s, 10m, 2h or 1:30:00 from the start, "
                     "@14:02 for a time of day, or 2026-03-01T14:02:30Z",
                     value);
}

static uint64_t elapsed_at(const struct moment *moment, const struct wall_clock *clock)
{
    if (moment->is_local)
        return wall_clock_find_local(clock, moment->seconds_of_day);
    return moment->ms_since_1970 ? wall_clock_find(clock, moment->ms_since_1970)
                                 : moment->elapsed_ns;
}

static bool is_by_clock(const struct moment *moment)
{
    return moment->is_local || moment->ms_since_1970;
}

/* Turns --from and --to into times of the session's open recording. */
static bool set_span(const struct replay *replay, struct session *session, struct error *error)
{
    const struct reader *reader = &session->input->player.reader;
    const struct wall_clock clock = recorded_clock(reader);
    struct target *target = &session->target;

    if ((!clock.zero_ms || session->input->player.has_runs) &&
        (is_by_clock(&replay->from) || is_by_clock(&replay->to)))
        return error_set(
            error, ERROR_USAGE,
            "%s has no times of day; give --from and --to as times from its start, such as 90s",
            reader->name);
    target->has_span = true;
    target->from_ns = elapsed_at(&replay->from, &clock);
    target->to_ns = elapsed_at(&replay->to, &clock);
    return target->from_ns <= target->to_ns ||
           error_set(error, ERROR_USAGE, "--from is later than --to; swap them");
}

static const struct option_spec span_options[] = {
    {0, "from", "TIME", take_time, offsetof(struct replay, from),
     .help = "start at that time: 90 (seconds), 10m or 1:30:00 into the recording, or at the time "
             "of day @14:02"},
    {0, "to", "TIME", take_time, offsetof(struct replay, to), .help = "stop at that time"},
    {0, "idle", NULL, option_flag, offsetof(struct replay, idle),
     .help = "show idle rows, even if it was recorded with --active"},
    {0},
};

#define FIELD(name) offsetof(struct replay, name)

static const struct option_group groups[] = {
    {"What to replay", span_options, 0},
    {"Columns", column_options, FIELD(options)},
    {"Output", interval_output_options, FIELD(session.outputs)},
    {"Other", dashboard_options, FIELD(mouse)},
    {NULL, help_options, 0},
    {0},
};

static const struct refused_option refused[] = {
    {0, "record", "it is for live measuring; to convert a recording, use -o FILE"},
    {0},
};

const struct usage replay_usage = {
    .command = "pptop replay",
    .before = "Usage: pptop replay [options] FILE...\n"
              "\n"
              "Opens a file made with --record on the dashboard, or converts it. It shows the\n"
              "recorded columns: -M adds to them, and -e or --view replaces them. Several\n"
              "files need --summary. The file - is standard input.\n",
    .after = "Examples:\n"
             "  pptop replay night.pptop\n"
             "  pptop replay --from 2h --to 2:05:00 --by pool -o spike.csv night.pptop\n"
             "  pptop replay -b -M 'per_ms=1e6 * minor-faults / task-clock' night.pptop\n"
             "  pptop replay -b --summary rank-*.pptop\n",
    .groups = groups,
    .first_options = "active batch by config events format from help idle metric mouse output "
                     "record summary to view",
    .operand = "FILE",
    .refused = refused,
};

static bool parse(struct replay *replay, int argc, char **argv, struct error *error)
{
    int first = options_parse(argc, argv, &replay_usage, replay);

    replay->paths = argv + first;
    replay->path_count = (size_t)(argc - first);
    if (replay->path_count == 0)
        return error_set(error, ERROR_USAGE,
                         "no recording is named; give a file that was made with --record");
    return replay->path_count == 1 || replay->session.outputs.summary ||
           error_set(error, ERROR_USAGE,
                     "several recordings need --summary; or open one at a time");
}

static void take_recorded_defaults(struct replay *replay, const struct reader *reader)
{
    struct outputs *outputs = &replay->session.outputs;

    if (outputs->active)
        options_note_unused(&replay->session.input->selection.notices, "idle", "with --active");
    outputs->active |= !replay->idle && *reader_fact(reader, "active") != '\0';
    for (enum row_kind by = ROW_THREAD; !outputs->by_given && by < ROW_KINDS; by++) {
        if (row_kinds[by].groups_threads &&
            strcmp(reader_fact(reader, "by"), row_kind_name(by)) == 0) {
            outputs->by = by;
            outputs->by_given = true;
        }
    }
}

static bool add_tick(void *exporter, const struct tick *tick, struct error *error)
{
    return export_interval(exporter, tick->model, tick->interval, error);
}

/* Returns the exit status. */
static int add_recording(struct session *session, struct row_stats *totals)
{
    struct exporter exporter = {.format = &format_text,
                                .columns = session->selection->columns,
                                .options = {.by = ROW_PROCESS},
                                .at_end = true};

    session_listen(session, (struct listener){&exporter, .take = add_tick});
    int status = session_run(session);
    if (status == 0) {
        row_stats_finish(&exporter.stats, false);
        row_stats_take_total(totals, &exporter.stats, session->input->player.reader.name);
    }
    export_close(&exporter);
    return status;
}

static void write_summary(void *totals, struct report *report)
{
    summary_report_recordings(report, totals);
}

static int summarize_recordings(struct replay *replay)
{
    struct row_stats totals = {.columns = replay->session.selection->columns};
    struct outputs *outputs = &replay->session.outputs;
    struct error error;
    int status = add_recording(&replay->session, &totals);

    for (size_t i = 1; status == 0 && i < replay->path_count; i++) {
        struct session session = {.target = replay->session.target, .selection = &replay->options};
        session.target.recording = replay->paths[i];
        status = outputs_spare(outputs, replay->paths[i], &error) &&
                         session_load(&session, &error) && set_span(replay, &session, &error)
                     ? add_recording(&session, &totals)
                     : print_error(&error);
        session_close(&session);
    }
    outputs_forget_run(outputs);
    if (status == 0)
        status = outputs_report(outputs, write_summary, &totals, &error) ? 0 : print_error(&error);
    row_stats_free(&totals);
    return status;
}

static bool view(struct replay *replay, struct error *error)
{
    struct session *session = &replay->session;
    struct stat file;

    if (stat(replay->paths[0], &file) == 0 && file.st_size > SLOW_TO_OPEN_BYTES)
        print_message("indexing %lld MB...", (long long)file.st_size / 1000000);
    session->input = replay_input_open(replay->paths[0], &replay->options, true, error);
    if (!session->input || !set_span(replay, session, error))
        return false;
    take_recorded_defaults(replay, &session->input->player.reader);
    return viewer_run(session->input, &session->outputs, session->target.from_ns,
                      session->target.to_ns, replay->mouse, error);
}

static int run(struct replay *replay)
{
    struct session *session = &replay->session;
    struct outputs *outputs = &session->outputs;
    struct error error;

    if (outputs->paths.count == 0 && !outputs_exclude_screen(outputs) && isatty(STDOUT_FILENO) &&
        dashboard_possible())
        return view(replay, &error) ? 0 : print_error(&error);
    session->target.recording = replay->paths[0];
    outputs->stream = STDOUT_FILENO;
    outputs->intervals = replay->path_count == 1;
    if (!session_load(session, &error) || !set_span(replay, session, &error))
        return print_error(&error);
    take_recorded_defaults(replay, &session->input->player.reader);
    options_note_unused(&session->selection->notices, "mouse", "without the dashboard");
    if (replay->path_count > 1)
        options_note_unused(&session->selection->notices, "by active idle cmdline",
                            "with several recordings, which get a row each");
    if (!session_open(session, &error))
        return print_error(&error);
    return replay->path_count > 1 ? summarize_recordings(replay) : session_run(session);
}

int command_replay(int argc, char **argv)
{
    static struct replay replay;
    struct error error;

    replay.session.selection = &replay.options;
    replay.to.elapsed_ns = UINT64_MAX;
    int status = parse(&replay, argc, argv, &error) ? run(&replay) : print_error(&error);
    session_close(&replay.session);
    return status;
}
