#include "io/export/summary_print.h"

#include "core/memory.h"
#include "core/rows/present.h"
#include "io/export/interval_csv.h"
#include "io/export/interval_json.h"
#include "io/grid.h"

#include <math.h>
#include <string.h>

enum { STATISTICS = 6, STDDEV = 5, DETAILED_LINES = 10 };

static const char *const statistic_names[STATISTICS] = {"min", "median", "mean",
                                                        "p95", "max",    "stddev"};

static double statistic(const struct summary *s, size_t index)
{
    return (const double[STATISTICS]){s->min, s->median, s->mean, s->p95, s->max, s->stddev}[index];
}

/* Of lower bounds, a deviation or a difference may be too high as well as too low. */
static void put_cell(struct grid *grid, const struct summary_report *report, size_t column,
                     struct value value, enum rate rate, bool is_difference)
{
    char text[CELL_MAX];

    if (isnan(value.amount))
        value.state = VALUE_UNDEFINED;
    value.unbounded |= is_difference;
    present_cell(&value, &report->columns->items[column], report->columns->schema, rate, text);
    grid_cell(grid, "%s", text);
}

static bool is_mutator(const struct summary_report_line *line)
{
    return strcmp(line->kind, row_kind_name(ROW_MUTATOR)) == 0;
}

static void put_imbalance(struct grid *grid, const struct summary_report_cell *cell)
{
    double pct = summary_report_imbalance_pct(&cell->samples);

    if (isnan(pct))
        grid_cell(grid, "-");
    else
        grid_cell(grid, "%s+%.1f%%", present_derived_mark(cell->samples_state), pct);
}

static void put_spread(struct grid *grid, const struct summary_report *report)
{
    for (size_t s = 0; s <= STATISTICS; s++) {
        grid_row(grid);
        grid_cell(grid, "(%s)", s < STATISTICS ? statistic_names[s] : "max over mean");
        grid_cell(grid, "%s", "");
        for (size_t i = 0; i < report->columns->count; i++) {
            const struct summary_report_cell *cell = &report->spread[i];
            if (s < STATISTICS)
                put_cell(grid, report, i,
                         (struct value){.amount = statistic(&cell->samples, s),
                                        .state = cell->samples_state},
                         RATE_NONE, s == STDDEV);
            else
                put_imbalance(grid, cell);
        }
    }
}

static void put_totals(struct buffer *out, const struct summary_report *report)
{
    struct grid *grid = grid_create();
    char text[HEADING_MAX];

    if (!report->spread) {
        grid_column(grid, "PID", true);
        grid_column(grid, "TID", true);
    }
    grid_column(grid, report->spread ? "RECORDING" : "NAME", false);
    grid_column(grid, "REAL", true);
    for (size_t i = 0; i < report->columns->count; i++) {
        present_heading(&report->columns->items[i], report->columns->schema, RATE_NONE, text);
        grid_column(grid, text, true);
    }
    for (const struct summary_report_line *line = report->items;
         line < report->items + report->count; line++) {
        grid_row(grid);
        if (!report->spread) {
            grid_cell(grid, "%.0d", line->pid);
            grid_cell(grid, "%.0d", line->tid);
        }
        grid_cell(grid, "%s%s", strcmp(line->kind, "region") == 0 ? "region " : "", line->name);
        present_duration(line->seconds * 1e9, text);
        grid_cell(grid, "%s", text);
        for (size_t i = 0; i < report->columns->count; i++)
            put_cell(grid, report, i, line->cells[i].total, RATE_NONE, is_mutator(line));
    }
    if (report->spread)
        put_spread(grid, report);
    grid_finish(grid, out);
}

static void put_samples_of(struct grid *grid, const struct summary_report *report,
                           const struct summary_report_line *line)
{
    const struct schema *schema = report->columns->schema;
    char heading[HEADING_MAX];
    bool is_first = true;

    for (size_t i = 0; i < report->columns->count; i++) {
        const struct column *column = &report->columns->items[i];
        const struct summary *samples = &line->cells[i].samples;
        /* Nanoseconds per second read as a percentage. */
        double unit = !column->metric && event_is_time(&schema->events[column->event]) ? 1e7 : 1;
        if (samples->n == 0)
            continue;
        grid_row(grid);
        grid_cell(grid, "%.0d", is_first ? line->tid : 0);
        grid_cell(grid, "%s", is_first ? line->name : "");
        is_first = false;
        present_heading(column, schema, RATE_WALL, heading);
        grid_cell(grid, "%s", heading);
        grid_cell(grid, "%zu", samples->n);
        for (size_t s = 0; s < STATISTICS; s++)
            put_cell(grid, report, i,
                     (struct value){.amount = statistic(samples, s) / unit,
                                    .state = line->cells[i].samples_state},
                     RATE_WALL, s == STDDEV || is_mutator(line));
    }
}

void summary_print_text(struct buffer *out, const struct summary_report *report)
{
    if (!report->spread)
        buffer_format(out, "Totals of %llu interval%s:\n", (unsigned long long)report->intervals,
                      report->intervals == 1 ? "" : "s");
    put_totals(out, report);
    if (report->spread)
        return;
    struct grid *grid = grid_create();
    buffer_format(out, "\nSamples, one for each interval%s:\n",
                  report->count > DETAILED_LINES + 1 ? ", of the busiest (CSV and JSON have all)"
                                                     : "");
    grid_column(grid, "TID", true);
    grid_column(grid, "NAME", false);
    grid_column(grid, "MEASURE", false);
    grid_column(grid, "n", true);
    for (size_t s = 0; s < STATISTICS; s++)
        grid_column(grid, statistic_names[s], true);
    for (size_t i = 0; i < report->count; i++)
        if (i < DETAILED_LINES || i + 1 == report->count)
            put_samples_of(grid, report, &report->items[i]);
    grid_finish(grid, out);
}

typedef void cell_printer(struct buffer *out, const struct summary_report_line *line,
                          const struct summary_report_cell *cell, const char *measure,
                          const char *unit);

static void print_cells(struct buffer *out, const struct summary_report *report,
                        cell_printer *print)
{
    const struct summary_report_line spread = {
        .kind = "spread", .name = (char[]){""}, .seconds = NAN, .cells = report->spread};

    for (size_t l = 0; l < report->count + (report->spread != NULL); l++) {
        const struct summary_report_line *line = l < report->count ? &report->items[l] : &spread;
        for (size_t i = 0; i < report->columns->count; i++) {
            const struct column *column = &report->columns->items[i];
            print(out, line, &line->cells[i], column->name,
                  column->metric ? "" : report->columns->schema->events[column->event].unit);
        }
    }
}

static bool has_total(const struct summary_report_line *line,
                      const struct summary_report_cell *cell)
{
    return !isnan(line->seconds) && value_known(&cell->total);
}

static void print_csv(struct buffer *out, const struct summary_report_line *line,
                      const struct summary_report_cell *cell, const char *measure, const char *unit)
{
    const char *const texts[] = {line->name, measure, unit, value_state_name(cell->total.state)};

    buffer_text(out, line->kind);
    csv_number(out, line->pid > 0, line->pid);
    csv_number(out, line->tid > 0, line->tid);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        buffer_char(out, ',');
        csv_text(out, texts[i]);
    }
    csv_number(out, !isnan(line->seconds), line->seconds);
    csv_number(out, has_total(line, cell), cell->total.amount);
    csv_number(out, !isnan(cell->per_s), cell->per_s);
    csv_number(out, true, (double)cell->samples.n);
    for (size_t s = 0; s < STATISTICS; s++)
        csv_number(out, !isnan(statistic(&cell->samples, s)), statistic(&cell->samples, s));
    buffer_char(out, ',');
    csv_flags(out, line->flags);
    buffer_char(out, '\n');
}

void summary_print_csv(struct buffer *out, const struct summary_report *report)
{
    buffer_text(out, "kind,pid,tid,name,measure,unit,state,seconds,total,per_s,n");
    for (size_t s = 0; s < STATISTICS; s++)
        buffer_format(out, ",%s", statistic_names[s]);
    buffer_text(out, ",flags\n");
    print_cells(out, report, print_csv);
}

static void print_json(struct buffer *out, const struct summary_report_line *line,
                       const struct summary_report_cell *cell, const char *measure,
                       const char *unit)
{
    json_t *object = json_pack(
        "{ss so so so so so ss so so so sI}", "kind", line->kind, "pid",
        jsonl_number(line->pid > 0, line->pid), "tid", jsonl_number(line->tid > 0, line->tid),
        "name", jsonl_text(line->name), "measure", jsonl_text(measure), "unit", jsonl_text(unit),
        "state", value_state_name(cell->total.state), "seconds", jsonl_number(true, line->seconds),
        "total", jsonl_number(has_total(line, cell), cell->total.amount), "per_s",
        jsonl_number(true, cell->per_s), "n", (json_int_t)cell->samples.n);

    for (size_t s = 0; s < STATISTICS; s++)
        json_object_set_new(object, statistic_names[s],
                            jsonl_number(true, statistic(&cell->samples, s)));
    json_object_set_new(object, "flags", jsonl_flags(line->flags));
    jsonl_line(out, object);
}

void summary_print_json(struct buffer *out, const struct summary_report *report)
{
    print_cells(out, report, print_json);
}
