#include "io/bench/compare_report.h"

#include "io/bench/figure.h"
#include "io/grid.h"

#include <string.h>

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
    return series && (series->at_most > 0 || (series->count > 0 && !figure_is_zero(series)));
}

/* Either series may be NULL. */
static void put_measure(struct grid *grid, const struct subject *subject,
                        const struct measure *measure, const struct run_series *before,
                        const struct run_series *after)
{
    struct change change = change_of(subject, before, after);

    if (measure->named ? !before && !after : !says_something(before) && !says_something(after))
        return;
    grid_row(grid);
    grid_cell(grid, "  %s", measure->name);
    grid_cell(grid, "%s", figure_mean(before, measure, false).text);
    grid_cell(grid, "%s", figure_mean(after, measure, false).text);
    grid_cell(grid, "%s", figure_change(&change).text);
    grid_cell(grid, "%s", figure_interval(&change).text);
    grid_cell(grid, "%s", change.verdict ? verdict_name(change.verdict) : "-");
}

/* `subject` is of either side. */
static void put_subject(struct grid *grid, const struct results *reference,
                        const struct results *results, const struct subject *subject)
{
    if (subject != results_total(results)) {
        grid_row(grid);
        grid_row(grid);
        grid_cell(grid, "  %s", figure_subject(subject).text);
    }
    for (size_t i = 0; i < results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        put_measure(grid, subject, measure, counterpart(reference, subject, measure),
                    counterpart(results, subject, measure));
    }
    for (size_t i = 0; i < reference->measures.count; i++) {
        const struct measure *measure = &reference->measures.items[i];
        if (results_find_measure(results, measure->name) < 0)
            put_measure(grid, subject, measure, counterpart(reference, subject, measure), NULL);
    }
}

void compare_text(struct buffer *out, const struct contender *contenders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct results *results = contenders[i].results;
        buffer_format(out, "%c  ", (int)('A' + i));
        if (!results->about.command || strcmp(contenders[i].name, results->about.command) != 0)
            buffer_format(out, "%s: ", contenders[i].name);
        buffer_format(out, "%zu run%s of ", results->runs, results->runs == 1 ? "" : "s");
        figure_title(out, &results->about);
    }
    for (size_t i = 1; i < count; i++) {
        const struct results *results = contenders[i].results;
        char layout[] = "<  MEASURE|>A|>?|>CHANGE|>95% INTERVAL|<VERDICT";
        *strchr(layout, '?') = (char)('A' + i);
        struct grid *grid = grid_create_with(layout);
        const struct gate both = {.baseline = contenders[0].results, .current = results};
        size_t position = 0;
        for (const struct subject *subject; (subject = gate_next_subject(&both, &position));)
            put_subject(grid, both.baseline, results, subject);
        buffer_char(out, '\n');
        grid_finish(grid, out);
    }
}

static void put_rows(struct rowset *rowset, const struct contender *contenders, size_t index,
                     const struct subject *subject)
{
    const struct results *results = contenders[index].results;

    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        const struct run_series *series = subject_series(subject, i);
        if (!series)
            continue;
        struct change change = change_of(
            subject, index ? counterpart(contenders[0].results, subject, measure) : NULL, series);
        if (index == 0 && series->count > 0)
            change = (struct change){.verdict = VERDICT_SAME};
        rowset_text(rowset, "command", contenders[index].name);
        rowset_text(rowset, "measure", measure->name);
        rowset_number(rowset, "n", (double)series->count);
        rowset_number(rowset, "mean", series->summary.mean);
        rowset_change(rowset, &change);
        rowset_text(rowset, "verdict", verdict_name(change.verdict));
        rowset_text(rowset, "kind", subject_kind_name(subject));
        rowset_text(rowset, "name", subject->name);
        rowset_text(rowset, "unit", measure->unit);
        rowset_number(rowset, "stddev", series->summary.stddev);
        rowset_text(rowset, "state", value_state_name(series->state));
        rowset_text(rowset, "label", results->about.label);
        rowset_params(rowset, &results->about);
        rowset_end_row(rowset);
    }
}

void compare_rowset(struct rowset *rowset, const struct contender *contenders, size_t count,
                    const struct notices *notices)
{
    json_t *commands = json_array();

    for (size_t i = 0; i < count; i++)
        json_array_append_new(commands, rowset_describe(contenders[i].results));
    rowset_begin(rowset, json_pack("{s:o}", "commands", commands), notices);
    for (size_t i = 0; i < count; i++)
        for (size_t s = 0; s < contenders[i].results->subjects.count; s++)
            put_rows(rowset, contenders, i, contenders[i].results->subjects.items[s]);
    rowset_end(rowset);
}
