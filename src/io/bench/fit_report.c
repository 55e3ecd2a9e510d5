#include "io/bench/fit_report.h"

#include "core/rows/present.h"
#include "io/bench/figure.h"
#include "io/grid.h"

#include <math.h>
#include <string.h>

enum { PLOT_ROWS = 9, PLOT_COLUMNS = 56 };

static void put_rivals(struct buffer *out, unsigned rivals, const char *separator)
{
    for (enum order order = 0; order < ORDERS; order++)
        if (rivals & (1U << order))
            buffer_format(out, "%s%s", rivals & ((1U << order) - 1) ? separator : "",
                          order_name(order));
}

static void put_remark(struct grid *grid, const struct growth *growth)
{
    struct buffer remark = {0};

    if (__builtin_popcount(growth->rivals) > 3) {
        buffer_text(&remark, "too noisy to tell");
    } else if (growth->rivals) {
        buffer_text(&remark, "cannot tell it from ");
        put_rivals(&remark, growth->rivals, ", ");
    } else if (growth->error > 0.1) {
        buffer_text(&remark, "no order fits well");
    }
    grid_cell(grid, "%s", buffer_string(&remark));
    buffer_free(&remark);
}

static void put_curve(struct grid *grid, const struct curve *curve, bool is_total)
{
    const struct growth *growth = &curve->growth;
    struct figure factor = figure_short(growth->factor, curve->measure);
    const char *mark = present_derived_mark(curve->state);

    grid_row(grid);
    grid_cell(grid, "  %s%s%s", is_total ? "" : figure_subject(curve->subject).text,
              is_total ? "" : ": ", curve->measure->name);
    grid_cell(grid, "%s", curve->fitted ? order_name(growth->order) : "?");
    if (!curve->fitted)
        return;
    /* A factor is often far below one nanosecond or byte. */
    if (*curve->measure->unit && growth->factor < 10)
        grid_cell(grid, "%s%.3g%s", mark, growth->factor,
                  growth->factor > 0
                      ? strcmp(curve->measure->unit, "bytes") ? curve->measure->unit : "B"
                      : "");
    else
        grid_cell(grid, "%s%s", mark, factor.text);
    grid_cell(grid, "%s%s", mark, figure_short(growth->constant, curve->measure).text);
    grid_cell(grid, "%s", figure_percent(100 * growth->error, false).text);
    put_remark(grid, growth);
}

/* Where `number` lies between `low` and `high`, on a scale of so many steps. */
static long step_of(double number, double low, double high, int steps)
{
    return lround((number - low) / (high - low) * (steps - 1));
}

static void put_plot(struct buffer *out, const struct curve *curve)
{
    const struct growth_point *points = curve->points;
    const char *marks[PLOT_ROWS][PLOT_COLUMNS] = {{NULL}};
    double first = points[0].size, last = points[curve->count - 1].size, top = 0;
    char from[CELL_MAX], to[CELL_MAX];

    for (size_t i = 0; i < curve->count; i++)
        top = fmax(top, points[i].cost.median);
    for (int x = 0; top > 0 && x < PLOT_COLUMNS; x++) {
        double size = first + (last - first) * x / (PLOT_COLUMNS - 1);
        long y = step_of(growth_at(&curve->growth, size), 0, top, PLOT_ROWS);
        if (y >= 0 && y < PLOT_ROWS)
            marks[y][x] = figure_glyph("·", ".");
    }
    for (size_t i = 0; top > 0 && i < curve->count; i++)
        marks[step_of(fmax(points[i].cost.median, 0), 0, top, PLOT_ROWS)]
             [step_of(points[i].size, first, last, PLOT_COLUMNS)] = figure_glyph("●", "o");
    buffer_format(out, "\n  %s: the medians, and the curve of order %s\n", curve->measure->name,
                  order_name(curve->growth.order));
    for (int y = PLOT_ROWS - 1; y >= 0; y--) {
        int width = PLOT_COLUMNS;
        while (width > 0 && !marks[y][width - 1])
            width--;
        buffer_format(out, "%10s %s",
                      y == PLOT_ROWS - 1
                          ? figure_derived(curve->state, figure_short(top, curve->measure)).text
                      : y == 0 ? "0"
                               : "",
                      figure_glyph("│", "|"));
        for (int x = 0; x < width; x++)
            buffer_text(out, marks[y][x] ? marks[y][x] : " ");
        buffer_char(out, '\n');
    }
    present_si(first, from);
    present_si(last, to);
    buffer_format(out, "%12sn = %-8s%*s\n", "", from, PLOT_COLUMNS - 12, to);
}

void fit_text(struct buffer *out, const struct scaling *scaling)
{
    const struct results *largest = scaling->results[scaling->count - 1];
    struct grid *grid = grid_create_with("<  MEASURE|<ORDER|>FACTOR|>CONSTANT|>ERROR|<");
    struct curve curve = {0};
    bool plotted[MEASURES_MAX] = {false};

    buffer_format(out, "%zu run%s at each of %zu sizes of ", largest->runs,
                  largest->runs == 1 ? "" : "s", scaling->count);
    figure_title(out, &largest->about);
    buffer_char(out, '\n');
    for (size_t position = 0; scaling_next(scaling, &position, &curve);)
        if (curve.measure->named ||
            (curve.fitted && (curve.growth.order || curve.growth.constant != 0)))
            put_curve(grid, &curve, curve.subject == results_total(largest));
    grid_finish(grid, out);
    results_mark_main(largest, largest, plotted);
    for (size_t position = 0; scaling_next(scaling, &position, &curve);)
        if (curve.fitted && curve.subject == results_total(largest) &&
            plotted[curve.measure - largest->measures.items])
            put_plot(out, &curve);
}

void fit_rowset(struct rowset *rowset, const struct scaling *scaling, const struct notices *notices)
{
    const struct results *largest = scaling->results[scaling->count - 1];
    json_t *about = rowset_describe(largest), *sizes = json_array();
    struct buffer text = {0};
    struct curve curve;

    for (size_t i = 0; i < scaling->count; i++)
        json_array_append_new(sizes, json_integer((json_int_t)scaling->sizes[i]));
    json_object_set_new(about, "sizes", sizes);
    rowset_begin(rowset, about, notices);
    for (size_t position = 0; scaling_next(scaling, &position, &curve);) {
        const struct growth unknown = {.factor = NAN, .constant = NAN, .error = NAN};
        const struct growth *growth = curve.fitted ? &curve.growth : &unknown;
        rowset_text(rowset, "measure", curve.measure->name);
        rowset_text(rowset, "order", curve.fitted ? order_name(growth->order) : NULL);
        rowset_number(rowset, "factor", growth->factor);
        rowset_number(rowset, "constant", growth->constant);
        rowset_number(rowset, "error", growth->error);
        text.length = 0;
        put_rivals(&text, growth->rivals, ";");
        rowset_text(rowset, "rivals", buffer_string(&text));
        rowset_text(rowset, "kind", subject_kind_name(curve.subject));
        rowset_text(rowset, "name", curve.subject->name);
        rowset_text(rowset, "unit", curve.measure->unit);
        rowset_text(rowset, "state", value_state_name(curve.state));
        rowset_provenance(rowset, &largest->about);
        rowset_end_row(rowset);
    }
    rowset_end(rowset);
    buffer_free(&text);
}
