#include "io/bench/fit_report.h"

#include "io/html/bench_charts.h"
#include "io/report/format.h"

#include <math.h>
#include <stdio.h>

enum { PLOT_ROWS = 9, PLOT_COLUMNS = 56 };

static void put_rivals(struct buffer *out, unsigned rivals, const char *separator)
{
    for (enum order order = 0; order < ORDERS; order++)
        if (rivals & (1U << order))
            buffer_format(out, "%s%s", rivals & ((1U << order) - 1) ? separator : "",
                          order_name(order));
}

/* Nothing if the order is clear. */
static void put_doubt(struct buffer *out, const struct growth *growth)
{
    if (__builtin_popcount(growth->rivals) > 3) {
        buffer_text(out, "too noisy to tell");
    } else if (growth->rivals) {
        buffer_text(out, "cannot tell it from ");
        put_rivals(out, growth->rivals, ", ");
    } else if (growth->error > 0.1) {
        buffer_text(out, "no order fits well");
    }
}

static void put_finding(struct report *report, const struct curve *curve)
{
    struct buffer doubt = {0};

    put_doubt(&doubt, &curve->growth);
    report_line(report, LINE_SENTENCE, "%s fits the order %s best, with an error of %s%s%s.",
                curve->measure->name, order_name(curve->growth.order),
                amount_percent(100 * curve->growth.error).text, doubt.length ? ": " : "",
                buffer_string(&doubt));
    buffer_free(&doubt);
}

static void put_curve(struct report *report, const struct curve *curve, bool is_total)
{
    const struct growth *growth = &curve->growth;
    const char *unit = curve->measure->unit;
    struct report_amount factor = measure_amount(growth->factor, curve->measure, DIGITS_FEW);
    struct report_amount constant = measure_amount(growth->constant, curve->measure, DIGITS_FEW);
    struct buffer remark = {0};

    /* A factor is often far below one nanosecond or byte. */
    if (*unit && growth->factor < 10)
        factor = amount_text(growth->factor, "%.3g%s", growth->factor,
                             growth->factor <= 0     ? ""
                             : strcmp(unit, "bytes") ? unit
                                                     : "B");
    put_doubt(&remark, growth);
    report_row(report);
    report_textf(report, "MEASURE", "%s%s%s", is_total ? "" : subject_title(curve->subject).text,
                 is_total ? "" : ": ", curve->measure->name);
    report_text(report, "ORDER", curve->fitted ? order_name(growth->order) : "?");
    report_amount(report, "FACTOR",
                  curve->fitted ? amount_derived(curve->state, factor) : AMOUNT_NONE);
    report_amount(report, "CONSTANT",
                  curve->fitted ? amount_derived(curve->state, constant) : AMOUNT_NONE);
    report_amount(report, "ERROR",
                  curve->fitted ? amount_percent(100 * growth->error) : AMOUNT_NONE);
    report_text(report, "", curve->fitted ? buffer_string(&remark) : "");
    buffer_free(&remark);
}

/* Where `number` lies between `low` and `high`, on a scale of so many steps. */
static long step_of(double number, double low, double high, int steps)
{
    return lround((number - low) / (high - low) * (steps - 1));
}

static void put_plot(struct report *report, const struct curve *curve)
{
    const struct growth_point *points = curve->points;
    const char *marks[PLOT_ROWS][PLOT_COLUMNS] = {{NULL}};
    double first = points[0].size, last = points[curve->count - 1].size, top = 0;
    struct buffer line = {0};

    for (size_t i = 0; i < curve->count; i++)
        top = fmax(top, points[i].cost.median);
    for (int x = 0; top > 0 && x < PLOT_COLUMNS; x++) {
        double size = first + (last - first) * x / (PLOT_COLUMNS - 1);
        long y = step_of(growth_at(&curve->growth, size), 0, top, PLOT_ROWS);
        if (y >= 0 && y < PLOT_ROWS)
            marks[y][x] = unicode_or("·", ".");
    }
    for (size_t i = 0; top > 0 && i < curve->count; i++)
        marks[step_of(fmax(points[i].cost.median, 0), 0, top, PLOT_ROWS)]
             [step_of(points[i].size, first, last, PLOT_COLUMNS)] = unicode_or("●", "o");
    report_empty_line(report);
    report_line(report, LINE_SENTENCE, "  %s: the medians, and the curve of order %s",
                curve->measure->name, order_name(curve->growth.order));
    struct report_amount highest =
        amount_derived(curve->state, measure_amount(top, curve->measure, DIGITS_FEW));
    for (int y = PLOT_ROWS - 1; y >= 0; y--) {
        int width = PLOT_COLUMNS;
        while (width > 0 && !marks[y][width - 1])
            width--;
        line.length = 0;
        for (int x = 0; x < width; x++)
            buffer_text(&line, marks[y][x] ? marks[y][x] : " ");
        report_line(report, LINE_DRAWING, "%10s %s%s",
                    y == PLOT_ROWS - 1 ? highest.text
                    : y == 0           ? "0"
                                       : "",
                    unicode_or("│", "|"), buffer_string(&line));
    }
    report_line(report, LINE_DRAWING, "%12sn = %-8s%*s", "", amount_si(first).text,
                PLOT_COLUMNS - 12, amount_si(last).text);
    buffer_free(&line);
}

static void for_main_curves(struct report *report, const struct scaling *scaling,
                            void (*put)(struct report *report, const struct curve *curve))
{
    const struct results *largest = scaling->results[scaling->count - 1];
    struct curve curve = {0};
    bool is_main[largest->measures.count];

    results_mark_main(largest, largest, is_main);
    for (size_t position = 0; scaling_next(scaling, &position, &curve);)
        if (curve.fitted && curve.subject == results_total(largest) &&
            is_main[curve.measure - largest->measures.items])
            put(report, &curve);
}

static void fit_text(struct report *report, const struct scaling *scaling)
{
    const struct results *largest = scaling->results[scaling->count - 1];
    struct curve curve = {0};
    char sizes[48];

    snprintf(sizes, sizeof sizes, " at each of %zu sizes", scaling->count);
    report_runs(report, LINE_TITLE, "", sizes, largest);
    if (report->format->is_document)
        for_main_curves(report, scaling, put_finding);
    report_table(report, BENCH_TABLE);
    for (size_t position = 0; scaling_next(scaling, &position, &curve);)
        if (curve.measure->named ||
            (curve.fitted && (curve.growth.order || curve.growth.constant != 0)))
            put_curve(report, &curve, curve.subject == results_total(largest));
    for_main_curves(report, scaling, report->format == &format_html ? chart_curve : put_plot);
}

void fit_report(struct report *report, const struct scaling *scaling)
{
    const struct results *largest = scaling->results[scaling->count - 1];
    struct buffer text = {0};
    struct curve curve;

    if (report->format->for_people) {
        fit_text(report, scaling);
        return;
    }
    report_facts(report, largest);
    report_nest(report, CELL_LIST, "sizes");
    for (size_t i = 0; i < scaling->count; i++)
        report_number(report, NULL, scaling->sizes[i]);
    report_nest(report, CELL_LIST_END, NULL);
    report_table(report, 0);
    for (size_t position = 0; scaling_next(scaling, &position, &curve);) {
        const struct growth unknown = {.factor = NAN, .constant = NAN, .error = NAN};
        const struct growth *growth = curve.fitted ? &curve.growth : &unknown;
        report_row(report);
        report_text(report, "measure", curve.measure->name);
        report_text(report, "order", curve.fitted ? order_name(growth->order) : NULL);
        report_number(report, "factor", growth->factor);
        report_number(report, "constant", growth->constant);
        report_number(report, "error", growth->error);
        text.length = 0;
        put_rivals(&text, growth->rivals, ";");
        report_text(report, "rivals", buffer_string(&text));
        report_text(report, "kind", subject_kind_name(curve.subject));
        report_text(report, "name", curve.subject->name);
        report_text(report, "unit", curve.measure->unit);
        report_text(report, "state", value_state_name(curve.state));
        report_provenance(report, &largest->about);
    }
    buffer_free(&text);
}
