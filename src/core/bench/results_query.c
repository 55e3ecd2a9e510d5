/* Look-ups and derived numbers of finished results. */
#include "core/bench/results.h"

#include <math.h>
#include <string.h>

const struct run_series *subject_series(const struct subject *subject, int measure)
{
    return subject && measure >= 0 && subject->series[measure].samples.state != VALUE_STATES
               ? &subject->series[measure]
               : NULL;
}

const struct run_series *subject_counted(const struct subject *subject, int measure)
{
    const struct run_series *series = subject_series(subject, measure);

    return series && series->samples.count > 0 ? series : NULL;
}

static bool has_total(const struct results *results, const char *measure)
{
    return subject_counted(results_total(results), results_find_measure(results, measure));
}

void results_mark_main(const struct results *results, const struct results *other, bool *marks)
{
    bool has_instructions = has_total(results, "instructions") && has_total(other, "instructions");
    bool any = false;

    for (size_t i = 0; i < results->measures.count; i++)
        any |= marks[i] = results->measures.items[i].named;
    if (!any)
        marks[has_instructions ? results_find_measure(results, "instructions") : MEASURE_CPU] =
            true;
}

double series_mean(const struct run_series *series)
{
    return series ? series->summary.mean : NAN;
}

enum value_state series_worse_state(const struct run_series *a, const struct run_series *b)
{
    enum value_state first = a && a->samples.count > 0 ? a->samples.state : VALUE_EXACT;

    return b && b->samples.count > 0 && b->samples.state > first ? b->samples.state : first;
}

double series_running_pct(const struct run_series *series, const struct measure *measure)
{
    double pct;

    if (measure->event < 0 || series->samples.count == 0 || !value_running_pct(&series->sum, &pct))
        return NAN;
    /* Only all of the time reads as 100. */
    return pct < 100 ? fmin(pct, 99.9) : 100;
}

static double mean_of(const struct results *results, const struct subject *subject,
                      const char *measure)
{
    return series_mean(subject_series(subject, results_find_measure(results, measure)));
}

double results_per_unit(const struct results *results, const struct subject *subject, int measure,
                        const struct units *units)
{
    const struct measure *about = &results->measures.items[measure];
    double declared = mean_of(results, subject, MEASURE_UNITS);
    double size = declared > 0 ? declared : units->size;

    return about->additive && size > 0 && strcmp(about->name, MEASURE_UNITS) != 0 &&
                   strcmp(about->name, MEASURE_CALLS) != 0
               ? series_mean(subject_series(subject, measure)) / size
               : NAN;
}

const char *const call_statistic_names[CALL_STATISTICS] = {"first",  "min",  "best",
                                                           "median", "mean", "max"};

void results_per_call(const struct results *results, const struct subject *subject, int measure,
                      double numbers[CALL_STATISTICS])
{
    const struct run_series *series = subject_series(subject, measure);
    const struct call_spread none = {0}, *calls = series && series->calls ? series->calls : &none;
    const struct measure *about = &results->measures.items[measure];
    double count = mean_of(results, subject, MEASURE_CALLS);
    bool has_mean = about->additive && count > 0 && strcmp(about->name, MEASURE_CALLS) != 0;
    const double found[CALL_STATISTICS] = {
        moments_summary(&calls->statistics[SPREAD_FIRST]).mean,
        moments_summary(&calls->statistics[SPREAD_MIN]).min,
        moments_summary(&calls->statistics[SPREAD_BEST]).mean,
        moments_summary(&calls->statistics[SPREAD_MEDIAN]).mean,
        has_mean ? series_mean(series) / count : NAN,
        moments_summary(&calls->statistics[SPREAD_MAX]).max,
    };

    memcpy(numbers, found, sizeof found);
}

const char *subject_kind_name(const struct subject *subject)
{
    return subject->kind == KIND_PASS ? "pass" : row_kind_name(subject->kind);
}

double results_drift(const struct results *results, size_t pass, int measure)
{
    return series_mean(subject_series(results->passes.items[pass], measure)) -
           series_mean(subject_series(results->passes.items[0], measure));
}
