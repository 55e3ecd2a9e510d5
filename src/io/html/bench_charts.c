#include "io/html/bench_charts.h"

#include "io/bench/bench_cells.h"
#include "io/report/html.h"

enum { RUNS_SHOWN = 300, CURVE_POINTS = 100 };

static const struct run_series *series_of(const struct chart_side *side,
                                          const struct measure *measure)
{
    return subject_counted(side->subject, results_find_measure(side->results, measure->name));
}

/* The main measures and the real time, where some side has more than zeroes. */
static void mark_shown(const struct chart_side *sides, size_t count, bool *shown)
{
    const struct results *last = sides[count - 1].results;

    results_mark_main(last, sides->results, shown);
    for (size_t i = 0; i < last->measures.count; i++) {
        const struct measure *measure = &last->measures.items[i];
        bool has_numbers = false;
        for (size_t s = 0; s < count; s++)
            has_numbers |=
                series_of(&sides[s], measure) && !series_is_zero(series_of(&sides[s], measure));
        shown[i] = has_numbers &&
                   (shown[i] || i == MEASURE_CPU || strcmp(measure->name, MEASURE_REAL_TIME) == 0);
    }
}

static void put_change(struct report *chart, const struct chart_side *sides, size_t index,
                       const struct measure *measure, const struct comparison *comparison)
{
    struct change change =
        comparison ? comparison_assess(comparison, index, sides[index].subject, measure).change
                   : change_of_series(series_of(sides, measure), series_of(&sides[index], measure));

    if (!isfinite(change.pct))
        return;
    report_nest(chart, CELL_OBJECT, NULL);
    report_textf(chart, "name", "%s %s", sides[index].name, measure->name);
    report_text(chart, "text", amount_derived(change.state, amount_change(change.pct)).text);
    html_numbers(chart, "values", (double[]){change.low_pct, change.pct, change.high_pct}, 3);
    report_nest(chart, CELL_OBJECT_END, NULL);
}

static void chart_changes(struct report *report, const struct chart_side *sides, size_t count,
                          const bool *shown, const struct comparison *comparison)
{
    const struct results *last = sides[count - 1].results;
    struct report chart = html_begin_chart("changes");

    report_line(report, LINE_TITLE, "The change from %s", sides->name);
    report_line(report, LINE_SENTENCE,
                "A line is the 95%% interval. Where it crosses 0, the change may be noise.");
    report_nest(&chart, CELL_LIST, "rows");
    for (size_t i = 0; i < last->measures.count; i++)
        for (size_t s = 1; shown[i] && s < count; s++)
            put_change(&chart, sides, s, &last->measures.items[i], comparison);
    report_nest(&chart, CELL_LIST_END, NULL);
    html_end_chart(report, &chart);
}

static void put_runs(struct report *chart, const char *name, const struct run_series *series,
                     const struct measure *measure)
{
    const struct series *runs = &series->samples;
    size_t count = runs->count < RUNS_SHOWN ? runs->count : RUNS_SHOWN;
    double mean = series->summary.mean, margin = statistics_margin(&series->summary);
    double numbers[RUNS_SHOWN];

    for (size_t i = 0; i < count; i++)
        numbers[i] = runs->items[count > 1 ? i * (runs->count - 1) / (count - 1) : 0];
    report_nest(chart, CELL_OBJECT, NULL);
    report_text(chart, "name", name);
    report_text(chart, "text", measure_mean(series, measure, DIGITS_FEW).text);
    html_numbers(chart, "values", (double[]){mean - margin, mean, mean + margin}, 3);
    html_numbers(chart, "runs", numbers, count);
    report_nest(chart, CELL_OBJECT_END, NULL);
}

void chart_runs(struct report *report, const struct chart_side *sides, size_t count,
                const struct comparison *comparison)
{
    const struct results *last = sides[count - 1].results;
    bool shown[MEASURES_MAX] = {0};

    if (count == 1 && last->runs < 2)
        return;
    mark_shown(sides, count, shown);
    if (count > 1)
        chart_changes(report, sides, count, shown, comparison);
    report_line(report, LINE_TITLE, "The runs");
    report_line(report, LINE_SENTENCE,
                "A dot is a run%s. The line below the dots is the mean with its 95%% interval.",
                last->runs > RUNS_SHOWN ? ", of a selection that is spread evenly by rank" : "");
    for (size_t i = 0; i < last->measures.count; i++) {
        const struct measure *measure = &last->measures.items[i];
        if (!shown[i])
            continue;
        report_line(report, LINE_SUBTITLE, "%s", measure->name);
        struct report chart = html_begin_chart("runs");
        report_text(&chart, "unit", measure->unit);
        report_nest(&chart, CELL_LIST, "rows");
        for (size_t s = 0; s < count; s++)
            if (series_of(&sides[s], measure))
                put_runs(&chart, sides[s].name, series_of(&sides[s], measure), measure);
        report_nest(&chart, CELL_LIST_END, NULL);
        html_end_chart(report, &chart);
    }
}

void chart_curve(struct report *report, const struct curve *curve)
{
    double first = curve->points[0].size, last = curve->points[curve->count - 1].size;
    struct report chart = html_begin_chart("curve");

    report_line(report, LINE_SUBTITLE,
                "%s: the medians with their ranges, and the curve of order %s",
                curve->measure->name, order_name(curve->growth.order));
    report_text(&chart, "unit", curve->measure->unit);
    report_text(&chart, "mark", present_derived_mark(curve->state));
    report_nest(&chart, CELL_LIST, "points");
    for (const struct growth_point *point = curve->points; point < curve->points + curve->count;
         point++)
        html_numbers(&chart, NULL,
                     (double[]){point->size, point->cost.min, point->cost.median, point->cost.max},
                     4);
    report_nest(&chart, CELL_LIST_END, NULL);
    report_nest(&chart, CELL_LIST, "curve");
    for (int i = 0; i <= CURVE_POINTS; i++) {
        double size = first + (last - first) * i / CURVE_POINTS;
        html_numbers(&chart, NULL, (double[]){size, growth_at(&curve->growth, size)}, 2);
    }
    report_nest(&chart, CELL_LIST_END, NULL);
    html_end_chart(report, &chart);
}
