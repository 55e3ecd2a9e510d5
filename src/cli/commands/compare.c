/* pptop compare: commands or recordings, each against the first. */
#include "cli/bench/rounds.h"
#include "cli/commands/commands.h"
#include "cli/messages.h"
#include "core/bench/cutoff.h"
#include "core/text.h"
#include "io/bench/compare_report.h"
#include "io/bench/results_builder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONTENDERS_MAX = 26 };

struct compare {
    struct benchmark bench;
    char **operands;
    size_t count;
    char *names[CONTENDERS_MAX];
    struct trial trials[CONTENDERS_MAX];
    struct trial *commands[CONTENDERS_MAX]; /* those that are no recordings */
    size_t command_count;
};

static const struct usage usage = {
    .command = "pptop compare",
    .before = "Usage: pptop compare [options] 'CMD A' 'CMD B'...\n"
              "       pptop compare [options] A.pptop B.pptop...\n"
              "\n"
              "Runs the commands in shuffled turns, by default 10 times after a warm-up, and sets\n"
              "each against the first. A measure is the same unless the whole 95% interval of its\n"
              "change lies beyond 1%. A recording may take the place of any command.\n",
    .after = "Examples:\n"
             "  pptop compare 'gzip -1 -c big.tar' 'gzip -6 -c big.tar'\n"
             "  pptop compare -r 30 -e instructions,page-faults ./old ./new\n"
             "  pptop compare -o change.csv before.pptop after.pptop\n",
};

static bool parse(struct compare *compare, int argc, char **argv, struct error *error)
{
    struct benchmark *bench = &compare->bench;
    const struct option_group groups[] = {
        {"Runs", run_options, bench},
        {"The commands' output", show_output_options, bench},
        {"How to follow them", follow_options, &bench->session.target},
        {"Measures", column_options, &bench->selection},
        {"Counting", backend_options, &bench->selection},
        {"The report", report_output_options, &bench->session.outputs},
        {NULL, label_options, bench},
        {0},
    };
    int first = options_parse(argc, argv, &usage, groups);

    if (argc - first < 2 || argc - first > CONTENDERS_MAX)
        return error_set(error, ERROR_USAGE,
                         "give from 2 to %d commands, each in quotes, or recordings; see 'pptop "
                         "compare --help'",
                         CONTENDERS_MAX);
    compare->operands = argv + first;
    compare->count = (size_t)(argc - first);
    for (size_t i = 0; i < compare->count; i++) {
        provenance_set(&compare->names[i], compare->operands[i]);
        if (!compare->operands[i][strspn(compare->operands[i], " \t")])
            return error_set(error, ERROR_USAGE, "command %zu is empty", i + 1);
    }
    return true;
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

static bool start(struct compare *compare, struct error *error)
{
    struct benchmark *bench = &compare->bench;
    const struct selection *selection = &bench->selection;
    bool by_shell = false;

    for (size_t i = 0; i < compare->count; i++) {
        const char *operand = compare->operands[i];
        if (!is_recording(operand)) {
            compare->commands[compare->command_count++] = &compare->trials[i];
            by_shell |= words_need_shell(operand);
        } else if (!results_builder_load(&compare->trials[i].results, operand,
                                         bench->session.target.follow.per_thread,
                                         &bench->selection.notices, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < compare->command_count; i++) {
        struct trial *trial = compare->commands[i];
        /* All use the shell or none does; otherwise its cost would look like a difference. */
        words_split(&trial->program, compare->operands[trial - compare->trials], by_shell);
        bench->session.target.program = trial->program.items;
    }
    if (compare->command_count > 0 ? !benchmark_plan(bench, compare->command_count, error)
                                   : !outputs_open(&bench->session.outputs, error))
        return false;
    for (size_t i = 0; i < compare->count; i++)
        if (is_recording(compare->operands[i]) &&
            !outputs_spare(&bench->session.outputs, compare->operands[i], error))
            return false;
    if (compare->command_count == 0 &&
        (selection->events.count > 0 || selection->metric_options.count > 0 ||
         selection->view_name))
        notices_add(&bench->selection.notices, "-e, -M and --view have no effect here: a recording "
                                               "keeps the measures it was made with");
    for (size_t i = 0; i < compare->command_count; i++) {
        struct trial *trial = compare->commands[i];
        const char *command = compare->operands[trial - compare->trials];
        benchmark_init_trial(bench, trial, command, i, &(struct parameters){0});
    }
    for (size_t i = 1; i < compare->count; i++)
        if (!benchmark_check_comparable(&compare->trials[0].results, &compare->trials[i].results,
                                        compare->names[i], error))
            return false;
    return true;
}

static void mark_cut_off(struct compare *compare)
{
    struct notices *notices = &compare->bench.selection.notices;
    struct results *sides[CONTENDERS_MAX];
    const size_t count = compare->count;
    double limit_ns = (double)compare->bench.session.target.timeout_ns;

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
    struct benchmark *bench = &compare->bench;
    const struct results *reference = &compare->trials[0].results;

    for (size_t i = 0; i < compare->count; i++) {
        const struct results *results = &compare->trials[i].results;
        if (results->runs == 0)
            return false;
        benchmark_check_alike(bench, results, reference, compare->names[i]);
        if (i > 0 && results->runs == 1 && reference->runs == 1)
            notices_add(&bench->selection.notices,
                        "single runs give no interval and no verdict; use -r 5 or more");
    }
    return true;
}

static void write_report(void *context, struct report *report)
{
    const struct compare *compare = context;
    struct contender contenders[CONTENDERS_MAX];

    for (size_t i = 0; i < compare->count; i++)
        contenders[i] = (struct contender){compare->names[i], &compare->trials[i].results};
    report->notices = &compare->bench.selection.notices;
    compare_report(report, contenders, compare->count);
}

static int run(struct compare *compare)
{
    struct benchmark *bench = &compare->bench;
    int status =
        compare->command_count ? rounds_run(bench, compare->commands, compare->command_count) : 0;

    mark_cut_off(compare);
    return benchmark_finish(bench, status, check_results(compare) ? write_report : NULL, compare);
}

int command_compare(int argc, char **argv)
{
    static struct compare compare;
    struct error error;

    benchmark_init(&compare.bench, 10, 1);
    int status = parse(&compare, argc, argv, &error) && start(&compare, &error)
                     ? run(&compare)
                     : print_error(&error);
    for (size_t i = 0; i < compare.count; i++) {
        trial_free(&compare.trials[i]);
        free(compare.names[i]);
    }
    benchmark_free(&compare.bench);
    return status;
}
