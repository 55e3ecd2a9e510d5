/* pptop replay: recordings on the dashboard, or as a report. */
#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "cli/replay/viewer.h"
#include "cli/screen/dashboard.h"
#include "cli/session/outputs.h"
#include "core/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SLOW_TO_OPEN_BYTES = 50000000 };

struct replay {
    struct selection options;
    struct outputs outputs;
    uint64_t from_ns, to_ns;
    bool mouse, idle;
    char **paths;
    size_t path_count;
    struct replay_input *input; /* of the first path */
};

/* Seconds, a duration with a unit, or the dashboard's [hours:]minutes:seconds. */
static bool take_time(void *field, const char *value, struct error *error)
{
    uint64_t minutes = 0, part, *ns = field;
    char text[64], *rest = text;

    text_copy(text, sizeof text, value);
    bool ok = true;
    for (int parts = 0; ok && strchr(rest, ':'); parts++) {
        ok = parts < 2 && text_to_count(strsep(&rest, ":"), 0, 1000000, &part);
        minutes = ok ? minutes * 60 + part : 0;
    }
    if (!ok || !text_to_duration(rest, NS_PER_S, ns))
        return error_set(error, ERROR_USAGE,
                         "'%s' is not a time; write 90, 1.5s, 10m, 2h or 1:30:00", value);
    *ns += minutes * 60 * NS_PER_S;
    return true;
}

static const struct option_spec span_options[] = {
    {0, "from", "TIME", take_time, offsetof(struct replay, from_ns),
     "intervals that end from then on: 90 (seconds), 10m, 1:30:00"},
    {0, "to", "TIME", take_time, offsetof(struct replay, to_ns), "intervals that end up to then"},
    {0, "idle", NULL, option_flag, offsetof(struct replay, idle),
     "keep idle rows, though recorded with --active"},
    {0},
};

static const struct usage usage = {
    .command = "pptop replay",
    .before = "Usage: pptop replay [options] FILE...\n"
              "\n"
              "Opens a file made with --record on the dashboard, or converts it. The columns are\n"
              "the recorded ones: -M adds to them, and -e or --view replaces them. Several files\n"
              "need --summary. The file - is standard input.\n",
    .after = "Examples:\n"
             "  pptop replay night.pptop\n"
             "  pptop replay -b --from 2h --to 2:05:00 --by pool -o spike.csv night.pptop\n"
             "  pptop replay -b -M 'faults_per_ms=1e6 * minor-faults / task-clock' night.pptop\n"
             "  pptop replay -b --summary rank-*.pptop\n",
};

static bool parse(struct replay *replay, int argc, char **argv, struct error *error)
{
    const struct option_group groups[] = {
        {"What to replay", span_options, replay},
        {"Columns", column_options, &replay->options},
        {"Output", output_options, &replay->outputs},
        {"Screen", dashboard_options, &replay->mouse},
        {0},
    };
    int first = options_parse(argc, argv, &usage, groups);
    const struct outputs *outputs = &replay->outputs;

    replay->paths = argv + first;
    replay->path_count = (size_t)(argc - first);
    if (replay->path_count == 0)
        return error_set(error, ERROR_USAGE,
                         "name a file made with --record; see 'pptop replay --help'");
    if (outputs->record_path)
        return error_set(error, ERROR_USAGE,
                         "--record is for live measuring; to convert a recording, use -o FILE");
    if (replay->from_ns > replay->to_ns)
        return error_set(error, ERROR_USAGE, "--from is later than --to");
    return replay->path_count == 1 ||
           (outputs->summary && format_for(outputs->format, outputs->path) != FORMAT_PROMETHEUS) ||
           error_set(error, ERROR_USAGE,
                     "several recordings need --summary, as text, CSV or JSON; or open one at a "
                     "time");
}

static void take_recorded_defaults(struct replay *replay, const struct reader *reader)
{
    struct outputs *outputs = &replay->outputs;

    outputs->active |= !replay->idle && *reader_fact(reader, "active") != '\0';
    for (enum row_kind by = ROW_THREAD; !outputs->by_given && by < ROW_KINDS; by++) {
        if (row_kinds[by].groups_threads &&
            strcmp(reader_fact(reader, "by"), row_kind_name(by)) == 0) {
            outputs->by = by;
            outputs->by_given = true;
        }
    }
}

static bool open_output(struct replay *replay, struct error *error)
{
    struct outputs *outputs = &replay->outputs;

    outputs->config = replay->options.config;
    if (!outputs_open(outputs, replay->input->selection.columns, STDOUT_FILENO, error))
        return false;
    outputs->exporter.at_end |= outputs->exporter.format == FORMAT_PROMETHEUS;
    for (size_t i = 0; i < replay->path_count; i++)
        if (!sink_spares(&outputs->exporter.sink, replay->paths[i], error))
            return false;
    return true;
}

/* Hands the intervals between --from and --to to the exporter. */
static bool play(const struct replay *replay, struct replay_input *input, struct exporter *exporter,
                 struct error *error)
{
    struct player *player = &input->player;
    enum reader_result result = READER_FRAME;
    struct interval *interval;
    bool ok = true, any = false;

    while (ok && player->model.time_ns <= replay->to_ns &&
           (result = player_next(player, &interval, error)) == READER_FRAME) {
        if (interval->end_ns >= replay->from_ns && interval->end_ns <= replay->to_ns) {
            ok = export_interval(exporter, &player->model, interval, error);
            any = true;
        }
        interval_free(interval);
    }
    print_notices(&input->selection.notices, &input->notices_printed);
    if (!ok || result == READER_FAILED)
        return false;
    return any || error_set(error, ERROR_USAGE,
                            "no interval of %s ends between --from and --to; the %s ends at %.3f s",
                            player->reader.name, result == READER_END ? "last" : "next",
                            (double)player->model.time_ns / 1e9);
}

static bool add_recording(const struct replay *replay, struct replay_input *input,
                          struct summary_report *report, struct error *error)
{
    struct exporter exporter = {
        .columns = input->selection.columns, .options = {.by = ROW_PROCESS}, .at_end = true};
    bool ok = play(replay, input, &exporter, error);

    if (ok)
        summary_report_add_recording(report, &exporter.stats, input->player.reader.name);
    export_close(&exporter);
    return ok;
}

static bool summarize_recordings(struct replay *replay, struct error *error)
{
    struct summary_report report = {.columns = replay->input->selection.columns};
    bool ok = add_recording(replay, replay->input, &report, error);

    for (size_t i = 1; ok && i < replay->path_count; i++) {
        struct replay_input *input =
            replay_input_open(replay->paths[i], &replay->options, false, error);
        ok = input && add_recording(replay, input, &report, error);
        replay_input_close(input);
    }
    if (ok) {
        summary_report_find_spread(&report);
        ok = export_summary_report(&replay->outputs.exporter, &report, error);
    }
    summary_report_free(&report);
    return ok;
}

static bool run(struct replay *replay, struct error *error)
{
    struct outputs *outputs = &replay->outputs;
    bool on_screen = !outputs->path && !outputs_exclude_screen(outputs) && isatty(STDOUT_FILENO) &&
                     dashboard_possible();
    struct stat file;

    if (on_screen && stat(replay->paths[0], &file) == 0 && file.st_size > SLOW_TO_OPEN_BYTES)
        fprintf(stderr, "pptop: indexing %lld MB...\n", (long long)file.st_size / 1000000);
    replay->input = replay_input_open(replay->paths[0], &replay->options, on_screen, error);
    if (!replay->input)
        return false;
    take_recorded_defaults(replay, &replay->input->player.reader);
    if (on_screen)
        return viewer_run(replay->input, outputs, replay->from_ns, replay->to_ns, replay->mouse,
                          error);
    if (!open_output(replay, error))
        return false;
    if (replay->path_count > 1)
        return summarize_recordings(replay, error);
    return play(replay, replay->input, &outputs->exporter, error) && outputs_finish(outputs, error);
}

int command_replay(int argc, char **argv)
{
    static struct replay replay;
    struct error error;

    replay.to_ns = UINT64_MAX;
    bool ok = (parse(&replay, argc, argv, &error) && run(&replay, &error)) ||
              (error.kind == ERROR_SYSTEM && error.code == EPIPE);
    outputs_close(&replay.outputs);
    replay_input_close(replay.input);
    return ok ? 0 : print_error(&error);
}
