#include "cli/bench/compare_options.h"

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

static const struct usage usage = {
    .command = "pptop compare",
    .before =
        "Usage: pptop compare [options] 'CMD A' ['CMD B'...]\n"
        "       pptop compare [options] A.pptop B.pptop...\n"
        "\n"
        "Runs the commands in shuffled turns after a warm-up, until it can tell whether each\n"
        "is faster or slower than the first, or the time is up. A recording may take the\n"
        "place of any command. It takes hyperfine's options, except that -M is --max-runs\n"
        "and --output is --stdout here.\n",
    .after = "Examples:\n"
             "  pptop compare 'gzip -1 -c big.tar' 'gzip -6 -c big.tar'\n"
             "  pptop compare -r 30 -e instructions,page-faults ./old ./new\n"
             "  pptop compare -P jobs 1 8 -p 'make clean' --export-json make.json 'make -j{jobs}'\n"
             "  pptop compare -o change.csv before.pptop after.pptop\n",
    .refused = refused,
};

/* What the options' functions get. */
struct settings {
    struct compare_options *options;
    struct benchmark *bench;
};

static bool take_shell(void *field, const char *value, struct error *error)
{
    const struct settings *settings = field;
    struct words words = {0};

    settings->options->no_shell = !value || strcmp(value, "none") == 0;
    settings->bench->shell = settings->options->no_shell     ? NULL
                             : strcmp(value, "default") == 0 ? "/bin/sh"
                                                             : value;
    bool ok = !value || (words_split_plain(&words, value) && words.count > 0);
    words_free(&words);
    return ok ||
           error_set(error, ERROR_USAGE,
                     "'%.200s' is no command; write bash, 'bash --norc', default or none", value);
}

static bool take_input(void *field, const char *value, struct error *error)
{
    return option_string(field, strcmp(value, "null") == 0 ? "/dev/null" : value, error);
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

static bool take_style(void *field, const char *value, struct error *error)
{
    enum { NONE, BASIC, COLOR };
    static const char *const names[] = {"none", "basic", "color", "auto", "full", "nocolor", NULL};
    const struct settings *settings = field;
    int style = option_choose(value, names, error);

    settings->options->hides_report = style == NONE;
    settings->bench->hides_progress = style <= COLOR;
    return style >= 0;
}

static bool take_unit(void *field, const char *value, struct error *error)
{
    static const char *const names[] = {"microsecond", "millisecond", "second", NULL};
    int choice = option_choose(value, names, error);

    *(enum time_unit *)field = (enum time_unit)(TIME_UNIT_US + choice);
    return choice >= 0;
}

#define FIELD(name) offsetof(struct compare_options, name)
#define BENCH(name) offsetof(struct benchmark, name)

static const struct option_spec limit_options[] = {
    {'m', "min-runs", "N", benchmark_take_runs, FIELD(min_runs),
     "without -r: at least N; default 10"},
    {0, "max-runs", "N", benchmark_take_runs, FIELD(max_runs), "and at most N"},
    {0, "time-budget", "TIME", option_duration, FIELD(budget_ns),
     "and no more once TIME is up; default 5s a command"},
    {0},
};

static const struct option_spec hook_specs[] = {
    {'p', "pre", "CMD", option_append, BENCH(hooks[HOOK_PREPARE]), NULL},
    {'C', "conclude", "CMD", option_append, BENCH(hooks[HOOK_CONCLUDE]),
     "a shell command after each run"},
    {'s', "setup", "CMD", option_append, BENCH(hooks[HOOK_SETUP]),
     "one before all runs of a command; they then take no turns"},
    {'c', "cleanup", "CMD", option_append, BENCH(hooks[HOOK_CLEANUP]), "one after them"},
    {0},
};

static const struct option_spec name_options[] = {
    {'n', "command-name", "NAME", option_append, FIELD(names),
     "the next command's name in reports"},
    {0},
};

static const struct option_spec shell_options[] = {
    {'S', "shell", "SHELL", take_shell, 0, "default: /bin/sh if any command needs one"},
    {'N', "no-shell", NULL, take_shell, 0, "run them directly, and expand nothing"},
    {0},
};

static const struct option_spec stream_options[] = {
    {0, "input", "FILE", take_input, BENCH(input_path), "each run reads that file, or null"},
    {0, "stdout", "WHERE", take_stdout, 0, "null (the default), pipe, inherit or a file"},
    {0},
};

#define EXPORT(kind) BENCH(session.outputs.extras[kind].path)

static const struct option_spec export_options[] = {
    {0, "export-json", "FILE", option_string, EXPORT(HYPERFINE_JSON),
     "also write hyperfine's JSON"},
    {0, "export-csv", "FILE", option_string, EXPORT(HYPERFINE_CSV), "its CSV"},
    {0, "export-markdown", "FILE", option_string, EXPORT(HYPERFINE_MARKDOWN), "its Markdown table"},
    {0},
};

static const struct option_spec unit_options[] = {
    {'u', "time-unit", "UNIT", take_unit, FIELD(unit),
     "of that table: microsecond, millisecond or second"},
    {0},
};

static const struct option_spec style_options[] = {
    {0, "style", "TYPE", take_style, 0, "basic shows no progress, and none no report either"},
    {0},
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
    if (options->count == 0 || options->count > CONTENDERS_MAX)
        return error_set(error, ERROR_USAGE,
                         "give from 1 to %d commands, each in quotes, or recordings; see 'pptop "
                         "compare --help'",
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

bool compare_options_parse(struct compare_options *options, struct benchmark *bench, int argc,
                           char **argv, struct error *error)
{
    struct settings settings = {options, bench};
    const struct option_group groups[] = {
        {"Runs", run_options, bench},
        {NULL, limit_options, options},
        {NULL, hook_specs, bench},
        {"The commands", name_options, options},
        {NULL, shell_options, &settings},
        {NULL, parameter_options, &options->grid},
        {"Their input and output", stream_options, bench},
        {NULL, show_output_options, bench},
        {"How to follow them", follow_options, &bench->session.target},
        {"Measures", column_options, &bench->selection},
        {"Counting", backend_options, &bench->selection},
        {"The report", report_output_options, &bench->session.outputs},
        {NULL, export_options, bench},
        {NULL, unit_options, options},
        {NULL, style_options, &settings},
        {NULL, label_options, bench},
        {0},
    };
    int first = options_parse(argc, argv, &usage, groups);

    options->operands = argv + first;
    options->operand_count = (size_t)(argc - first);
    if (!check_habits(bench, error) || !parameter_grid_build(&options->grid, CONTENDERS_MAX, error))
        return false;
    options->count = options->operand_count * options->grid.size;
    if (bench->show_output && (bench->pipes_output || bench->output_path))
        return error_set(error, ERROR_USAGE, "--show-output is --stdout inherit; give only one");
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
