/* pptop compare: commands or recordings, each against the first. */
#include "cli/commands.h"
#include "cli/follow.h"
#include "cli/report.h"
#include "cli/runs/rounds.h"
#include "core/text.h"
#include "io/runs/compare_report.h"
#include "io/runs/intake.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONTENDERS_MAX = 26 };

struct compare {
    struct study study;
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
    struct study *study = &compare->study;
    const struct option_group groups[] = {
        {"Runs", run_options, study},
        {"The commands' output", show_output_options, study},
        {"How to follow them", follow_options, &study->runner.follow},
        {"Measures", column_options, &study->selection},
        {"Counting", backend_options, &study->selection},
        {"The report", report_options, study},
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
    struct study *study = &compare->study;
    const struct selection *selection = &study->selection;
    bool by_shell = false;

    if (!study_open_report(study, STDOUT_FILENO, error))
        return false;
    for (size_t i = 0; i < compare->count; i++) {
        const char *operand = compare->operands[i];
        if (!is_recording(operand)) {
            compare->commands[compare->command_count++] = &compare->trials[i];
            by_shell |= words_need_shell(operand);
        } else if (!sink_spares(&study->sink, operand, error) ||
                   !intake_load(&compare->trials[i].results, operand,
                                study->runner.follow.per_thread, &study->selection.notices,
                                error)) {
            return false;
        }
    }
    if (compare->command_count > 0 && !study_plan(study, error))
        return false;
    if (compare->command_count == 0 &&
        (selection->events.count > 0 || selection->metric_options.count > 0 ||
         selection->view_name))
        notices_add(&study->selection.notices, "-e, -M and --view have no effect here: a recording "
                                               "keeps the measures it was made with");
    /* All or none, or the shell's own cost would pass for a difference. */
    for (size_t i = 0; i < compare->command_count; i++) {
        struct trial *trial = compare->commands[i];
        const char *command = compare->operands[trial - compare->trials];
        words_split(&trial->program, command, by_shell);
        study_init_trial(study, trial, command);
    }
    return true;
}

static void write_report(struct compare *compare)
{
    struct study *study = &compare->study;
    struct contender contenders[CONTENDERS_MAX];
    struct rowset rowset = study_rowset(study);
    const struct results *reference = &compare->trials[0].results;

    for (size_t i = 0; i < compare->count; i++) {
        const struct results *results = &compare->trials[i].results;
        if (results->runs == 0)
            return;
        contenders[i] = (struct contender){compare->names[i], results};
        study_check_alike(study, results, reference, compare->names[i]);
        if (i > 0 && results->runs == 1 && reference->runs == 1)
            notices_add(&study->selection.notices,
                        "single runs give no interval and no verdict; use -r 5 or more");
    }
    if (study->format == FORMAT_TEXT)
        compare_text(&study->text, contenders, compare->count);
    else
        compare_rowset(&rowset, contenders, compare->count, &study->selection.notices);
}

static int run(struct compare *compare)
{
    struct study *study = &compare->study;
    int status =
        compare->command_count ? rounds_run(study, compare->commands, compare->command_count) : 0;

    write_report(compare);
    return study_finish(study, status);
}

int command_compare(int argc, char **argv)
{
    static struct compare compare;
    struct error error;

    compare.study.runs = 10;
    compare.study.warmups = 1;
    int status = parse(&compare, argc, argv, &error) && start(&compare, &error)
                     ? run(&compare)
                     : report_error(&error);
    for (size_t i = 0; i < compare.count; i++) {
        trial_free(&compare.trials[i]);
        free(compare.names[i]);
    }
    study_free(&compare.study);
    return status;
}
