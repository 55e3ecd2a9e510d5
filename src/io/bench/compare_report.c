#include "io/bench/compare_report.h"

#include "io/bench/conclusion_text.h"
#include "io/bench/stat_report.h"
#include "io/html/bench_charts.h"
#include "io/report/format.h"
#include "io/run_facts.h"

#include <stdio.h>

static bool says_something(const struct run_series *series)
{
    return series &&
           (series->at_most > 0 || (series->samples.count > 0 && !series_is_zero(series)));
}

/* `subject` and `measure` are of either side. Returns whether an unclear row looks clear. */
static bool put_measure(struct report *report, const struct comparison *comparison, size_t index,
                        const struct subject *subject, const struct measure *measure)
{
    const struct assessment found = comparison_assess(comparison, index, subject, measure);
    const struct run_series *before = found.before, *after = found.after;

    if (measure->named ? !before && !after : !says_something(before) && !says_something(after))
        return false;
    report_row(report);
    report_text(report, "MEASURE", measure->name);
    report_amount(report, "A", measure_mean(before, measure, DIGITS_ALL));
    report_amount(report, contender_letters(index).text, measure_mean(after, measure, DIGITS_ALL));
    report_change(report, &found.change);
    report_text(report, "VERDICT",
                found.is_conclusive    ? verdict_name(found.change.verdict)
                : found.change.verdict ? "unclear"
                                       : "-");
    return found.change.verdict > VERDICT_SAME && !found.is_conclusive;
}

/* Returns the same as put_measure, for any row. */
static bool put_table(struct report *report, const struct comparison *comparison, size_t index)
{
    const struct results *reference = comparison->items[0].results,
                         *results = comparison->items[index].results;
    const struct gate both = {.baseline = reference, .current = results};
    size_t position = 0;
    bool looks_clear = false;

    report_table(report, BENCH_TABLE);
    for (const struct subject *subject; (subject = gate_next_subject(&both, &position));) {
        if (subject != results_total(results)) {
            report_row(report);
            report_row(report);
            report_text(report, "MEASURE", subject_title(subject).text);
        }
        for (size_t i = 0; i < results->measures.count; i++)
            looks_clear |=
                put_measure(report, comparison, index, subject, &results->measures.items[i]);
        for (size_t i = 0; i < reference->measures.count; i++)
            if (results_find_measure(results, reference->measures.items[i].name) < 0)
                looks_clear |=
                    put_measure(report, comparison, index, subject, &reference->measures.items[i]);
    }
    return looks_clear;
}

static void put_contender(struct report *report, const struct comparison *comparison, size_t index)
{
    const struct provenance *about = &comparison->items[index].results->about;
    const char *here = report->facts ? report->facts->items[FACT_PROCESSOR] : NULL;
    bool is_document = report->format->is_document;
    struct buffer start = {0}, middle = {0};

    buffer_format(&start, "%s%s ", contender_letters(index).text, is_document ? ":" : " ");
    if (!about->command || strcmp(comparison->items[index].name, about->command) != 0)
        buffer_format(&start, "%s: ", comparison->items[index].name);
    /* A recording may be from another machine than the one that the document ends with. */
    if (is_document && about->processor && (!here || strcmp(here, about->processor) != 0))
        buffer_format(&middle, ", on %s,", about->processor);
    report_runs(report, is_document ? LINE_ITEM : LINE_TITLE, buffer_string(&start),
                buffer_string(&middle), comparison->items[index].results);
    buffer_free(&start);
    buffer_free(&middle);
}

static void compare_text(struct report *report, const struct comparison *comparison)
{
    const struct results *first = comparison->items[0].results;
    bool looks_clear = false;

    if (report->format->is_document && comparison->count > 1)
        report_line(report, LINE_TITLE, "A comparison of %zu commands", comparison->count);
    conclusion_text(report, comparison);
    if (comparison->count == 1) {
        stat_text(report, &(struct stat_report){.results = first, .focus = results_total(first)});
        return;
    }
    report_empty_line(report);
    for (size_t i = 0; i < comparison->count; i++)
        put_contender(report, comparison, i);
    for (size_t i = 1; i < comparison->count; i++)
        looks_clear |= put_table(report, comparison, i);
    if (looks_clear) {
        report_empty_line(report);
        report_line(report, LINE_SENTENCE,
                    "Among this many rows an interval can miss by chance, so a verdict needs more "
                    "evidence than its interval shows.");
    }
}

static void put_charts(struct report *report, const struct comparison *comparison)
{
    struct chart_side sides[comparison->count];

    for (size_t i = 0; i < comparison->count; i++) {
        const struct results *results = comparison->items[i].results;
        sides[i] = (struct chart_side){.results = results, .subject = results_total(results)};
        snprintf(sides[i].name, sizeof sides[i].name, "%s", contender_letters(i).text);
    }
    chart_runs(report, sides, comparison->count, comparison);
}

static void put_rows(struct report *report, const struct comparison *comparison, size_t index,
                     const struct subject *subject)
{
    const struct results *results = comparison->items[index].results;
    struct buffer params = {0};

    for (size_t i = 0; i < results->about.param_count; i++)
        buffer_format(&params, "%s%s=%s", i ? " " : "", results->about.params[i].key,
                      results->about.params[i].value);
    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        const struct run_series *series = subject_series(subject, i);
        if (!series)
            continue;
        struct assessment found = {.change = change_of_series(NULL, NULL)};
        if (index > 0)
            found = comparison_assess(comparison, index, subject, measure);
        else if (series->samples.count > 0)
            found.change = (struct change){.verdict = VERDICT_SAME};
        report_row(report);
        report_text(report, "command", comparison->items[index].name);
        report_text(report, "measure", measure->name);
        report_number(report, "n", (double)series->samples.count);
        report_number(report, "mean", series->summary.mean);
        report_change(report, &found.change);
        report_text(report, "verdict", verdict_name(found.change.verdict));
        report_text(report, "kind", subject_kind_name(subject));
        report_text(report, "name", subject->name);
        report_text(report, "unit", measure->unit);
        report_number(report, "stddev", series->summary.stddev);
        report_text(report, "state", value_state_name(series->samples.state));
        report_text(report, "label", results->about.label);
        report_text(report, "params", buffer_string(&params));
        report_text(report, "conclusive", index == 0 ? "" : found.is_conclusive ? "yes" : "no");
    }
    buffer_free(&params);
}

void compare_report(struct report *report, const struct comparison *comparison)
{
    if (report->format->for_people) {
        compare_text(report, comparison);
        if (report->format == &format_html)
            put_charts(report, comparison);
        return;
    }
    report_nest(report, CELL_LIST, "commands");
    for (size_t i = 0; i < comparison->count; i++) {
        report_nest(report, CELL_OBJECT, NULL);
        report_facts(report, comparison->items[i].results);
        report_nest(report, CELL_OBJECT_END, NULL);
    }
    report_nest(report, CELL_LIST_END, NULL);
    report_table(report, 0);
    for (size_t i = 0; i < comparison->count; i++)
        for (size_t s = 0; s < comparison->items[i].results->subjects.count; s++)
            put_rows(report, comparison, i, comparison->items[i].results->subjects.items[s]);
}
