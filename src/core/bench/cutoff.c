#include "core/bench/cutoff.h"

#include "core/rows/present.h"

#include <math.h>

/* How long after the limit a program that obeys SIGTERM has ended. */
#define END_DELAY_NS 50e6
/* Windows that differ by more are unequal: one side went on after SIGTERM until it was killed. */
#define WINDOW_DIFFERENCE_NS 1e9

static const struct summary *real_time(const struct results *results)
{
    return &results_total(results)
                ->series[results_find_measure(results, MEASURE_REAL_TIME)]
                .summary;
}

void cutoff_infer(struct results *results, const char *name, double limit_ns,
                  struct notices *notices)
{
    const struct summary *time = real_time(results);

    if (results->cutoff.is_known || limit_ns == 0 ||
        !(time->min >= limit_ns && time->max <= limit_ns + END_DELAY_NS))
        return;
    results->cutoff.runs = results->runs;
    results->cutoff.limit_ns = limit_ns;
    notices_add(notices,
                "%s does not record a --timeout, but each of its runs lasted as long as the "
                "present one, so it is taken to have been cut off",
                name);
}

static bool is_same_window(const struct results *a, const struct results *b)
{
    return a->cutoff.runs == a->runs && b->cutoff.runs == b->runs &&
           a->cutoff.limit_ns == b->cutoff.limit_ns &&
           fabs(real_time(a)->mean - real_time(b)->mean) < WINDOW_DIFFERENCE_NS;
}

static void mark_lower_bounds(struct results *results, int window)
{
    for (size_t s = 0; s < results->subjects.count; s++) {
        for (size_t i = 0; i < results->measures.count; i++) {
            struct run_series *series = &results->subjects.items[s]->series[i];
            series->cutoff_window = window;
            /* A ratio over the first part of a run does not bound that of the whole run. */
            series->samples.unbounded |= results->measures.items[i].is_metric;
            if (series->samples.count > 0)
                series->samples.state = VALUE_PARTIAL;
        }
    }
}

void cutoff_mark(struct results *const *sides, const char *const *names, size_t count,
                 struct notices *notices)
{
    char limit[CELL_MAX];
    size_t alike = 0;

    while (alike < count && sides[alike]->runs > 0 && is_same_window(sides[0], sides[alike]))
        alike++;
    if (alike == count && count > 1) {
        present_duration(sides[0]->cutoff.limit_ns, limit);
        notices_add(notices,
                    "--timeout cut off every run on both sides, so this compares windows of equal "
                    "length (%s), not whole runs",
                    limit);
    }
    for (size_t i = 0; alike < count && i < count; i++) {
        size_t first = 0;
        if (sides[i]->cutoff.runs == 0)
            continue;
        while (first < i && !is_same_window(sides[first], sides[i]))
            first++;
        mark_lower_bounds(sides[i], (int)first + 1);
        present_duration(sides[i]->cutoff.limit_ns, limit);
        notices_add(notices,
                    "%.200s was cut off by --timeout %s in %zu of %zu runs, so its counts are "
                    "lower bounds",
                    names[i], limit, sides[i]->cutoff.runs, sides[i]->runs);
        if (first < i)
            notices_add(notices, "%.200s and %.200s are compared as windows of equal length",
                        names[first], names[i]);
    }
}
