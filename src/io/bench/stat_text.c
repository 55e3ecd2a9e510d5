#include "io/bench/stat_report.h"

#include "core/memory.h"
#include "core/rows/present.h"
#include "io/bench/figure.h"
#include "io/grid.h"

#include <math.h>
#include <string.h>

/* The table of means, with the columns that this report needs. */
struct means {
    const struct stat_report *report;
    struct grid *grid;
    bool with_margin, with_running, with_units;
};

static void put_notes(const struct means *means, int explained)
{
    const struct results *results = means->report->results;
    struct buffer notes = {0};

    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *metric = &results->measures.items[i];
        const struct run_series *series = subject_series(means->report->focus, i);
        if (metric->explains == explained && series && series->count > 0)
            buffer_format(&notes, "%s%s%s%s", notes.length ? ", " : "",
                          figure_mean(series, metric, true).text, *metric->note == '%' ? "" : " ",
                          metric->note);
    }
    grid_cell(means->grid, "%s", buffer_string(&notes));
    buffer_free(&notes);
}

static void put_mean(const struct means *means, int index, const char *bracket)
{
    const struct stat_report *report = means->report;
    const struct measure *measure = &report->results->measures.items[index];
    const struct run_series *series = subject_series(report->focus, index);
    struct grid *grid = means->grid;
    double running = series_running_pct(series, measure);
    double margin = statistics_part_pct(statistics_margin(&series->summary), series->summary.mean);
    double per_unit = results_per_unit(report->results, report->focus, index, &report->units);

    grid_row(grid);
    grid_cell(grid, "%s %s", bracket, measure->name);
    grid_cell(grid, "%s", figure_mean(series, measure, false).text);
    if (means->with_margin)
        grid_cell(grid, "%s",
                  isfinite(margin)
                      ? figure_derived(series->state, figure_percent(margin, false)).text
                      : "");
    if (means->with_running && measure->section == SECTION_EVENTS && !isnan(running))
        grid_cell(grid, "%.0f", floor(running));
    else if (means->with_running)
        grid_cell(grid, "%s", measure->group ? "?" : "");
    if (means->with_units)
        grid_cell(
            grid, "%s",
            figure_level(series, figure_per_unit(per_unit, measure, report->units.name)).text);
    put_notes(means, index);
}

static bool share_group(const struct results *results, int a, int b)
{
    const struct measure *measures = results->measures.items;

    return a == b || (measures[a].group && measures[a].group == measures[b].group);
}

/* The whole group, if `first` starts it. */
static void put_group(const struct means *means, int first)
{
    const struct results *results = means->report->results;
    int last = first;

    for (int i = 0; i < (int)results->measures.count; i++) {
        if (i < first && share_group(results, first, i))
            return;
        last = share_group(results, first, i) ? i : last;
    }
    for (int i = first; i <= last; i++)
        if (share_group(results, first, i))
            put_mean(means, i,
                     first == last ? " "
                     : i == first  ? figure_glyph("┌", "/")
                     : i == last   ? figure_glyph("└", "\\")
                                   : figure_glyph("│", "|"));
}

static void put_means(struct buffer *out, const struct stat_report *report)
{
    const struct results *results = report->results;
    struct means means = {
        report, grid_create(), results->runs > 1, false,
        !isnan(results_per_unit(results, report->focus, MEASURE_CPU, &report->units))};

    for (size_t i = 0; i < results->measures.count; i++)
        means.with_running |= results->measures.items[i].group > 0;
    grid_column(means.grid, "  MEASURE", false);
    grid_column(means.grid, means.with_margin ? "MEAN" : "VALUE", true);
    if (means.with_margin)
        grid_column(means.grid, figure_glyph("±95%", "+-95%"), true);
    if (means.with_running)
        grid_column(means.grid, "RUN%", true);
    if (means.with_units)
        grid_column(means.grid, "PER UNIT", true);
    grid_column(means.grid, "", false);
    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        const struct run_series *series = subject_series(report->focus, i);
        if (strcmp(measure->name, MEASURE_REAL_TIME) == 0)
            grid_row(means.grid);
        /* A region has only some of the resources. */
        bool is_moot = report->focus->kind != ROW_TOTAL && measure->section == SECTION_RESOURCES &&
                       series && (series->count == 0 || figure_is_zero(series));
        if (series && !is_moot && (measure->explains < 0 || series->count == 0))
            put_group(&means, i);
    }
    grid_finish(means.grid, out);
}

static void put_spread(struct buffer *out, const struct stat_report *report)
{
    static const char *const headings[] = {"N",       "MIN", "BEST",   "MEDIAN", "MEAN",
                                           "GEOMEAN", "MAX", "STDDEV", "%"};
    const struct results *results = report->results;
    struct grid *grid = grid_create();

    grid_column(grid, "  OVER THE RUNS", false);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_column(grid, headings[i], true);
    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct run_series *series = subject_series(report->focus, i);
        if (!series || series->count == 0 || figure_is_zero(series))
            continue;
        const struct summary *s = &series->summary;
        const struct measure *measure = &results->measures.items[i];
        const double numbers[] = {s->min, s->p10, s->median, s->mean, s->geomean, s->max};
        double stddev_pct = statistics_part_pct(s->stddev, s->mean);
        grid_row(grid);
        grid_cell(grid, "  %s", measure->name);
        grid_cell(grid, "%zu", s->n);
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            grid_cell(grid, "%s", figure_level(series, figure_short(numbers[n], measure)).text);
        grid_cell(grid, "%s", figure_derived(series->state, figure_short(s->stddev, measure)).text);
        grid_cell(grid, "%s",
                  figure_derived(series->state, figure_percent(stddev_pct, false)).text);
    }
    buffer_char(out, '\n');
    grid_finish(grid, out);
}

static void put_drift(struct buffer *out, const struct results *results)
{
    const struct subject *first = results->passes.items[0];
    struct grid *grid = grid_create();

    grid_column(grid, "  PASS", false);
    for (int i = 0; i < (int)results->measures.count; i++)
        if (subject_series(first, i))
            grid_column(grid, results->measures.items[i].name, true);
    for (size_t pass = 0; pass < results->passes.count; pass++) {
        grid_row(grid);
        grid_cell(grid, "  %zu", pass + 1);
        for (int i = 0; i < (int)results->measures.count; i++) {
            const struct measure *measure = &results->measures.items[i];
            const struct run_series *series = subject_series(first, i);
            double drift = results_drift(results, pass, i);
            enum value_state state =
                series_worse_state(series, subject_series(results->passes.items[pass], i));
            if (series && pass == 0)
                grid_cell(grid, "%s", figure_mean(series, measure, false).text);
            else if (series)
                grid_cell(grid, "%s%s%s", isnan(drift) ? "" : present_derived_mark(state),
                          drift >= 0 ? "+" : "", figure_amount(drift, measure).text);
        }
    }
    buffer_char(out, '\n');
    grid_finish(grid, out);
}

void stat_text(struct buffer *out, const struct stat_report *report)
{
    const struct results *results = report->results;

    buffer_char(out, '\n');
    if (report->focus != results_total(results))
        buffer_format(out, "%s in ", figure_subject(report->focus).text);
    buffer_format(out, "%zu run%s of ", results->runs, results->runs == 1 ? "" : "s");
    figure_title(out, &results->about);
    buffer_char(out, '\n');
    put_means(out, report);
    if (results->runs > 1)
        put_spread(out, report);
    if (results->passes.count > 0)
        put_drift(out, results);
    parts_text(out, report);
    if (report->gate)
        gate_text(out, report->gate);
}
