#include "io/bench/stat_report.h"

#include <math.h>
#include <stdio.h>

static void put_summary(struct rowset *rowset, const struct run_series *series,
                        const struct measure *measure)
{
    const struct summary *summary = &series->summary;

    rowset_number(rowset, "n", (double)summary->n);
    rowset_number(rowset, "min", summary->min);
    rowset_number(rowset, "median", summary->median);
    rowset_number(rowset, "mean", summary->mean);
    rowset_number(rowset, "geomean", summary->geomean);
    rowset_number(rowset, "max", summary->max);
    rowset_number(rowset, "stddev", summary->stddev);
    rowset_number(rowset, "running_pct", series_running_pct(series, measure));
    rowset_number(rowset, "best", summary->p10);
    rowset_number(rowset, "stddev_pct", statistics_part_pct(summary->stddev, summary->mean));
    rowset_number(rowset, "ci95", statistics_margin(summary));
    rowset_number(rowset, "outliers", (double)statistics_outliers(series->items, series->count));
    rowset_number(rowset, "at_most", series->at_most > 0 ? series->at_most : NAN);
    rowset_text(rowset, "state", value_state_name(series->state));
}

static void put_judgement(struct rowset *rowset, struct judgement judgement)
{
    rowset_number(rowset, "baseline_mean", series_mean(judgement.before));
    rowset_change(rowset, &judgement.change);
    rowset_text(rowset, "gate", grade_name(judgement.grade));
}

static void put_calls(struct rowset *rowset, const struct results *results,
                      const struct subject *subject, int measure)
{
    double figures[CALL_FIGURES];
    char key[32];

    results_per_call(results, subject, measure, figures);
    for (size_t i = 0; i < CALL_FIGURES; i++) {
        snprintf(key, sizeof key, "call_%s", call_figure_names[i]);
        rowset_number(rowset, key, figures[i]);
    }
}

/* `pass` is the subject's place among the passes, or -1. */
static void put_subject(struct rowset *rowset, const struct stat_report *report,
                        const struct subject *subject, int pass, bool has_calls)
{
    const struct results *results = report->results;
    const struct subject *current = results_find_subject(results, subject->kind, subject->name);
    const struct run_series nothing = {.summary = statistics_summary(NULL, 0),
                                       .state = VALUE_NOT_COUNTED};

    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        const struct run_series *series = subject_series(current, i);
        struct judgement judgement = {.change = change_of_series(NULL, NULL)};
        if (report->gate && pass < 0)
            judgement = gate_find(report->gate, subject, i);
        if (!series && !judgement.grade)
            continue;
        rowset_text(rowset, "kind", subject_kind_name(subject));
        rowset_text(rowset, "name", subject->name);
        rowset_text(rowset, "measure", measure->name);
        rowset_text(rowset, "unit", measure->unit);
        put_summary(rowset, series ? series : &nothing, measure);
        if (report->units.size > 0 || has_calls)
            rowset_number(rowset, "per_unit",
                          results_per_unit(results, current, i, &report->units));
        if (has_calls)
            put_calls(rowset, results, current, i);
        if (results->passes.count > 0)
            rowset_number(rowset, "drift",
                          pass > 0 ? results_drift(results, (size_t)pass, i) : NAN);
        if (report->gate)
            put_judgement(rowset, judgement);
        rowset_provenance(rowset, &results->about);
        rowset_end_row(rowset);
    }
}

void stat_rowset(struct rowset *rowset, const struct stat_report *report,
                 const struct notices *notices)
{
    const struct results *results = report->results;
    const struct gate alone = {.baseline = results, .current = results};
    json_t *about = rowset_describe(results);
    size_t position = 0;
    bool has_calls = false;

    for (size_t i = 0; i < results->subjects.count; i++)
        has_calls |= results->subjects.items[i]->kind == ROW_REGION ||
                     results->subjects.items[i]->kind == ROW_GC;
    if (report->units.size > 0)
        json_object_set_new(about, "units",
                            json_pack("{s:I, s:s?}", "count", (json_int_t)report->units.size,
                                      "name", report->units.name));
    if (report->gate)
        json_object_set_new(about, "baseline", rowset_describe(report->gate->baseline));
    rowset_begin(rowset, about, notices);
    for (const struct subject *subject;
         (subject = gate_next_subject(report->gate ? report->gate : &alone, &position));)
        if (report->focus == results_total(results) || subject == report->focus)
            put_subject(rowset, report, subject, -1, has_calls);
    for (size_t pass = 0; pass < results->passes.count; pass++)
        put_subject(rowset, report, results->passes.items[pass], (int)pass, has_calls);
    rowset_end(rowset);
}
