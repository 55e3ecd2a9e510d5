#include "io/bench/compare_report.h"

/* One side's numbers for a subject and measure of either side, or NULL. */
static const struct run_series *counterpart(const struct results *side,
                                            const struct subject *subject,
                                            const struct measure *measure)
{
    return subject_series(results_find_subject(side, subject->kind, subject->name),
                          results_find_measure(side, measure->name));
}

/* What goes unattributed depends on pptop's luck and options, not on the program. */
static struct change change_of(const struct subject *subject, const struct run_series *before,
                               const struct run_series *after)
{
    return change_of_series(subject->kind == ROW_UNATTRIBUTED ? NULL : before, after);
}

static bool says_something(const struct run_series *series)
{
    return series &&
           (series->at_most > 0 || (series->samples.count > 0 && !series_is_zero(series)));
}

/* `subject` and `measure` are of either side. */
static void put_measure(struct report *report, const struct contender *contenders, size_t index,
                        const struct subject *subject, const struct measure *measure)
{
    const struct run_series *before = counterpart(contenders[0].results, subject, measure);
    const struct run_series *after = counterpart(contenders[index].results, subject, measure);
    struct change change = change_of(subject, before, after);

    if (measure->named ? !before && !after : !says_something(before) && !says_something(after))
        return;
    report_row(report);
    report_text(report, "MEASURE", measure->name);
    report_amount(report, "A", measure_mean(before, measure, DIGITS_ALL));
    report_amount(report, (char[]){(char)('A' + index), '\0'},
                  measure_mean(after, measure, DIGITS_ALL));
    report_change(report, &change);
    report_text(report, "VERDICT", change.verdict ? verdict_name(change.verdict) : "-");
}

static void put_table(struct report *report, const struct contender *contenders, size_t index)
{
    const struct results *reference = contenders[0].results, *results = contenders[index].results;
    const struct gate both = {.baseline = reference, .current = results};
    size_t position = 0;

    report_table(report, BENCH_TABLE);
    for (const struct subject *subject; (subject = gate_next_subject(&both, &position));) {
        if (subject != results_total(results)) {
            report_row(report);
            report_row(report);
            report_text(report, "MEASURE", subject_title(subject).text);
        }
        for (size_t i = 0; i < results->measures.count; i++)
            put_measure(report, contenders, index, subject, &results->measures.items[i]);
        for (size_t i = 0; i < reference->measures.count; i++)
            if (results_find_measure(results, reference->measures.items[i].name) < 0)
                put_measure(report, contenders, index, subject, &reference->measures.items[i]);
    }
}

static void compare_text(struct report *report, const struct contender *contenders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *command = contenders[i].results->about.command;
        struct buffer start = {0};
        buffer_format(&start, "%c  ", (int)('A' + i));
        if (!command || strcmp(contenders[i].name, command) != 0)
            buffer_format(&start, "%s: ", contenders[i].name);
        report_runs(report, buffer_string(&start), "", contenders[i].results);
        buffer_free(&start);
    }
    for (size_t i = 1; i < count; i++)
        put_table(report, contenders, i);
}

static void put_rows(struct report *report, const struct contender *contenders, size_t index,
                     const struct subject *subject)
{
    const struct results *results = contenders[index].results;
    struct buffer params = {0};

    for (size_t i = 0; i < results->about.param_count; i++)
        buffer_format(&params, "%s%s=%s", i ? " " : "", results->about.params[i].key,
                      results->about.params[i].value);
    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        const struct run_series *series = subject_series(subject, i);
        if (!series)
            continue;
        struct change change = change_of(
            subject, index ? counterpart(contenders[0].results, subject, measure) : NULL, series);
        if (index == 0 && series->samples.count > 0)
            change = (struct change){.verdict = VERDICT_SAME};
        report_row(report);
        report_text(report, "command", contenders[index].name);
        report_text(report, "measure", measure->name);
        report_number(report, "n", (double)series->samples.count);
        report_number(report, "mean", series->summary.mean);
        report_change(report, &change);
        report_text(report, "verdict", verdict_name(change.verdict));
        report_text(report, "kind", subject_kind_name(subject));
        report_text(report, "name", subject->name);
        report_text(report, "unit", measure->unit);
        report_number(report, "stddev", series->summary.stddev);
        report_text(report, "state", value_state_name(series->samples.state));
        report_text(report, "label", results->about.label);
        report_text(report, "params", buffer_string(&params));
    }
    buffer_free(&params);
}

void compare_report(struct report *report, const struct contender *contenders, size_t count)
{
    if (report->format->for_people) {
        compare_text(report, contenders, count);
        return;
    }
    report_nest(report, CELL_LIST, "commands");
    for (size_t i = 0; i < count; i++) {
        report_nest(report, CELL_OBJECT, NULL);
        report_facts(report, contenders[i].results);
        report_nest(report, CELL_OBJECT_END, NULL);
    }
    report_nest(report, CELL_LIST_END, NULL);
    report_table(report, 0);
    for (size_t i = 0; i < count; i++)
        for (size_t s = 0; s < contenders[i].results->subjects.count; s++)
            put_rows(report, contenders, i, contenders[i].results->subjects.items[s]);
}
