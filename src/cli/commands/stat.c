/* pptop stat: totals of whole runs, their statistics, and the gate against a baseline. */
#include "backends/perf/trial.h"
#include "cli/bench/baseline.h"
#include "cli/bench/interval_lines.h"
#include "cli/bench/perf_options.h"
#include "cli/bench/rounds.h"
#include "cli/commands/commands.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "core/bench/cutoff.h"
#include "core/text.h"
#include "io/bench/results_builder.h"
#include "io/bench/stat_report.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct stat_command {
    struct benchmark bench;
    struct baseline baseline;
    struct trial trial;
    struct units units;
    const char *region;
    struct stat_report report;
    struct perf_settings perf;
    struct perf_lines lines;
    struct window window;
    struct interval_lines intervals;
};

static bool take_units(void *field, const char *value, struct error *error)
{
    struct units *units = field;
    const char *name = value + strcspn(value, ":");

    if (*name && name[1])
        text_copy(units->name, sizeof units->name, name + 1);
    text_clean(units->name);
    return option_size(value, (size_t)(name - value), &units->size, error);
}

#define FIELD(name) offsetof(struct stat_command, name)

static const struct option_spec stat_options[] = {
    {0, "units", "N[:NAME]", take_units, FIELD(units),
     .help = "also report figures per unit of work, of which one run does N: 64Mi:byte"},
    {0, "region", "NAME", option_string, FIELD(region),
     .help = "report and gate only that marked region: outer/inner"},
    {0},
};

static const struct option_group groups[] = {
    {"Running processes", target_options, FIELD(bench.session.target)},
    {"Runs", run_options, FIELD(bench)},
    {"How to follow the program", follow_options, FIELD(bench.session.target)},
    {"Measures", column_options, FIELD(bench.selection)},
    {NULL, run_backend_options, FIELD(bench.selection)},
    {NULL, stat_options, 0},
    {"The report", report_output_options, FIELD(bench.session.outputs)},
    {NULL, stat_format_options, FIELD(bench.session.outputs)},
    {NULL, record_options, FIELD(bench.session.outputs)},
    {NULL, label_options, FIELD(bench)},
    {"Checking against a baseline", baseline_options, FIELD(baseline)},
    {"As in perf stat", perf_options, FIELD(perf)},
    {NULL, window_options, FIELD(window)},
    {NULL, perf_run_options, FIELD(bench)},
    {"Other", help_options, 0},
    {0},
};

const struct usage stat_usage = {
    .command = "pptop stat",
    .before = "Usage: pptop stat [options] [--] CMD [ARG...]\n"
              "       pptop stat [options] -p PID[,PID...] [--timeout TIME | CMD]\n"
              "\n"
              "Counts events over all the threads and children of a program, and reports the\n"
              "totals, or with -r their statistics. When it starts the program, the report\n"
              "goes to standard error. With both -p and CMD, it measures the processes for as\n"
              "long as CMD runs.\n",
    .after = "Examples:\n"
             "  pptop stat -- xz -T4 -k big.tar\n"
             "  pptop stat -r 10 --warmup 2 -e '{cycles,instructions}' -- ./bench\n"
             "  pptop stat --per-thread -p 1234 --timeout 5s\n"
             "  pptop stat -x, -I 1000 -p 1234 sleep 10\n"
             "  pptop stat -r 5 --record base.pptop -- ./bench\n"
             "  pptop stat -r 5 --baseline base.pptop -- ./bench\n",
    .takes_program = true,
    .refused = perf_refused_options,
    .groups = groups,
    .first_options =
        "alloc backend baseline config events fail-above format gate help ignore-failure "
        "improved-above label metric multipass no-children no-preload output param per-thread pid "
        "prepare record region runs timeout units view warmup warn-above",
    .operand = "CMD",
};

static bool parse(struct stat_command *stat, int argc, char **argv, struct error *error)
{
    struct benchmark *bench = &stat->bench;
    struct target *target = &bench->session.target;

    int first = options_parse(argc, argv, &stat_usage, stat);
    bool attaches = target_attaches(target);
    target->companion = attaches && first < argc ? argv + first : NULL;
    for (int i = first; !attaches && i < argc; i++)
        words_add(&stat->trial.program, argv[i]);
    target->program = stat->trial.program.items;
    if (!target->program && !attaches)
        return error_set(error, ERROR_USAGE,
                         "nothing to measure; give a command, as in 'pptop stat make', or -p PID");
    if (stat->region && bench->selection.backend == BACKEND_SIM)
        return error_set(error, ERROR_USAGE, "--backend sim counts no regions; leave out --region");
    if (stat->region && (attaches || target->follow.no_preload))
        return error_set(error, ERROR_USAGE,
                         "regions are counted by libpptop: launch the program with '-- CMD', and "
                         "without --no-preload");
    if (attaches && bench->multipass)
        return error_set(error, ERROR_USAGE,
                         "--multipass has to run the program again, so give '-- CMD', not -p");
    if (attaches && !target->timeout_ns && !target->companion &&
        (bench->runs > 1 || (bench->warmups && bench->warmups != WARMUPS_UNSET)))
        return error_set(error, ERROR_USAGE, "with -p, several runs need a --timeout for each");
    if (bench->selection.backend == BACKEND_SIM &&
        (stat->perf.interval_ns || window_is_given(&stat->window)))
        return error_set(error, ERROR_USAGE,
                         "--backend sim counts whole runs; leave out -I, -D and --control");
    if (stat->region && stat->perf.interval_ns)
        return error_set(error, ERROR_USAGE,
                         "-I writes no regions; 'pptop -b -- CMD' has them for each interval");
    return perf_settings_apply(&stat->perf, bench, error) &&
           window_open_control(&stat->window, error);
}

static void choose_lines(struct stat_command *stat)
{
    struct benchmark *bench = &stat->bench;
    const struct selection *selection = &bench->selection;

    stat->lines = (struct perf_lines){
        .columns = selection->columns,
        .per_thread = bench->session.target.follow.per_thread && !stat->region,
        .user_only = selection->backend != BACKEND_SIM && !trial_may_count_kernel(),
        .has_variance = bench->runs > 1,
        .marks_summary = stat->perf.interval_ns && !stat->perf.no_csv_summary,
        .separator = stat->perf.separator ? stat->perf.separator : ",",
        .started = time(NULL)};
    perf_lines_choose(&stat->lines, selection->metrics.items, selection->metrics.count,
                      selection->view);
    stat->intervals = (struct interval_lines){&bench->session, &stat->lines, &stat->window, NULL};
}

static void note_unused_options(struct stat_command *stat)
{
    const struct outputs *outputs = &stat->bench.session.outputs;
    struct notices *notices = &stat->bench.selection.notices;

    if (stat->perf.interval_ns)
        options_note_unused(notices, "units", "with -I");
    else
        options_note_unused(notices, "summary no-csv-summary", "without -I");
    if (!stat->perf.summary)
        options_note_unused(notices, "no-csv-summary", "without --summary");
    if (outputs->format && outputs->format->of_perf && outputs->paths.count <= 1)
        options_note_unused(notices, "units", "in perf's formats");
    if (outputs->paths.count == 0)
        options_note_unused(notices, "append", "without -o");
    if (stat->perf.topdown)
        options_note_unused(notices, "view", "with --topdown");
}

static bool start(struct stat_command *stat, struct error *error)
{
    struct benchmark *bench = &stat->bench;
    const struct target *target = &bench->session.target;
    struct outputs *outputs = &bench->session.outputs;
    struct buffer command = {0};

    if (!benchmark_plan(bench, 1, error) || !window_listen(&stat->window, &bench->session, error) ||
        !outputs_spare_program(outputs, target->companion, error))
        return false;
    note_unused_options(stat);
    choose_lines(stat);
    if (target_attaches(target))
        target_describe(target, &command);
    else
        words_join(&command, stat->trial.program.items);
    benchmark_init_trial(bench, &stat->trial, buffer_string(&command), 0, &(struct parameters){0});
    buffer_free(&command);
    if (outputs->record_path)
        results_builder_record_provenance(&outputs->recorder, &bench->about);
    return baseline_load(&stat->baseline, bench, &stat->trial.results, error);
}

/* Whether a launch asked for instructions, by name or by default, and got none. */
static bool lacks_hardware_events(const struct benchmark *bench)
{
    const struct selection *selection = &bench->selection;

    return selection->backend == BACKEND_AUTO && bench->session.target.program &&
           !columns_use_pmu(selection->columns) &&
           (selection->view == selection->default_view ||
            schema_find(&selection->schema, "instructions", 0) >= 0);
}

static void write_report(void *context, struct report *report)
{
    struct stat_command *stat = context;

    if (report->format->of_perf) {
        perf_lines_begin(report, &stat->lines);
        perf_lines_results(report, &stat->lines, stat->report.results, stat->report.focus);
        return;
    }
    report->notices = &stat->bench.selection.notices;
    stat_report(report, &stat->report);
    if (report->format == &format_text && lacks_hardware_events(&stat->bench))
        report_line(report, LINE_SENTENCE,
                    "No hardware counters here; --backend sim counts simulated instructions.");
}

/* The log of a failed job should say why, also if the report went to files. */
static void print_verdicts(const struct outputs *outputs, const struct gate *gate)
{
    struct report verdicts = {.format = &format_text};

    for (size_t i = 0; i < outputs->count; i++)
        if (!sink_is_file(&outputs->items[i].sink))
            return;
    gate_text(&verdicts, gate);
    report_end(&verdicts);
    fputs(buffer_string(&verdicts.out), stderr);
    report_free(&verdicts);
}

/* By its path, or by its own name if only one has that. */
static const struct subject *find_region(const struct results *results, const char *name,
                                         struct error *error)
{
    const struct subject *found = results_find_subject(results, ROW_REGION, name);
    struct buffer paths = {0};
    size_t matches = 0;

    if (found)
        return found;
    for (size_t i = 0; i < results->subjects.count; i++) {
        const struct subject *subject = results->subjects.items[i];
        const char *last = strrchr(subject->name, '/');
        if (subject->kind != ROW_REGION)
            continue;
        buffer_format(&paths, "%s%s", paths.length ? ", " : "", subject->name);
        if (last && strcmp(last + 1, name) == 0 && ++matches)
            found = subject;
    }
    error_set(error, ERROR_USAGE, "--region: %s named '%.200s'; %s%s",
              matches ? "several regions are" : "no region is", name,
              paths.length ? "choose from "
                           : "the program marked none, so call pptop_region_begin in it",
              buffer_string(&paths));
    buffer_free(&paths);
    return matches == 1 ? found : NULL;
}

/* As perf does, its formats go on after a run that fails, and give the last run's status. */
static int run_rounds(struct stat_command *stat)
{
    struct benchmark *bench = &stat->bench;
    const struct outputs *outputs = &bench->session.outputs;
    bool keeps_status = !bench->ignore_failure;

    if (outputs->format && outputs->format->of_perf && !outputs->record_path &&
        !stat->baseline.path)
        bench->ignore_failure = true;
    if (stat->perf.interval_ns)
        interval_lines_listen(&stat->intervals);
    int status = rounds_run(bench, (struct trial *const[]){&stat->trial}, 1);
    return status == 0 && keeps_status ? bench->last_status : status;
}

static int finish(struct stat_command *stat, int status)
{
    struct benchmark *bench = &stat->bench;
    const struct stat_report *report = &stat->report;
    bool has_runs = report->results->runs > 0 && !bench->session.failed;
    struct error error;
    /* Without a line to write, the notices are all there is. */
    const struct format *format = bench->session.outputs.format;
    bool has_report =
        report->results->runs > 0 && (stat->lines.count > 0 || !format || !format->of_perf);

    if (!stat->perf.interval_ns)
        return benchmark_finish(bench, status, has_report ? write_report : NULL, stat);
    if (!interval_lines_finish(&stat->intervals, report->results,
                               has_runs && stat->perf.summary ? report->focus : NULL, &error))
        status = print_error(&error);
    if (!has_runs || !has_report)
        return benchmark_finish(bench, status, NULL, NULL);
    benchmark_print_notices(bench);
    return status;
}

static int run(struct stat_command *stat)
{
    struct benchmark *bench = &stat->bench;
    struct results *results = &stat->trial.results;
    struct stat_report *report = &stat->report;
    struct error error;

    *report = (struct stat_report){results, results_total(results), stat->units,
                                   .catalog = &bench->selection.catalog};
    int status = run_rounds(stat);

    if (stat->region && results->runs > 0) {
        report->focus = stat->baseline.gate.only = find_region(results, stat->region, &error);
        if (!report->focus) {
            int failure = print_error(&error);
            return benchmark_finish(bench, status ? status : failure, NULL, NULL);
        }
    }
    if (stat->baseline.path && status == 0 &&
        (results->runs == 0 || stat->window.missed_a_run || benchmark_was_interrupted(bench))) {
        notices_add(&bench->selection.notices,
                    "no run was finished, so nothing was compared with the baseline");
        status = ERROR_USAGE;
    } else if (stat->baseline.path && status == 0) {
        status = baseline_judge(&stat->baseline, bench, results);
        report->gate = &stat->baseline.gate;
        report->verdicts = &stat->baseline.verdicts;
        report->passed = status == 0;
        print_verdicts(&bench->session.outputs, report->gate);
    } else {
        cutoff_mark(&results, (const char *const[]){results->about.command}, 1,
                    &bench->selection.notices);
    }
    return finish(stat, status);
}

int command_stat(int argc, char **argv)
{
    static struct stat_command stat;
    struct error error;

    stat.units = (struct units){.name = "unit"};
    benchmark_init(&stat.bench, 1, WARMUPS_UNSET);
    stat.bench.show_output = true;
    baseline_defaults(&stat.baseline);
    int status =
        parse(&stat, argc, argv, &error) && start(&stat, &error) ? run(&stat) : print_error(&error);
    results_free(&stat.baseline.results);
    notices_free(&stat.baseline.verdicts);
    trial_free(&stat.trial);
    window_close(&stat.window);
    benchmark_free(&stat.bench);
    return status;
}
