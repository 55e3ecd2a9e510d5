#include "io/bench/stat_report.h"

#include "core/memory.h"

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
        if (series && (is_main || !series_is_zero(series)))
            return true;
    }
    return false;
}

static void put_means(struct report *report, const struct results *results, const char *heading,
                      enum row_kind kind)
{
    struct subject_list rows = {0};
    bool shown[results->measures.count];
    size_t left_out = 0;

    gather(&rows, results, kind);
    if (kind == ROW_THREAD)
        gather(&rows, results, ROW_UNATTRIBUTED);
    for (int i = 0; i < (int)results->measures.count; i++)
        shown[i] = deserves_column(&rows, &results->measures.items[i], i);
    report_table(report, BENCH_TABLE);
    for (size_t s = 0; s < rows.count; s++) {
        const struct subject *subject = rows.items[s];
        if (s >= ROWS_SHOWN && subject->kind == kind) {
            left_out++;
            continue;
        }
        report_row(report);
        report_textf(report, heading, subject->members > 1 ? "%s %s%zu" : "%s", subject->name,
                     unicode_or("×", "x"), subject->members);
        if (results->runs > 1)
            report_number(report, "N", (double)subject->series[MEASURE_CPU].samples.count);
        for (int i = 0; i < (int)results->measures.count; i++)
            if (shown[i])
                report_amount(report, results->measures.items[i].heading,
                              measure_mean(subject_series(subject, i), &results->measures.items[i],
                                           DIGITS_FEW));
    }
    if (left_out > 0)
        report_line(report, LINE_SENTENCE, "  and %zu more, which CSV and JSON have", left_out);
    free(rows.items);
}

/* False if no call of the subject had any of it. */
static bool put_call(struct report *report, const struct stat_report *stat,
                     const struct subject *subject, int index, bool is_first)
{
    static const char *const headings[CALL_STATISTICS] = {"FIRST",  "MIN",  "BEST",
                                                          "MEDIAN", "MEAN", "MAX"};
    const struct measure *measure = &stat->results->measures.items[index];
    const struct run_series *series = subject_counted(subject, index);
    double numbers[CALL_STATISTICS];

    if (!series || !series->calls || series_is_zero(series))
        return false;
    results_per_call(stat->results, subject, index, numbers);
    report_row(report);
    report_text(report, "ONE CALL OF", is_first ? subject->name : "");
    report_text(report, "", measure->name);
    for (size_t i = 0; i < CALL_STATISTICS; i++)
        report_amount(
            report, headings[i],
            amount_derived(series->samples.state, measure_amount(numbers[i], measure, DIGITS_FEW)));
    double per_unit = results_per_unit(stat->results, subject, index, &stat->units);
    report_amount(report, "",
                  series_marked(series, measure_per_unit(per_unit, measure, stat->units.name)));
    return true;
}

/* Every measure of the one region in focus; or the main ones of them all. */
static void put_calls(struct report *report, const struct stat_report *stat)
{
    const struct results *results = stat->results;
    struct subject_list rows = {0};
    bool shown[results->measures.count], is_whole = stat->focus->kind == ROW_TOTAL;

    gather(&rows, results, ROW_REGION);
    gather(&rows, results, ROW_GC);
    results_mark_main(results, results, shown);
    shown[results_find_measure(results, MEASURE_REAL_TIME)] = true;
    report_table(report, BENCH_TABLE);
    for (size_t s = 0; s < rows.count; s++) {
        bool has_row = false;
        if (is_whole ? s >= ROWS_SHOWN : rows.items[s] != stat->focus)
            continue;
        for (int i = 0; i < (int)results->measures.count; i++)
            if (shown[i] || !is_whole)
                has_row |= put_call(report, stat, rows.items[s], i, !has_row);
    }
    free(rows.items);
}

static void put_collector(struct report *report, const struct results *results)
{
    static const char *const headings[] = {"MUTATOR", "GC", "TOTAL"};
    const struct subject *parts[] = {
        results_find_subject(results, ROW_MUTATOR, row_kind_name(ROW_MUTATOR)),
        results_find_subject(results, ROW_GC, row_kind_name(ROW_GC)),
        results_total(results),
    };

    report_table(report, BENCH_TABLE);
    for (int i = 0; parts[1] && i < (int)results->measures.count; i++) {
        const struct measure *measure = &results->measures.items[i];
        const struct run_series *gc = subject_series(parts[1], i),
                                *total = subject_counted(parts[2], i);
        bool is_calls = strcmp(measure->name, MEASURE_CALLS) == 0;
        if (!is_calls &&
            (!gc || !total || series_is_zero(total) || gc->samples.state == VALUE_UNDEFINED))
            continue;
        report_row(report);
        report_text(report, "GARBAGE COLLECTION", is_calls ? "collections" : measure->name);
        for (size_t part = 0; part < COUNT_OF(parts); part++) {
            const struct run_series *series = subject_series(parts[part], i);
            report_amount(report, headings[part],
                          series ? measure_mean(series, measure, DIGITS_ALL) : AMOUNT_NONE);
        }
        struct report_amount share =
            amount_percent(statistics_part_pct(series_mean(gc), series_mean(total)));
        report_amount(report, "GC SHARE",
                      measure->additive && !is_calls
                          ? amount_derived(series_worse_state(gc, total), share)
                          : AMOUNT_NONE);
    }
}

void parts_text(struct report *report, const struct stat_report *stat)
{
    bool is_whole = stat->focus->kind == ROW_TOTAL;

    if (is_whole) {
        put_means(report, stat->results, "THREAD", ROW_THREAD);
        put_means(report, stat->results, "POOL", ROW_POOL);
        put_means(report, stat->results, "REGION", ROW_REGION);
    }
    put_calls(report, stat);
    if (is_whole)
        put_collector(report, stat->results);
}
