#include "io/bench/stat_report.h"

#include "io/html/bench_charts.h"
#include "io/report/format.h"

#include <math.h>
#include <stdio.h>

static void put_summary(struct report *report, const struct run_series *series,
                        const struct measure *measure)
{
    const struct summary *summary = &series->summary;

    report_number(report, "n", (double)summary->n);
    report_number(report, "min", summary->min);
    report_number(report, "median", summary->median);
    report_number(report, "mean", summary->mean);
    report_number(report, "geomean", summary->geomean);
    report_number(report, "max", summary->max);
    report_number(report, "stddev", summary->stddev);
    report_number(report, "running_pct", series_running_pct(series, measure));
    report_number(report, "best", summary->p10);
    report_number(report, "stddev_pct", statistics_part_pct(summary->stddev, summary->mean));
    report_number(report, "ci95", statistics_margin(summary));
    report_number(report, "outliers",
                  (double)statistics_outliers(series->samples.items, series->samples.count));
    report_positive(report, "at_most", series->at_most);
    report_text(report, "state", value_state_name(series->samples.state));
}

static void put_judgement(struct report *report, struct judgement judgement)
{
    report_number(report, "baseline_mean", series_mean(judgement.before));
    report_change(report, &judgement.change);
    report_text(report, "gate", grade_name(judgement.grade));
}

static void put_calls(struct report *report, const struct results *results,
                      const struct subject *subject, int measure)
{
    double numbers[CALL_STATISTICS];
    char key[32];

    results_per_call(results, subject, measure, numbers);
    for (size_t i = 0; i < CALL_STATISTICS; i++) {
        snprintf(key, sizeof key, "call_%s", call_statistic_names[i]);
        report_number(report, key, numbers[i]);
    }
}

/* `pass` is the subject's place among the passes, or -1. */
static void put_subject(struct report *report, const struct stat_report *stat,
                        const struct subject *subject, int pass, bool has_calls)
{
    const struct results *results = stat->results;
    const struct subject *current = results_find_subject(results, subject->kind, subject->name);
    const struct run_series nothing = {.samples.state = VALUE_NOT_COUNTED,
                                       .summary = statistics_summary(NULL, 0)};

    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        const struct run_series *series = subject_series(current, i);
        struct judgement judgement = {.change = change_of_series(NULL, NULL)};
        if (stat->gate && pass < 0)
            judgement = gate_find(stat->gate, subject, i);
        if (!series && !judgement.grade)
            continue;
        report_row(report);
        report_text(report, "kind", subject_kind_name(subject));
        report_text(report, "name", subject->name);
        report_text(report, "measure", measure->name);
        report_text(report, "unit", measure->unit);
        put_summary(report, series ? series : &nothing, measure);
        if (stat->units.size > 0 || has_calls)
            report_number(report, "per_unit", results_per_unit(results, current, i, &stat->units));
        if (has_calls)
            put_calls(report, results, current, i);
        if (results->passes.count > 0)
            report_number(report, "drift",
                          pass > 0 ? results_drift(results, (size_t)pass, i) : NAN);
        if (stat->gate)
            put_judgement(report, judgement);
        report_provenance(report, &results->about);
    }
}

static void put_facts(struct report *report, const struct stat_report *stat)
{
    report_facts(report, stat->results);
    if (stat->units.size > 0) {
        report_nest(report, CELL_OBJECT, "units");
        report_number(report, "count", stat->units.size);
        report_text(report, "name", stat->units.name);
        report_nest(report, CELL_OBJECT_END, NULL);
    }
    if (stat->gate) {
        report_nest(report, CELL_OBJECT, "baseline");
        report_facts(report, stat->gate->baseline);
        report_nest(report, CELL_OBJECT_END, NULL);
    }
}

static void put_charts(struct report *report, const struct stat_report *stat)
{
    const struct subject *focus = stat->focus;
    const struct results *before = stat->gate ? stat->gate->baseline : NULL;
    const struct chart_side sides[] = {
        {"baseline", before,
         before ? results_find_subject(before, focus->kind, focus->name) : NULL},
        {"now", stat->results, focus}};

    chart_runs(report, before ? sides : sides + 1, before ? 2 : 1, NULL);
}

void stat_report(struct report *report, const struct stat_report *stat)
{
    const struct results *results = stat->results;
    const struct gate alone = {.baseline = results, .current = results};
    size_t position = 0;
    bool has_calls = false;

    if (report->format->for_people) {
        stat_text(report, stat);
        if (report->format == &format_html)
            put_charts(report, stat);
        return;
    }
    for (size_t i = 0; i < results->subjects.count; i++)
        has_calls |= row_kinds[results->subjects.items[i]->kind].has_calls;
    put_facts(report, stat);
    report_table(report, 0);
    for (const struct subject *subject;
         (subject = gate_next_subject(stat->gate ? stat->gate : &alone, &position));)
        if (stat->focus == results_total(results) || subject == stat->focus)
            put_subject(report, stat, subject, -1, has_calls);
    for (size_t pass = 0; pass < results->passes.count; pass++)
        put_subject(report, stat, results->passes.items[pass], (int)pass, has_calls);
}
