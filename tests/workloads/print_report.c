/*
 * Prints the reports that pptop makes only of live runs, from recordings:
 *
 *   print-report stat FORMAT FILE [BASELINE [REGION]]
 *   print-report fit FORMAT FILE...      of the sizes 1000, 2000 and so on
 *   print-report exit text FILE
 */
#include "cli/replay/replay_input.h"
#include "io/bench/fit_report.h"
#include "io/bench/results_builder.h"
#include "io/bench/stat_report.h"
#include "io/export/exit_summary.h"
#include "io/report/format.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

static struct report report;
static struct notices notices;
static struct error error;
static struct results results[GROWTH_SIZES_MAX];

static const struct results *load(char **paths, size_t index)
{
    if (!results_builder_load(&results[index], paths[index], true, &notices, &error))
        abort();
    return &results[index];
}

static void print_stat(char **paths)
{
    struct stat_report stat = {.results = load(paths, 0), .units = {1000, "line"}};
    struct gate gate = {.current = stat.results, .thresholds = {20, 5, 5}};

    stat.focus = results_total(stat.results);
    if (paths[1]) {
        gate.baseline = load(paths, 1);
        if (paths[2])
            stat.focus = gate.only = results_find_subject(stat.results, ROW_REGION, paths[2]);
        results_mark_main(gate.current, gate.baseline, gate.gated);
        gate_judge(&gate);
        stat.gate = &gate;
    }
    notices_add(&notices, "a \"notice\"");
    stat_report(&report, &stat);
}

static void print_fit(char **paths)
{
    struct scaling scaling = {0};

    for (; paths[scaling.count]; scaling.count++) {
        scaling.sizes[scaling.count] = 1000 * (double)(scaling.count + 1);
        scaling.results[scaling.count] = load(paths, scaling.count);
    }
    fit_report(&report, &scaling);
}

static void print_exit(const char *path)
{
    static struct selection options;
    struct replay_input *input = replay_input_open(path, &options, false, &error);
    struct interval *last = NULL, *next;

    for (; player_next(&input->player, &next, &error) == READER_FRAME; last = next)
        interval_free(last);
    exit_summary_report(&report, &input->player.model, last, ROW_THREAD, NULL);
    interval_free(last);
    replay_input_close(input);
}

int main(int argc, char **argv)
{
    if (argc < 4 || !setlocale(LC_CTYPE, "") || !(report.format = format_find(argv[2])))
        return 2;
    report.notices = &notices;
    if (strcmp(argv[1], "exit") == 0)
        print_exit(argv[3]);
    else
        (strcmp(argv[1], "stat") == 0 ? print_stat : print_fit)(argv + 3);
    report_end(&report);
    return fputs(buffer_string(&report.out), stdout) < 0;
}
