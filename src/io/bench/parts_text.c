#include "io/bench/stat_report.h"

#include "core/memory.h"
#include "io/bench/figure.h"
#include "io/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_SHOWN = 100 };

static int compare_busiest(const void *a, const void *b)
{
    const struct subject *first = *(const struct subject *const *)a;
    const struct subject *second = *(const struct subject *const *)b;
    double more = second->series[MEASURE_CPU].sum.amount - first->series[MEASURE_CPU].sum.amount;

    return more != 0 ? (more > 0) - (more < 0) : strverscmp(first->name, second->name);
}

/* Regions keep the order of their tree. */
static void gather(struct subject_list *rows, const struct results *results, enum row_kind kind)
{
    size_t first = rows->count;

    for (size_t s = 0; s < results->subjects.count; s++)
        if (results->subjects.items[s]->kind == kind)
            *LIST_PUSH(rows) = results->subjects.items[s];
    if (rows->count > first && kind != ROW_REGION)
        qsort(rows->items + first, rows->count - first, sizeof(struct subject *), compare_busiest);
}

/* To keep within a screen, only the resources that say most, and that some row has used. */
static bool deserves_column(const struct subject_list *rows, const struct measure *measure,
                            int index)
{
    static const char *const resources[] = {MEASURE_REAL_TIME, MEASURE_CALLS, "cpu_pct"};
    bool is_main = measure->section != SECTION_RESOURCES, is_wanted = is_main;

    for (size_t i = 0; i < COUNT_OF(resources); i++)
        is_wanted |= strcmp(measure->name, resources[i]) == 0;
    for (size_t s = 0; is_wanted && s < rows->count; s++) {
        const struct run_series *series = subject_counted(rows->items[s], index);
        if (series && (is_main || !figure_is_zero(series)))
            return true;
    }
    return false;
}

static void put_row(struct grid *grid, const struct results *results, const struct subject *subject,
                    const bool *shown)
{
    grid_row(grid);
    if (subject->members > 1)
        grid_cell(grid, "  %s %s%zu", subject->name, figure_glyph("×", "x"), subject->members);
    else
        grid_cell(grid, "  %s", subject->name);
    if (results->runs > 1)
        grid_cell(grid, "%zu", subject->series[MEASURE_CPU].count);
    for (int i = 0; i < (int)results->measures.count; i++)
        if (shown[i])
            grid_cell(
                grid, "%s",
                figure_mean(subject_series(subject, i), &results->measures.items[i], true).text);
}

static void put_means(struct buffer *out, const struct results *results, const char *heading,
                      enum row_kind kind)
{
    struct subject_list rows = {0};
    bool shown[MEASURES_MAX] = {false};

    gather(&rows, results, kind);
    if (kind == ROW_THREAD)
        gather(&rows, results, ROW_UNATTRIBUTED);
    if (rows.count == 0)
        return;
    struct grid *grid = grid_create();
    grid_column(grid, heading, false);
    if (results->runs > 1)
        grid_column(grid, "N", true);
    for (int i = 0; i < (int)results->measures.count; i++) {
        shown[i] = deserves_column(&rows, &results->measures.items[i], i);
        if (shown[i])
            grid_column(grid, results->measures.items[i].heading, true);
    }
    size_t left_out = 0;
    for (size_t s = 0; s < rows.count; s++) {
        if (s < ROWS_SHOWN || rows.items[s]->kind != kind)
            put_row(grid, results, rows.items[s], shown);
        else
            left_out++;
    }
    buffer_char(out, '\n');
    grid_finish(grid, out);
    if (left_out > 0)
        buffer_format(out, "  and %zu more, which CSV and JSON have\n", left_out);
    free(rows.items);
}

/* False if no call of the subject had any of it. */
static bool put_call(struct grid *grid, const struct stat_report *report,
                     const struct subject *subject, int index, bool is_first)
{
    const struct measure *measure = &report->results->measures.items[index];
    const struct run_series *series = subject_counted(subject, index);
    double figures[CALL_FIGURES];

    if (!series || !series->calls || figure_is_zero(series))
        return false;
    results_per_call(report->results, subject, index, figures);
    grid_row(grid);
    grid_cell(grid, "  %s", is_first ? subject->name : "");
    grid_cell(grid, "%s", measure->name);
    for (size_t i = 0; i < CALL_FIGURES; i++)
        grid_cell(grid, "%s",
                  figure_derived(series->state, figure_short(figures[i], measure)).text);
    double per_unit = results_per_unit(report->results, subject, index, &report->units);
    grid_cell(grid, "%s",
              figure_level(series, figure_per_unit(per_unit, measure, report->units.name)).text);
    return true;
}

/* Every measure of the one region in focus; or the main ones of them all. */
static void put_calls(struct buffer *out, const struct stat_report *report)
{
    const struct results *results = report->results;
    struct subject_list rows = {0};
    bool shown[MEASURES_MAX] = {false}, is_whole = report->focus->kind == ROW_TOTAL, any = false;

    gather(&rows, results, ROW_REGION);
    gather(&rows, results, ROW_GC);
    if (rows.count == 0)
        return;
    struct grid *grid = grid_create_with("<  ONE CALL OF|<|>FIRST|>MIN|>BEST|>MEDIAN|>MEAN|>MAX|>");
    results_mark_main(results, results, shown);
    shown[results_find_measure(results, MEASURE_REAL_TIME)] = true;
    for (size_t s = 0; s < rows.count; s++) {
        bool has_row = false;
        if (is_whole ? s >= ROWS_SHOWN : rows.items[s] != report->focus)
            continue;
        for (int i = 0; i < (int)results->measures.count; i++)
            if (shown[i] || !is_whole)
                has_row |= put_call(grid, report, rows.items[s], i, !has_row);
        any |= has_row;
    }
    buffer_text(out, any ? "\n" : "");
    grid_finish(grid, out);
    free(rows.items);
}

static void put_collector(struct buffer *out, const struct results *results)
{
    const struct subject *parts[] = {
        results_find_subject(results, ROW_MUTATOR, row_kind_name(ROW_MUTATOR)),
        results_find_subject(results, ROW_GC, row_kind_name(ROW_GC)),
        results_total(results),
    };

    if (!parts[1])
        return;
    struct grid *grid = grid_create_with("<  GARBAGE COLLECTION|>MUTATOR|>GC|>TOTAL|>GC SHARE");
    for (int i = 0; i < (int)results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        const struct run_series *gc = subject_series(parts[1], i),
                                *total = subject_counted(parts[2], i);
        bool is_calls = strcmp(measure->name, MEASURE_CALLS) == 0;
        if (!is_calls && (!gc || !total || figure_is_zero(total) || gc->state == VALUE_UNDEFINED))
            continue;
        grid_row(grid);
        grid_cell(grid, "  %s", is_calls ? "collections" : measure->name);
        for (size_t part = 0; part < COUNT_OF(parts); part++) {
            const struct run_series *series = subject_series(parts[part], i);
            grid_cell(grid, "%s", series ? figure_mean(series, measure, false).text : "");
        }
        double share = statistics_part_pct(series_mean(gc), series_mean(total));
        if (measure->additive && !is_calls)
            grid_cell(
                grid, "%s",
                figure_derived(series_worse_state(gc, total), figure_percent(share, false)).text);
    }
    buffer_char(out, '\n');
    grid_finish(grid, out);
}

void parts_text(struct buffer *out, const struct stat_report *report)
{
    const struct results *results = report->results;
    bool is_whole = report->focus->kind == ROW_TOTAL;

    if (is_whole) {
        put_means(out, results, "  THREAD", ROW_THREAD);
        put_means(out, results, "  POOL", ROW_POOL);
        put_means(out, results, "  REGION", ROW_REGION);
    }
    put_calls(out, report);
    if (is_whole)
        put_collector(out, results);
}
