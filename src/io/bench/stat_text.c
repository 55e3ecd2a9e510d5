#include "io/bench/stat_report.h"

#include "core/memory.h"
#include "core/rows/advice.h"

#include <math.h>

static void put_notes(struct report *report, const struct stat_report *stat, int explained)
{
    const struct results *results = stat->results;
    struct buffer notes = {0};

    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *metric = &results->measures.items[i];
        const struct run_series *series = subject_counted(stat->focus, i);
        if (metric->explains == explained && series)
            buffer_format(&notes, "%s%s%s%s", notes.length ? ", " : "",
                          measure_mean(series, metric, DIGITS_FEW).text,
                          *metric->note == '%' ? "" : " ", metric->note);
    }
    report_text(report, "", buffer_string(&notes));
    buffer_free(&notes);
}

static void put_mean(struct report *report, const struct stat_report *stat, int index,
                     const char *bracket)
{
    const struct results *results = stat->results;
    const struct measure *measure = &results->measures.items[index];
    const struct run_series *series = subject_series(stat->focus, index);
    double running = series_running_pct(series, measure);
    double margin = statistics_part_pct(statistics_margin(&series->summary), series->summary.mean);
    double per_unit = results_per_unit(results, stat->focus, index, &stat->units);
    bool uses_pmu = false;

    for (size_t i = 0; i < results->measures.count; i++)
        uses_pmu |= results->measures.items[i].group > 0;
    report_row(report);
    report_textf(report, "  MEASURE", "%s %s", bracket, measure->name);
    report_amount(report, results->runs > 1 ? "MEAN" : "VALUE",
                  measure_mean(series, measure, DIGITS_ALL));
    if (results->runs > 1)
        report_amount(report, unicode_or("±95%", "+-95%"),
                      isfinite(margin)
                          ? amount_derived(series->samples.state, amount_percent(margin))
                          : AMOUNT_NONE);
    if (uses_pmu)
        report_amount(report, "RUN%",
                      measure->section == SECTION_EVENTS && !isnan(running)
                          ? amount_text(running, "%.0f", floor(running))
                          : amount_text(NAN, "%s", measure->group ? "?" : ""));
    if (!isnan(results_per_unit(results, stat->focus, MEASURE_CPU, &stat->units)))
        report_amount(report, "PER UNIT",
                      series_marked(series, measure_per_unit(per_unit, measure, stat->units.name)));
    put_notes(report, stat, index);
}

static bool share_group(const struct results *results, int a, int b)
{
    const struct measure *measures = results->measures.items;

    return a == b || (measures[a].group && measures[a].group == measures[b].group);
}

/* The whole group, if `first` starts it. */
static void put_group(struct report *report, const struct stat_report *stat, int first)
{
    int last = first;

    for (int i = 0; i < (int)stat->results->measures.count; i++) {
        if (i < first && share_group(stat->results, first, i))
            return;
        last = share_group(stat->results, first, i) ? i : last;
    }
    for (int i = first; i <= last; i++)
        if (share_group(stat->results, first, i))
            put_mean(report, stat, i,
                     first == last ? " "
                     : i == first  ? unicode_or("┌", "/")
                     : i == last   ? unicode_or("└", "\\")
                                   : unicode_or("│", "|"));
}

static void put_means(struct report *report, const struct stat_report *stat)
{
    report_table(report, TABLE_SPACED);
    for (int i = 0; i < (int)stat->results->measures.count; i++) {
        const struct measure *measure = &stat->results->measures.items[i];
        const struct run_series *series = subject_series(stat->focus, i);
        bool is_counted = subject_counted(stat->focus, i);
        if (strcmp(measure->name, MEASURE_REAL_TIME) == 0)
            report_row(report);
        /* A region has only some of the resources. */
        bool is_moot = stat->focus->kind != ROW_TOTAL && measure->section == SECTION_RESOURCES &&
                       (!is_counted || series_is_zero(series));
        if (series && !is_moot && (measure->explains < 0 || !is_counted))
            put_group(report, stat, i);
    }
}

static struct value look_up_mean(const void *context, const struct metric *metric)
{
    const struct stat_report *stat = context;
    const struct run_series *series =
        subject_counted(stat->focus, results_find_measure(stat->results, metric->name));

    return (struct value){.amount = series_mean(series),
                          .state = series ? series->samples.state : VALUE_NOT_COUNTED};
}

static void put_advice(struct report *report, const struct stat_report *stat)
{
    struct buffer text = {0};

    if (stat->catalog && advice_write(&text, stat->catalog, look_up_mean, stat)) {
        report_empty_line(report);
        report_line(report, LINE_SENTENCE, "%s.", buffer_string(&text));
    }
    buffer_free(&text);
}

static void put_spread(struct report *report, const struct stat_report *stat)
{
    static const char *const headings[] = {"MIN", "BEST", "MEDIAN", "MEAN", "GEOMEAN", "MAX"};

    report_table(report, BENCH_TABLE);
    for (int i = 0; i < (int)stat->results->measures.count; i++) {
        const struct run_series *series = subject_counted(stat->focus, i);
        if (!series || series_is_zero(series))
            continue;
        const struct summary *s = &series->summary;
        const struct measure *measure = &stat->results->measures.items[i];
        const double numbers[] = {s->min, s->p10, s->median, s->mean, s->geomean, s->max};
        report_row(report);
        report_text(report, "OVER THE RUNS", measure->name);
        report_number(report, "N", (double)s->n);
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            report_amount(report, headings[n],
                          series_marked(series, measure_amount(numbers[n], measure, DIGITS_FEW)));
        report_amount(
            report, "STDDEV",
            amount_derived(series->samples.state, measure_amount(s->stddev, measure, DIGITS_FEW)));
        report_amount(report, "%",
                      amount_derived(series->samples.state,
                                     amount_percent(statistics_part_pct(s->stddev, s->mean))));
    }
}

static void put_drift(struct report *report, const struct results *results)
{
    report_table(report, BENCH_TABLE);
    for (size_t pass = 0; pass < results->passes.count; pass++) {
        report_row(report);
        report_textf(report, "PASS", "%zu", pass + 1);
        for (int i = 0; i < (int)results->measures.count; i++) {
            const struct measure *measure = &results->measures.items[i];
            const struct run_series *first = subject_series(results->passes.items[0], i);
            enum value_state state =
                series_worse_state(first, subject_series(results->passes.items[pass], i));
            struct report_amount drift =
                measure_amount(results_drift(results, pass, i), measure, DIGITS_ALL);
            if (first)
                report_amount(
                    report, measure->name,
                    pass == 0
                        ? measure_mean(first, measure, DIGITS_ALL)
                        : amount_derived(
                              state, amount_marked(state, drift.number >= 0 ? "+" : "", drift)));
        }
    }
}

void gate_text(struct report *report, const struct gate *gate)
{
    static const char *const words[GRADES] = {
        [GRADE_NOISE] = "ok: within the noise",
        [GRADE_NEW] = "not in the baseline",
        [GRADE_MISSING] = "not measured now",
        [GRADE_DEGRADED] = "DEGRADED",
    };
    size_t position = 0;

    report_empty_line(report);
    report_runs(report, LINE_TITLE, "Against the baseline, ", "", gate->baseline);
    report_table(report, BENCH_TABLE);
    for (const struct subject *subject; (subject = gate_next_subject(gate, &position));) {
        for (int i = 0; i < (int)gate->current->measures.count; i++) {
            const struct measure *measure = &gate->current->measures.items[i];
            struct judgement judgement = gate_find(gate, subject, i);
            if (judgement.grade == GRADE_UNGATED)
                continue;
            report_row(report);
            report_text(report, "ROW", subject_title(subject).text);
            report_text(report, "MEASURE", measure->name);
            report_amount(report, "BASELINE", measure_mean(judgement.before, measure, DIGITS_ALL));
            report_amount(report, "NOW", measure_mean(judgement.now, measure, DIGITS_ALL));
            report_change(report, &judgement.change);
            report_text(report, "",
                        words[judgement.grade] ? words[judgement.grade]
                                               : grade_name(judgement.grade));
        }
    }
}

static void put_verdicts(struct report *report, const struct stat_report *stat)
{
    report_line(report, LINE_TITLE, "The check against the baseline %s",
                stat->passed ? "passed" : "failed");
    for (size_t i = 0; i < stat->verdicts->count; i++)
        report_line(report, LINE_ITEM, "%s", stat->verdicts->items[i]);
    report->stated = stat->verdicts;
}

void stat_text(struct report *report, const struct stat_report *stat)
{
    struct buffer place = {0};

    /* A document starts with the verdict; on a terminal the last lines are the ones seen. */
    if (stat->verdicts && report->format->is_document)
        put_verdicts(report, stat);
    if (stat->gate && report->format->is_document)
        gate_text(report, stat->gate);
    if (stat->focus != results_total(stat->results))
        buffer_format(&place, "%s in ", subject_title(stat->focus).text);
    report_empty_line(report);
    report_runs(report, LINE_TITLE, buffer_string(&place), "", stat->results);
    buffer_free(&place);
    put_means(report, stat);
    put_advice(report, stat);
    if (stat->results->runs > 1)
        put_spread(report, stat);
    put_drift(report, stat->results);
    parts_text(report, stat);
    if (stat->gate && !report->format->is_document)
        gate_text(report, stat->gate);
}
