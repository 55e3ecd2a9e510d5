/* pptop compare: commands or recordings, each against the first. */
#include "cli/bench/compare_options.h"
#include "cli/bench/rounds.h"
#include "cli/bench/run_warnings.h"
#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "core/bench/cutoff.h"
#include "core/memory.h"
#include "io/bench/compare_report.h"
#include "io/bench/conclusion_text.h"
#include "io/bench/results_builder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With fewer runs, two samples of one command too often lie apart by chance. */
enum { FIRST_LOOK_LEAST = 5 };

struct compare {
    struct compare_settings settings;
    struct comparison comparison;
    struct words operands; /* with the parameters' values */
    char *names[CONTENDERS_MAX];
    struct contender contenders[CONTENDERS_MAX];
    struct trial trials[CONTENDERS_MAX];
    struct trial *commands[CONTENDERS_MAX]; /* those that are no recordings */
    size_t count, command_count;
    bool has_bad_recording;
};

static struct parameters parameters_of(const struct compare *compare, size_t index)
{
    return parameter_grid_at(&compare->settings.options.grid,
                             index / compare->settings.options.operand_count);
}

/* The -n of a contender, or NULL. With parameters, the names may repeat as the commands do. */
static const char *given_name(const struct compare_options *options, size_t index)
{
    const struct option_list *names = &options->names;

    if (options->grid.size > 1 && names->count > 0)
        index %= names->count;
    return index < names->count ? names->items[index] : NULL;
}

static bool list_contenders(struct compare *compare, struct error *error)
{
    const struct compare_options *options = &compare->settings.options;
    struct buffer text = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < options->count; i++, compare->count++) {
        const struct parameters parameters = parameters_of(compare, i);
        const char *operand = options->operands[i % options->operand_count];
        const char *name = given_name(options, i);
        words_add(&compare->operands, words_substitute(&text, operand, &parameters));
        ok = text.data[strspn(text.data, " \t\n")] ||
             error_set(error, ERROR_USAGE,
                       "command %zu is empty; give each command as one quoted word", i + 1);
        provenance_set(&compare->names[i],
                       words_substitute(&text, name ? name : operand, &parameters));
        compare->contenders[i] =
            (struct contender){.name = compare->names[i], .results = &compare->trials[i].results};
    }
    buffer_free(&text);
    compare->comparison =
        (struct comparison){.items = compare->contenders, .count = compare->count};
    return ok;
}

static bool is_recording(const char *operand)
{
    const char *ending = strrchr(operand, '.');
    struct stat file;

    if (ending && strcasecmp(ending, ".pptop") == 0 &&
        (!strchr(operand, ' ') || access(operand, F_OK) == 0))
        return true;
    /* A bare word that the shell would look up on PATH is a command, whatever lies here. */
    return strpbrk(operand, "./") && stat(operand, &file) == 0 && !S_ISDIR(file.st_mode) &&
           access(operand, X_OK) != 0;
}

static bool load_recordings(struct compare *compare, struct error *error)
{
    struct benchmark *bench = &compare->settings.bench;

    for (size_t i = 0; i < compare->count; i++) {
        const char *operand = compare->operands.items[i];
        if (!is_recording(operand))
            compare->commands[compare->command_count++] = &compare->trials[i];
        else if (!benchmark_spare_from_output(bench, operand, error) ||
                 !results_builder_load(&compare->trials[i].results, operand,
                                       bench->session.target.follow.per_thread,
                                       &bench->selection.notices, error)) {
            compare->has_bad_recording = true;
            return false;
        }
    }
    return true;
}

static const char *command_of(const struct compare *compare, const struct trial *trial)
{
    return compare->operands.items[trial - compare->trials];
}

static bool split_commands(struct compare *compare, struct error *error)
{
    struct benchmark *bench = &compare->settings.bench;
    bool by_shell = false;

    /* All use the shell or none does; otherwise its cost would look like a difference. */
    for (size_t i = 0; i < compare->command_count; i++)
        by_shell |= words_need_shell(command_of(compare, compare->commands[i]));
    for (size_t i = 0; i < compare->command_count; i++) {
        struct words *program = &compare->commands[i]->program;
        const char *command = command_of(compare, compare->commands[i]);
        if (bench->shell)
            words_for_shell(program, bench->shell, command);
        else if (!compare->settings.options.no_shell)
            words_split(program, command, by_shell);
        else if (!words_split_plain(program, command))
            return error_set(error, ERROR_USAGE, "a quote in %.200s is not closed; close it",
                             command);
        bench->session.target.program = program->items;
    }
    return true;
}

static void init_trials(struct compare *compare)
{
    for (size_t i = 0; i < compare->command_count; i++) {
        struct trial *trial = compare->commands[i];
        const struct parameters parameters =
            parameters_of(compare, (size_t)(trial - compare->trials));
        benchmark_init_trial(&compare->settings.bench, trial, command_of(compare, trial), i,
                             &parameters);
        for (size_t p = 0; p < parameters.count; p++)
            provenance_add_param(&trial->results.about, parameters.items[p].name,
                                 parameters.items[p].value);
    }
}

static bool is_settled(void *context, struct trial *const *trials, size_t count)
{
    struct compare *compare = context;

    for (size_t i = 0; i < compare->count; i++)
        compare->contenders[i].is_running = false;
    for (size_t i = 0; i < count; i++)
        compare->contenders[trials[i] - compare->trials].is_running = true;
    return comparison_is_settled(&compare->comparison, trials[0]->results.runs);
}

static void set_runs(struct compare *compare)
{
    struct benchmark *bench = &compare->settings.bench;
    uint64_t least = bench->selection.backend == BACKEND_SIM ? 0 : FIRST_LOOK_LEAST;

    compare_options_set_runs(&compare->settings.options, bench, compare->command_count);
    bench->stop_rule.is_settled = is_settled;
    bench->stop_rule.context = compare;
    compare->comparison.is_serial = compare->command_count > 1 && !benchmark_takes_turns(bench);
    if (bench->stop_rule.max_runs)
        compare->comparison.first_look = bench->runs > least ? bench->runs : least;
}

static bool start(struct compare *compare, struct error *error)
{
    struct benchmark *bench = &compare->settings.bench;

    if (!list_contenders(compare, error) || !load_recordings(compare, error) ||
        !split_commands(compare, error))
        return false;
    set_runs(compare);
    if (compare->command_count > 0 ? !benchmark_plan(bench, compare->command_count, error)
                                   : !outputs_open(&bench->session.outputs, error))
        return false;
    for (size_t i = 0; i < compare->count; i++)
        if (!compare->trials[i].program.items &&
            !outputs_spare(&bench->session.outputs, compare->operands.items[i], error))
            return false;
    if (compare->command_count == 0)
        options_note_unused_except(
            &bench->selection.notices,
            "per-thread command-name parameter-list parameter-scan parameter-step-size output "
            "format export-json export-csv export-markdown time-unit style",
            "on recordings, which keep the runs and measures that they were made with");
    if (!bench->session.outputs.extras[HYPERFINE_MARKDOWN].path)
        options_note_unused(&bench->selection.notices, "time-unit", "without --export-markdown");
    init_trials(compare);
    for (size_t i = 1; i < compare->count; i++)
        if (!benchmark_check_comparable(&compare->trials[0].results, &compare->trials[i].results,
                                        compare->names[i], error))
            return false;
    return true;
}

static void mark_cut_off(struct compare *compare)
{
    struct notices *notices = &compare->settings.bench.selection.notices;
    struct results *sides[CONTENDERS_MAX];
    const size_t count = compare->count;
    double limit_ns = (double)compare->settings.bench.session.target.timeout_ns;

    for (size_t i = 0; i < count; i++) {
        sides[i] = &compare->trials[i].results;
        limit_ns = limit_ns > 0 ? limit_ns : sides[i]->cutoff.limit_ns;
    }
    for (size_t i = 0; i < count; i++)
        cutoff_infer(sides[i], compare->names[i], limit_ns, notices);
    cutoff_mark(sides, (const char *const *)compare->names, count, notices);
}

/* Returns whether every side has a run. */
static bool check_results(struct compare *compare)
{
    struct benchmark *bench = &compare->settings.bench;
    const struct results *reference = &compare->trials[0].results;

    for (size_t i = 0; i < compare->count; i++) {
        const struct results *results = &compare->trials[i].results;
        if (results->runs == 0)
            return false;
        benchmark_check_alike(bench, results, reference, compare->names[i]);
        if (i > 0 && results->runs == 1 && reference->runs == 1 && !results->is_simulated)
            notices_add(&bench->selection.notices,
                        "single runs give no interval and no verdict; use -r 5 or more");
    }
    return true;
}

static void write_report(void *context, struct report *report)
{
    const struct compare *compare = context;

    report->notices = &compare->settings.bench.selection.notices;
    if (!hyperfine_export(report, &compare->comparison, compare->settings.options.unit))
        compare_report(report, &compare->comparison);
}

static int run_commands(struct compare *compare)
{
    struct notices *notices = &compare->settings.bench.selection.notices;
    struct machine_watch watch;

    /* Neither load nor a cold start changes a simulation's counts. */
    if (compare->trials[0].results.is_simulated)
        return rounds_run(&compare->settings.bench, compare->commands, compare->command_count);
    if (compare->comparison.is_serial)
        notices_add(notices, "with --setup or --cleanup the commands take no turns, so the "
                             "intervals are widened to allow for drift in the machine's speed");
    machine_watch_start(&watch);
    int status = rounds_run(&compare->settings.bench, compare->commands, compare->command_count);
    machine_watch_end(&watch, notices);
    for (size_t i = 0; i < compare->count; i++)
        if (compare->trials[i].program.items)
            warn_of_slow_first_run(&compare->trials[i], compare->names[i], notices);
    return status;
}

static int run(struct compare *compare)
{
    int status = compare->command_count ? run_commands(compare) : 0;

    mark_cut_off(compare);
    comparison_count_rows(&compare->comparison);
    return benchmark_finish(&compare->settings.bench, status,
                            check_results(compare) ? write_report : NULL, compare);
}

/* Whether the operands look like the words of one command, as in: compare python3 old.py */
static bool lacks_quotes(const struct compare_options *options)
{
    bool has_argument = false;

    for (size_t i = 0; i < options->operand_count; i++) {
        const char *word = options->operands[i];
        if (strchr(word, ' ') || strcasestr(word, ".pptop") || (i == 0 && is_recording(word)))
            return false;
        has_argument |= i > 0 && (!strchr(word, '/') || is_recording(word));
    }
    return has_argument;
}

int command_compare(int argc, char **argv)
{
    static struct compare compare;
    struct error error;

    benchmark_init(&compare.settings.bench, 0, 1);
    bool ready =
        compare_options_parse(&compare.settings, argc, argv, &error) && start(&compare, &error);
    int status = ready ? run(&compare) : print_error(&error);
    if ((status == ERROR_NOT_FOUND || compare.has_bad_recording) &&
        lacks_quotes(&compare.settings.options))
        print_message("each word was taken for a command or a recording; put a command in quotes "
                      "with its arguments, as in 'gzip -1 file'");
    for (size_t i = 0; i < compare.count; i++) {
        trial_free(&compare.trials[i]);
        free(compare.names[i]);
    }
    words_free(&compare.operands);
    parameter_grid_free(&compare.settings.options.grid);
    benchmark_free(&compare.settings.bench);
    return status;
}
