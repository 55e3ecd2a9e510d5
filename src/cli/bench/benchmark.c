#include "cli/bench/benchmark.h"

#include "cli/follow.h"
#include "cli/messages.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/export/exit_summary.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { RUNS_MAX = 1000000, PARAM_KEY_MAX = 48 };

static bool take_runs_from(uint64_t least, void *field, const char *value, struct error *error)
{
    return text_to_count(value, least, RUNS_MAX, field) ||
           error_set(error, ERROR_USAGE, "'%s' is not a whole number from %d to %d", value,
                     (int)least, RUNS_MAX);
}

static bool take_runs(void *field, const char *value, struct error *error)
{
    return take_runs_from(1, field, value, error);
}

static bool take_warmups(void *field, const char *value, struct error *error)
{
    return take_runs_from(0, field, value, error);
}

static bool take_format(void *field, const char *value, struct error *error)
{
    static const enum format formats[] = {FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON};
    int choice = option_choose(value, (const char *const[]){"text", "csv", "json", NULL}, error);

    if (choice >= 0)
        *(enum format *)field = formats[choice];
    return choice >= 0;
}

static bool take_label(void *field, const char *value, struct error *error)
{
    const char *label;

    provenance_set(field, value);
    return option_string(&label, value, error);
}

static bool take_param(void *field, const char *value, struct error *error)
{
    struct provenance *about = field;
    size_t length = strcspn(value, "=");
    char key[PARAM_KEY_MAX + 1];

    if (length == 0 || length > PARAM_KEY_MAX || !value[length])
        return error_set(
            error, ERROR_USAGE,
            "'%.200s' is not KEY=VALUE with a key of up to %d bytes, such as threads=4", value,
            PARAM_KEY_MAX);
    if (about->param_count == PARAMS_MAX)
        return error_set(error, ERROR_USAGE, "given more than %d times", PARAMS_MAX);
    text_copy(key, length + 1, value);
    provenance_add_param(about, text_trim(key), value + length + 1);
    return true;
}

#define FIELD(name) offsetof(struct benchmark, name)

const struct option_spec run_options[] = {
    {'r', "runs", "N", take_runs, FIELD(runs), "measure N times"},
    {'w', "warmup", "N", take_warmups, FIELD(warmups), "after N runs that do not count"},
    {0, "prepare", "CMD", option_append, FIELD(prepares),
     "a shell command before each run; or one per command"},
    {'i', "ignore-failure", NULL, option_flag, FIELD(ignore_failure),
     "go on after a run that fails, and count it"},
    {0, "timeout", "TIME", option_duration, FIELD(runner.timeout_ns),
     "end each run after 250 (ms), 250ms or 2s"},
    {0, "multipass", NULL, option_flag, FIELD(multipass),
     "run once for each set of events that fits the PMU"},
    {0, "per-thread", NULL, option_flag, FIELD(runner.follow.per_thread),
     "also report threads and pools"},
    {0},
};

const struct option_spec show_output_options[] = {
    {0, "show-output", NULL, option_flag, FIELD(show_output), "do not discard it"},
    {0},
};

const struct option_spec report_options[] = {
    {'o', "output", "FILE", option_string, FIELD(path), "write it there; - is standard output"},
    {0, "format", "NAME", take_format, FIELD(format),
     "text, csv or json; default: by the ending of FILE"},
    {0, "label", "TEXT", take_label, FIELD(about.label), "a name for this measurement"},
    {0, "param", "KEY=VALUE", take_param, FIELD(about), "a setting to note with it; repeatable"},
    {0},
};

bool benchmark_open_report(struct benchmark *bench, int stream, struct error *error)
{
    bench->format = format_for(bench->format, bench->path);
    if (bench->format == FORMAT_PROMETHEUS)
        return error_set(error, ERROR_USAGE,
                         "%s: a report has no Prometheus form; end the name in .txt, .csv or .json",
                         bench->path);
    if (!bench->path)
        sink_open_stream(&bench->sink, stream);
    return !bench->path || (sink_open_pattern(&bench->sink, bench->path, error) &&
                            sink_spares(&bench->sink, bench->selection.config, error));
}

const char *benchmark_prepare(const struct benchmark *bench, size_t command)
{
    return bench->prepares.items[bench->prepares.count > 1 ? command : 0];
}

bool benchmark_plan(struct benchmark *bench, size_t commands, struct error *error)
{
    static const struct view usual = {
        .name = "stat",
        .help = "",
        .columns = "task-clock, context-switches, cpu-migrations, page-faults, cycles, "
                   "instructions, branches, branch-misses, ipc, branch_miss_pct",
        .fallback = "",
    };
    struct selection *selection = &bench->selection;

    if (bench->prepares.count > 1 && bench->prepares.count != commands)
        return error_set(error, ERROR_USAGE,
                         "--prepare is given %zu times for %zu command%s; give it once, or once "
                         "for each command, and join several steps with &&",
                         bench->prepares.count, commands, commands == 1 ? "" : "s");
    if (!selection_load(selection, error))
        return false;
    if (selection->view && !selection->view_name)
        selection->view = &usual;
    if (!selection_resolve(selection, error) ||
        (bench->multipass && !multipass_add_anchors(selection, error)) ||
        !follow_prepare(&bench->runner.follow, selection, bench->runner.pids.count == 0, error) ||
        !exit_summary_want(&selection->schema, error))
        return false;
    bench->pass_count = 1;
    if (bench->multipass)
        bench->passes = multipass_plan(selection, &bench->pass_count);
    else
        chain_plan(&selection->chain, (const struct columns *const[]){selection->columns}, 1);
    if (bench->warmups == WARMUPS_UNSET)
        bench->warmups = bench->multipass;
    return runner_open(&bench->runner, error);
}

void benchmark_init_trial(const struct benchmark *bench, struct trial *trial, const char *command,
                          const char *prepare)
{
    struct provenance *about = &trial->results.about;
    struct buffer processor = {0};

    results_init(&trial->results, bench->selection.columns);
    provenance_set(&about->command, command);
    provenance_set(&about->label, bench->about.label);
    for (size_t i = 0; i < bench->about.param_count; i++)
        provenance_add_param(about, bench->about.params[i].key, bench->about.params[i].value);
    recorder_processor(&processor);
    provenance_set(&about->processor, processor.length ? buffer_string(&processor) : NULL);
    buffer_free(&processor);
    if (prepare)
        words_split(&trial->prepare, prepare, true);
}

void trial_free(struct trial *trial)
{
    words_free(&trial->program);
    words_free(&trial->prepare);
    results_free(&trial->results);
}

struct rowset benchmark_rowset(struct benchmark *bench)
{
    return (struct rowset){.out = &bench->text, .json = bench->format == FORMAT_JSON};
}

/* A program that reads the report from standard error would trip over notices there. */
static bool owns_stderr(const struct benchmark *bench)
{
    return bench->format != FORMAT_TEXT && bench->sink.fd == STDERR_FILENO;
}

void benchmark_say_notices(struct benchmark *bench)
{
    if (!owns_stderr(bench))
        print_notices(&bench->selection.notices, &bench->notices_printed);
}

int benchmark_finish(struct benchmark *bench, int status)
{
    const struct notices *notices = &bench->selection.notices;
    bool has_report = bench->text.length > 0;
    struct error error;

    if (has_report && bench->format == FORMAT_TEXT && !bench->path &&
        bench->notices_printed < notices->count)
        buffer_char(&bench->text, '\n');
    if (has_report && !sink_write(&bench->sink, &bench->text, &error) && error.code != EPIPE)
        status = print_error(&error);
    /* JSON has them inside; CSV has no place for why it failed. */
    if (!owns_stderr(bench) || !has_report || (status && bench->format == FORMAT_CSV))
        print_notices(notices, &bench->notices_printed);
    return status;
}

void benchmark_check_alike(struct benchmark *bench, const struct results *reference,
                           const struct results *other, const char *name)
{
    const char *there = reference->about.processor, *here = other->about.processor;

    if (there && here && strcmp(there, here) != 0)
        notices_add(&bench->selection.notices,
                    "%s was measured on another processor (%s, against %s), so that times and "
                    "hardware counts differ for that reason alone",
                    name, there, here);
    for (size_t i = 0; i < other->measures.count; i++) {
        const struct measure *measure = &other->measures.items[i];
        int same = results_find_measure(reference, measure->name);
        if (same >= 0 && reference->measures.items[same].narrowed != measure->narrowed)
            notices_add(
                &bench->selection.notices,
                "one side counted %s in user mode only, for lack of privilege, and the other "
                "in the kernel too; measure both as the same user, or with %s:u",
                measure->name, measure->name);
    }
}

void benchmark_free(struct benchmark *bench)
{
    runner_close(&bench->runner);
    multipass_free(bench->passes, bench->pass_count);
    recorder_close(&bench->recorder);
    sink_close(&bench->sink);
    buffer_free(&bench->text);
    provenance_free(&bench->about);
    selection_free(&bench->selection);
}
