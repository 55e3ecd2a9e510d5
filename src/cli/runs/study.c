#include "cli/runs/study.h"

#include "cli/follow.h"
#include "cli/report.h"
#include "core/memory.h"
#include "core/text.h"
#include "io/export/epilogue.h"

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

#define FIELD(name) offsetof(struct study, name)

const struct option_spec run_options[] = {
    {'r', "runs", "N", take_runs, FIELD(runs), "measure N times"},
    {'w', "warmup", "N", take_warmups, FIELD(warmups), "after N runs that do not count"},
    {0, "prepare", "CMD", option_string, FIELD(prepare), "a shell command to run before each run"},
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

bool study_open_report(struct study *study, int stream, struct error *error)
{
    study->format = format_for(study->format, study->path);
    if (study->format == FORMAT_PROMETHEUS)
        return error_set(error, ERROR_USAGE,
                         "%s: a report has no Prometheus form; end the name in .txt, .csv or .json",
                         study->path);
    if (!study->path)
        sink_open_stream(&study->sink, stream);
    return !study->path || (sink_open_pattern(&study->sink, study->path, error) &&
                            sink_spares(&study->sink, study->selection.config, error));
}

bool study_plan(struct study *study, struct error *error)
{
    static const struct view usual = {
        .name = "stat",
        .help = "",
        .columns = "task-clock, context-switches, cpu-migrations, page-faults, cycles, "
                   "instructions, branches, branch-misses, ipc, branch_miss_pct",
        .fallback = "",
    };
    struct selection *selection = &study->selection;

    if (!selection_load(selection, error))
        return false;
    if (selection->view && !selection->view_name)
        selection->view = &usual;
    if (!selection_resolve(selection, error) ||
        (study->multipass && !multipass_add_anchors(selection, error)) ||
        !follow_prepare(&study->runner.follow, selection, study->runner.pids.count == 0, error) ||
        !epilogue_want(&selection->schema, error))
        return false;
    study->pass_count = 1;
    if (study->multipass)
        study->passes = multipass_plan(selection, &study->pass_count);
    else
        setup_plan(&selection->setup, (const struct columns *const[]){selection->columns}, 1);
    if (study->warmups == WARMUPS_UNSET)
        study->warmups = study->multipass;
    return runner_open(&study->runner, error);
}

void study_init_trial(const struct study *study, struct trial *trial, const char *command)
{
    struct provenance *about = &trial->results.about;
    struct buffer processor = {0};

    results_init(&trial->results, study->selection.columns);
    provenance_set(&about->command, command);
    provenance_set(&about->label, study->about.label);
    for (size_t i = 0; i < study->about.param_count; i++)
        provenance_add_param(about, study->about.params[i].key, study->about.params[i].value);
    recorder_processor(&processor);
    provenance_set(&about->processor, processor.length ? buffer_string(&processor) : NULL);
    buffer_free(&processor);
    if (study->prepare && trial->prepare.count == 0)
        words_split(&trial->prepare, study->prepare, true);
}

void trial_free(struct trial *trial)
{
    words_free(&trial->program);
    words_free(&trial->prepare);
    results_free(&trial->results);
}

struct rowset study_rowset(struct study *study)
{
    return (struct rowset){.out = &study->text, .json = study->format == FORMAT_JSON};
}

/* A program that reads the report from standard error would trip over notices there. */
static bool owns_stderr(const struct study *study)
{
    return study->format != FORMAT_TEXT && study->sink.fd == STDERR_FILENO;
}

void study_say_notices(struct study *study)
{
    if (!owns_stderr(study))
        report_notices(&study->selection.notices, &study->notices_printed);
}

int study_finish(struct study *study, int status)
{
    const struct notices *notices = &study->selection.notices;
    bool has_report = study->text.length > 0;
    struct error error;

    if (has_report && study->format == FORMAT_TEXT && !study->path &&
        study->notices_printed < notices->count)
        buffer_char(&study->text, '\n');
    if (has_report && !sink_write(&study->sink, &study->text, &error) && error.code != EPIPE)
        status = report_error(&error);
    /* JSON has them inside; CSV has no place for why it failed. */
    if (!owns_stderr(study) || !has_report || (status && study->format == FORMAT_CSV))
        report_notices(notices, &study->notices_printed);
    return status;
}

void study_check_alike(struct study *study, const struct results *reference,
                       const struct results *other, const char *name)
{
    const char *there = reference->about.processor, *here = other->about.processor;

    if (there && here && strcmp(there, here) != 0)
        notices_add(&study->selection.notices,
                    "%s was measured on another processor (%s, against %s), so that times and "
                    "hardware counts differ for that reason alone",
                    name, there, here);
    for (size_t i = 0; i < other->measures.count; i++) {
        const struct measure *measure = &other->measures.items[i];
        int same = results_find_measure(reference, measure->name);
        if (same >= 0 && reference->measures.items[same].narrowed != measure->narrowed)
            notices_add(
                &study->selection.notices,
                "one side counted %s in user mode only, for lack of privilege, and the other "
                "in the kernel too; measure both as the same user, or with %s:u",
                measure->name, measure->name);
    }
}

void study_free(struct study *study)
{
    runner_close(&study->runner);
    multipass_free(study->passes, study->pass_count);
    recorder_close(&study->recorder);
    sink_close(&study->sink);
    buffer_free(&study->text);
    provenance_free(&study->about);
    selection_free(&study->selection);
}
