#include "cli/bench/compare_options.h"

#include "cli/commands/commands.h"
#include "cli/help.h"
#include "core/text.h"
#include "io/bench/conclusion_text.h"

#include <string.h>
#include <unistd.h>

enum { RUNS_LEAST = 10, BUDGET_S = 5 };

static const struct refused_option refused[] = {
    {0, "export-asciidoc", "convert the table of --export-markdown"},
    {0, "export-orgmode", "convert the table of --export-markdown"},
    {0, "sort", "commands are reported in the order in which they are given"},
    {0, "reference", "give that command first; the others are compared with the first"},
    {0, "reference-name", "give that command first, and name it with the first -n"},
    {'V', "version", "use 'pptop --version'"},
    {0},
};

static bool take_shell(void *field, const char *value, struct error *error)
{
    struct compare_settings *settings = field;
    struct words words = {0};

    settings->options.no_shell = !value || strcmp(value, "none") == 0;
    settings->bench.shell = settings->options.no_shell      ? NULL
                            : strcmp(value, "default") == 0 ? "/bin/sh"
                                                            : value;
    bool ok = !value || (words_split_plain(&words, value) && words.count > 0);
    words_free(&words);
    return ok ||
           error_set(error, ERROR_USAGE,
                     "'%.200s' is not a shell command; write bash, 'bash --norc', default or none",
                     value);
}

static bool take_input(void *field, const char *value, struct error *error)
{
    return option_string(field, strcmp(value, "null") == 0 ? "/dev/null" : value, error);
}

static void list_destinations(struct option_list *names)
{
    option_list_add_all(names, (const char *const[]){"null", "pipe", "inherit", NULL});
}

static bool take_stdout(void *field, const char *value, struct error *error)
{
    struct benchmark *bench = field;

    bench->pipes_output = strcmp(value, "pipe") == 0;
    bench->show_output = strcmp(value, "inherit") == 0;
    bench->output_path = NULL;
    return bench->pipes_output || bench->show_output || strcmp(value, "null") == 0 ||
           option_string(&bench->output_path, value, error);
}

static const char *const styles[] = {"none", "basic", "color", "auto", "full", "nocolor", NULL};

static void list_styles(struct option_list *names)
{
    option_list_add_all(names, styles);
}

static bool take_style(void *field, const char *value, struct error *error)
{
    enum { NONE, BASIC, COLOR };
    struct compare_settings *settings = field;
    int style = option_choose(value, styles);

    (void)error;
    settings->options.hides_report = style == NONE;
    settings->bench.hides_progress = style <= COLOR;
    return style >= 0;
}

static const char *const units[] = {"microsecond", "millisecond", "second", NULL};

static void list_units(struct option_list *names)
{
    option_list_add_all(names, units);
}

static bool take_unit(void *field, const char *value, struct error *error)
{
    int choice = option_choose(value, units);

    (void)error;
    *(enum time_unit *)field = (enum time_unit)(TIME_UNIT_US + choice);
    return choice >= 0;
}

#define FIELD(name) offsetof(struct compare_options, name)
#define BENCH(name) offsetof(struct benchmark, name)

static const struct option_spec limit_options[] = {
    {'m', "min-runs", "N", benchmark_take_runs, FIELD(min_runs),
     .help = "without -r, run at least N times; default 10"},
    {0, "max-runs", "N", benchmark_take_runs, FIELD(max_runs),
     .help = "without -r, run at most N times"},
    {0, "time-budget", "TIME", option_duration, FIELD(budget_ns),
     .help = "without -r, stop after TIME; default 5s for each command"},
    {0},
};

static const struct option_spec hook_specs[] = {
    {'p', "pre", "CMD", option_append, BENCH(hooks[HOOK_PREPARE]), .help = "the same as --prepare"},
    {'C', "conclude", "CMD", option_append, BENCH(hooks[HOOK_CONCLUDE]),
     .help = "run this shell command after each run"},
    {'s', "setup", "CMD", option_append, BENCH(hooks[HOOK_SETUP]),
     .help = "run this shell command before a command's first run; the commands then do not take "
             "turns"},
    {'c', "cleanup", "CMD", option_append, BENCH(hooks[HOOK_CLEANUP]),
     .help = "run this shell command after a command's last run"},
    {0},
};

static const struct option_spec name_options[] = {
    {'n', "command-name", "NAME", option_append, FIELD(names),
     .help = "name a command in reports; give it once for each"},
    {0},
};

static const struct option_spec shell_options[] = {
    {'S', "shell", "SHELL", take_shell, 0,
     .help =
         "run the commands in SHELL; by default in /bin/sh, and only if one of them needs a shell"},
    {'N', "no-shell", NULL, take_shell, 0, .help = "run the commands directly, and expand nothing"},
    {0},
};

static const struct option_spec stream_options[] = {
    {0, "input", "FILE", take_input, BENCH(input_path),
     .help = "give each run FILE as its standard input"},
    {0, "stdout", "WHERE", take_stdout, 0,
     .help = "send the commands' output to a file, or to %s; default null",
     .choices = list_destinations},
    {0},
};

#define EXPORT(kind) BENCH(session.outputs.extras[kind].path)

static const struct option_spec export_options[] = {
    {0, "export-json", "FILE", option_string, EXPORT(HYPERFINE_JSON),
     .help = "also write the times as hyperfine's JSON"},
    {0, "export-csv", "FILE", option_string, EXPORT(HYPERFINE_CSV),
     .help = "also write the times as hyperfine's CSV"},
    {0, "export-markdown", "FILE", option_string, EXPORT(HYPERFINE_MARKDOWN),
     .help = "also write the times as hyperfine's Markdown table"},
    {0},
};

static const struct option_spec unit_options[] = {
    {'u', "time-unit", "UNIT", take_unit, FIELD(unit), .help = "the unit of --export-markdown: %s",
     .choices = list_units},
    {0},
};

static const struct option_spec style_options[] = {
    {0, "style", "TYPE", take_style, 0,
     .help = "%s; basic and color hide the progress, and none also the report",
     .choices = list_styles},
    {0},
};

#define GROUP(name) offsetof(struct compare_settings, name)

static const struct option_group groups[] = {
    {"Runs", run_options, GROUP(bench)},
    {NULL, limit_options, GROUP(options)},
    {NULL, hook_specs, GROUP(bench)},
    {"The commands", name_options, GROUP(options)},
    {NULL, shell_options, 0},
    {NULL, parameter_options, GROUP(options.grid)},
    {"Their input and output", stream_options, GROUP(bench)},
    {NULL, show_output_options, GROUP(bench)},
    {"How to follow them", follow_options, GROUP(bench.session.target)},
    {"Measures", column_options, GROUP(bench.selection)},
    {NULL, run_backend_options, GROUP(bench.selection)},
    {"The report", report_output_options, GROUP(bench.session.outputs)},
    {NULL, report_format_options, GROUP(bench.session.outputs)},
    {NULL, export_options, GROUP(bench)},
    {NULL, unit_options, GROUP(options)},
    {NULL, style_options, 0},
    {NULL, label_options, GROUP(bench)},
    {"Other", help_options, 0},
    {0},
};

const struct usage compare_usage = {
    .command = "pptop compare",
    .before = "Usage: pptop compare [options] 'CMD A' ['CMD B'...]\n"
              "       pptop compare [options] A.pptop B.pptop...\n"
              "\n"
              "Runs the commands in shuffled turns after a warm-up, until it can tell whether\n"
              "each is faster or slower than the first, or the time is up. A recording can\n"
              "replace any command. It takes hyperfine's options, except that hyperfine's -M\n"
              "is --max-runs here, and its --output is --stdout.\n",
    .after = "Examples:\n"
             "  pptop compare 'gzip -1 -c big.tar' 'gzip -6 -c big.tar'\n"
             "  pptop compare -r 30 -e instructions,page-faults ./old ./new\n"
             "  pptop compare -P jobs 1 8 -p 'make clean' 'make -j{jobs}'\n"
             "  pptop compare -o change.csv before.pptop after.pptop\n",
    .refused = refused,
    .groups = groups,
    .first_options =
        "alloc backend config events format help ignore-failure label metric multipass no-children "
        "no-preload output param per-thread prepare runs show-output timeout view warmup",
    .operand = "FILE",
};

/* Two options mean something else to hyperfine. */
static bool check_habits(struct benchmark *bench, struct error *error)
{
    const struct option_list *metrics = &bench->selection.metric_options;
    const struct option_list *paths = &bench->session.outputs.paths;
    uint64_t runs;

    for (size_t i = 0; i < metrics->count; i++)
        if (text_to_count(metrics->items[i], 0, UINT64_MAX, &runs))
            return error_set(error, ERROR_USAGE, "-M names a metric here; write --max-runs %s",
                             metrics->items[i]);
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        if (strcmp(path, "null") == 0 || strcmp(path, "pipe") == 0 || strcmp(path, "inherit") == 0)
            notices_add(&bench->selection.notices,
                        "--output puts the report in a file named %s; for the commands' output, "
                        "write --stdout %s",
                        path, path);
    }
    return true;
}

static bool check_counts(const struct compare_options *options, const struct benchmark *bench,
                         struct error *error)
{
    if (options->count == 0)
        return error_set(error, ERROR_USAGE,
                         "nothing to compare; give commands in quotes, as in pptop compare 'gzip "
                         "-1' 'gzip -9', or recordings");
    if (options->count > CONTENDERS_MAX)
        return error_set(error, ERROR_USAGE,
                         "there are more than %d commands; give fewer commands or parameter values",
                         CONTENDERS_MAX);
    if (options->names.count > options->count ||
        (options->grid.size > 1 && options->names.count > 1 &&
         options->names.count != options->operand_count && options->names.count != options->count))
        return error_set(error, ERROR_USAGE,
                         "-n is given %zu times for %zu command%s; give it once for each",
                         options->names.count, options->count, plural(options->count));
    if (options->grid.axis_count + bench->about.param_count > PARAMS_MAX)
        return error_set(error, ERROR_USAGE, "give at most %d of -L, -P and --param", PARAMS_MAX);
    if (bench->runs && (options->min_runs || options->max_runs || options->budget_ns))
        return error_set(error, ERROR_USAGE,
                         "-r fixes the number of runs; leave it out to use --min-runs, --max-runs "
                         "or --time-budget");
    return !options->max_runs || options->min_runs <= options->max_runs ||
           error_set(error, ERROR_USAGE, "--min-runs is above --max-runs; lower it");
}

static bool set_exports(const struct compare_options *options, struct benchmark *bench,
                        struct error *error)
{
    struct outputs *outputs = &bench->session.outputs;

    for (enum hyperfine_export i = 0; i < HYPERFINE_EXPORTS; i++) {
        const char *path = outputs->extras[i].path;
        outputs->extras[i].format = &hyperfine_formats[i];
        if (path && bench->selection.backend == BACKEND_SIM)
            return error_set(error, ERROR_USAGE,
                             "hyperfine's exports hold times, and --backend sim measures none; "
                             "use -o FILE.json or -o FILE.csv");
        if (path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0))
            outputs->stream = 0;
    }
    if (options->hides_report)
        outputs->stream = 0;
    return true;
}

bool compare_options_parse(struct compare_settings *settings, int argc, char **argv,
                           struct error *error)
{
    struct compare_options *options = &settings->options;
    struct benchmark *bench = &settings->bench;
    int first = options_parse(argc, argv, &compare_usage, settings);

    options->operands = argv + first;
    options->operand_count = (size_t)(argc - first);
    if (!check_habits(bench, error) || !parameter_grid_build(&options->grid, CONTENDERS_MAX, error))
        return false;
    options->count = options->operand_count * options->grid.size;
    if (bench->show_output && (bench->pipes_output || bench->output_path))
        return error_set(error, ERROR_USAGE,
                         "--show-output conflicts with --stdout; give only one");
    return check_counts(options, bench, error) && set_exports(options, bench, error);
}

void compare_options_set_runs(const struct compare_options *options, struct benchmark *bench,
                              size_t commands)
{
    uint64_t most = options->max_runs ? options->max_runs : RUNS_MAX;
    /* A simulation has no noise to measure, and a budget that is given comes before a default. */
    uint64_t usual = bench->selection.backend == BACKEND_SIM || options->budget_ns ? 2 : RUNS_LEAST;
    uint64_t least = options->min_runs ? options->min_runs : usual;

    if (bench->runs || commands == 0)
        return;
    least = least < 2 ? 2 : least;
    bench->runs = least < most ? least : most;
    if (bench->runs == most)
        return;
    bench->stop_rule.max_runs = most;
    bench->stop_rule.budget_ns =
        options->budget_ns ? options->budget_ns : commands * BUDGET_S * NS_PER_S;
}
