#include "core/bench/comparison.h"

#include <math.h>
#include <string.h>

#define HALF_ERROR 0.025
/* The kernel splits CPU time into user and system time by sampling, commonly at this period. */
#define TICK_NS 4e6

static const struct run_series *counterpart(const struct results *side,
                                            const struct subject *subject, const char *measure)
{
    return subject_series(results_find_subject(side, subject->kind, subject->name),
                          results_find_measure(side, measure));
}

static bool is_counted(const struct run_series *series)
{
    return series && series->samples.count > 0;
}

static const struct measure *main_measure(const struct comparison *comparison, size_t index)
{
    const struct results *first = comparison->items[0].results;
    const struct results *other = comparison->items[index].results;
    const struct subject *total = results_total(first);
    const int preferred[] = {results_find_measure(first, MEASURE_REAL_TIME),
                             results_find_measure(first, "instructions")};

    for (int i = -2; i < (int)first->measures.count; i++) {
        int at = i < 0 ? preferred[i + 2] : i;
        if (subject_counted(total, at) &&
            is_counted(counterpart(other, total, first->measures.items[at].name)))
            return &first->measures.items[at];
    }
    return NULL;
}

/* A copy with a summary, also before the results are finished. */
static struct run_series summarised(const struct run_series *series)
{
    struct run_series copy = *series;

    if (copy.summary.n != copy.samples.count)
        copy.summary = series_summary(&copy.samples);
    return copy;
}

/*
 * A few runs of a measure that moves in steps may all agree by chance, so each side is taken to
 * vary by at least half a step.
 */
static void allow_for_steps(struct summary *a, struct summary *b, const struct measure *measure)
{
    bool is_split =
        strcmp(measure->name, "user-time") == 0 || strcmp(measure->name, "system-time") == 0;
    double step = is_split ? fmin(TICK_NS, fmax(a->max, b->max)) : measure->is_metric ? 0 : 1;

    if (a->mean == b->mean)
        return;
    a->stddev = fmax(a->stddev, step / 2);
    b->stddev = fmax(b->stddev, step / 2);
}

/*
 * Drift between commands that take no turns does not average out. Half of the runs' variance is
 * taken to be such drift.
 */
static struct summary with_drift(const struct comparison *comparison, struct summary summary)
{
    summary.stddev *= comparison->is_serial ? sqrt(1 + (double)summary.n / 2) : 1;
    return summary;
}

struct assessment comparison_assess(const struct comparison *comparison, size_t index,
                                    const struct subject *subject, const struct measure *measure)
{
    const struct contender *contender = &comparison->items[index];
    const struct measure *main = main_measure(comparison, index);
    bool is_main = subject->kind == ROW_TOTAL && main && strcmp(main->name, measure->name) == 0;
    double tests = fmax((double)(is_main ? comparison->count - 1 : comparison->rows), 1);
    struct assessment found = {
        .before = counterpart(comparison->items[0].results, subject, measure->name),
        .after = counterpart(contender->results, subject, measure->name),
        .change = change_of_series(NULL, NULL),
        .confidence = 1 - HALF_ERROR * (1 - contender->error_spent) / tests};

    /* What goes unattributed depends on when pptop found each thread, not on the program. */
    if (!found.before || !found.after || subject->kind == ROW_UNATTRIBUTED)
        return found;
    struct run_series before = summarised(found.before), after = summarised(found.after);
    /* A simulation repeats itself, so one run stands for two. */
    if (contender->results->is_simulated && before.summary.n == 1 && after.summary.n == 1) {
        before.summary.n = after.summary.n = 2;
        before.summary.stddev = after.summary.stddev = 0;
    }
    found.change = change_of_series(&before, &after);
    before.summary = with_drift(comparison, before.summary);
    after.summary = with_drift(comparison, after.summary);
    if (!contender->results->is_simulated)
        allow_for_steps(&before.summary, &after.summary, measure);
    struct change wider = change_of_series_at(&before, &after, found.confidence);
    if (comparison->first_look || comparison->is_serial)
        found.change = wider;
    found.is_conclusive =
        found.change.verdict == VERDICT_SAME
            ? found.change.low_pct >= -SAME_WITHIN_PCT && found.change.high_pct <= SAME_WITHIN_PCT
            : found.change.verdict && found.change.verdict == wider.verdict;
    return found;
}

void comparison_count_rows(struct comparison *comparison)
{
    comparison->rows = 0;
    for (size_t c = 1; c < comparison->count; c++) {
        const struct results *results = comparison->items[c].results;
        for (size_t s = 0; s < results->subjects.count; s++) {
            const struct subject *subject = results->subjects.items[s];
            for (int i = 0; i < (int)results->measures.count; i++) {
                const struct run_series *after = subject_counted(subject, i);
                const struct run_series *before = counterpart(comparison->items[0].results, subject,
                                                              results->measures.items[i].name);
                comparison->rows += after && is_counted(before) &&
                                    (series_mean(before) != 0 || series_mean(after) != 0);
            }
        }
    }
}

/* The runs of each that would be conclusive, if the means and deviations stayed as they are. */
static double runs_needed(const struct comparison *comparison, struct summary a, struct summary b,
                          double pct, double confidence)
{
    enum { RUNS_MOST = 1000000 };
    double allowed = fabs(a.mean) / 100 * fmax(fabs(pct) - 1, SAME_WITHIN_PCT - fabs(pct));
    size_t runs = (a.n < b.n ? a.n : b.n) + 1;

    a.stddev = isnan(a.stddev) ? b.stddev : a.stddev;
    b.stddev = isnan(b.stddev) ? a.stddev : b.stddev;
    if (isnan(a.stddev))
        return NAN;
    for (; runs < RUNS_MOST; runs += 1 + runs / 16) {
        a.n = b.n = runs;
        const struct summary sides[] = {with_drift(comparison, a), with_drift(comparison, b)};
        if (statistics_difference_margin_at(&sides[0], &sides[1], confidence) <= allowed)
            return (double)runs;
    }
    return INFINITY;
}

struct conclusion comparison_conclude(const struct comparison *comparison, size_t index)
{
    struct conclusion conclusion = {.measure = main_measure(comparison, index), .runs_needed = NAN};
    const struct assessment *found = &conclusion.assessment;

    if (!conclusion.measure)
        return conclusion;
    conclusion.assessment = comparison_assess(
        comparison, index, results_total(comparison->items[0].results), conclusion.measure);
    const struct summary before = summarised(found->before).summary;
    const struct summary after = summarised(found->after).summary;
    const struct summary sides[] = {with_drift(comparison, before), with_drift(comparison, after)};
    conclusion.ratio = statistics_ratio(&sides[0], &sides[1], found->confidence);
    if (!found->is_conclusive && index > 0)
        conclusion.runs_needed =
            runs_needed(comparison, before, after, found->change.pct, found->confidence);
    return conclusion;
}

/* More runs cannot help once one was cut off. The first contender is judged alone. */
static bool needs_no_more(const struct comparison *comparison, size_t index)
{
    const struct conclusion conclusion = comparison_conclude(comparison, index);

    if (!conclusion.measure || comparison->items[0].results->cutoff.runs > 0 ||
        comparison->items[index].results->cutoff.runs > 0)
        return true;
    const struct summary own = summarised(conclusion.assessment.after).summary;
    return index > 0 ? conclusion.assessment.is_conclusive
                     : 100 * statistics_margin(&own) <= fabs(own.mean);
}

static bool is_looked_at(const struct comparison *comparison, size_t index)
{
    const struct contender *contender = &comparison->items[index];

    return contender->results->runs > 0 && (contender->is_running || comparison->items->is_running);
}

/*
 * Look k may use 1 / (k (k + 1)) of the chance of error. If it goes on, 1 / (k + 1) is left, all of
 * which serves an end that the results did not choose, such as that of the time budget.
 */
bool comparison_is_settled(struct comparison *comparison, uint64_t runs)
{
    double look = log2((double)runs / (double)comparison->first_look) + 1;
    bool is_settled = true, has_pair = false;

    if (look < 1 || look != floor(look))
        return false;
    for (size_t i = 1; i < comparison->count; i++) {
        if (!is_looked_at(comparison, i))
            continue;
        has_pair = true;
        comparison->items[i].error_spent = 1 - 1 / (look * (look + 1));
        is_settled = is_settled && needs_no_more(comparison, i);
    }
    for (size_t i = 1; !is_settled && i < comparison->count; i++)
        if (is_looked_at(comparison, i))
            comparison->items[i].error_spent = 1 - 1 / (look + 1);
    return has_pair ? is_settled : needs_no_more(comparison, 0);
}
