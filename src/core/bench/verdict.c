#include "core/bench/verdict.h"

#include <math.h>
#include <string.h>

static double percent_of(double difference, double reference)
{
    return difference == 0 ? 0 : 100 * difference / fabs(reference);
}

static struct change change_at(const struct summary *reference, const struct summary *other,
                               double confidence)
{
    double difference = other->mean - reference->mean;
    double margin = statistics_difference_margin_at(reference, other, confidence);
    struct change change = {.pct = percent_of(difference, reference->mean),
                            .low_pct = percent_of(difference - margin, reference->mean),
                            .high_pct = percent_of(difference + margin, reference->mean)};

    change.possible_low_pct =
        change.low_pct < -100 && reference->mean > 0 && other->min >= 0 ? -100 : change.low_pct;
    if (!isnan(margin))
        change.verdict = change.low_pct > 1     ? VERDICT_HIGHER
                         : change.high_pct < -1 ? VERDICT_LOWER
                                                : VERDICT_SAME;
    return change;
}

struct change change_between(const struct summary *reference, const struct summary *other)
{
    return change_at(reference, other, 0.95);
}

/* Whether a time limit left one side, or both in unlike ways, with only a part of the work. */
static bool is_cut_off(const struct run_series *a, const struct run_series *b)
{
    return a->cutoff_window != b->cutoff_window;
}

/* Whether the true cost of `higher` is at least, and that of `lower` at most, what was measured. */
static bool bounds_difference(const struct run_series *lower, const struct run_series *higher)
{
    return !lower->cutoff_window && !higher->samples.unbounded;
}

struct change change_of_series_at(const struct run_series *reference,
                                  const struct run_series *other, double confidence)
{
    if (!reference || !other)
        return (struct change){.pct = NAN, .low_pct = NAN, .high_pct = NAN};
    struct change change = change_at(&reference->summary, &other->summary, confidence);
    change.state = series_worse_state(reference, other);
    if (is_cut_off(reference, other) &&
        !(change.verdict == VERDICT_HIGHER && bounds_difference(reference, other)) &&
        !(change.verdict == VERDICT_LOWER && bounds_difference(other, reference)))
        change.verdict = VERDICT_UNKNOWN;
    return change;
}

struct change change_of_series(const struct run_series *reference, const struct run_series *other)
{
    return change_of_series_at(reference, other, 0.95);
}

const char *verdict_name(enum verdict verdict)
{
    return (const char *const[]){"", "same", "higher", "lower"}[verdict];
}

enum grade grade_change(const struct change *change, enum better better,
                        const struct thresholds *thresholds)
{
    double worse = better == BETTER_LOWER    ? change->pct
                   : better == BETTER_HIGHER ? -change->pct
                                             : fabs(change->pct);
    enum grade grade = worse > thresholds->degraded    ? GRADE_DEGRADED
                       : worse > thresholds->warning   ? GRADE_WARNING
                       : worse < -thresholds->improved ? GRADE_IMPROVED
                                                       : GRADE_OK;

    /* Single runs have no interval, so the thresholds alone decide. */
    return grade != GRADE_OK && change->low_pct <= 0 && change->high_pct >= 0 ? GRADE_NOISE : grade;
}

const char *grade_name(enum grade grade)
{
    static const char *const names[GRADES] = {"",        "ok",      "noise",   "improved", "new",
                                              "missing", "warning", "cut-off", "degraded"};

    return names[grade];
}

/* Grades a side that has only an upper bound by how far the other side exceeds that bound. */
static enum grade grade_beyond_bound(const struct run_series *before, const struct run_series *now,
                                     const struct thresholds *thresholds)
{
    if (!before || !now || (before->at_most > 0) == (now->at_most > 0))
        return GRADE_UNGATED;
    bool grew = before->at_most > 0;
    double bound = grew ? before->at_most : now->at_most;
    const struct summary most = statistics_summary(&bound, 1);
    struct change change =
        change_between(grew ? &most : &before->summary, grew ? &now->summary : &most);
    enum grade grade = grade_change(&change, BETTER_LOWER, thresholds);
    return (grew ? grade >= GRADE_WARNING : grade == GRADE_IMPROVED) ? grade : GRADE_UNGATED;
}

/* Keeps a grade only if it would hold whatever the runs that were cut off had gone on to do. */
static enum grade grade_cut_off(const struct run_series *before, const struct run_series *now,
                                enum grade grade)
{
    bool holds = grade == GRADE_DEGRADED ? bounds_difference(before, now)
                                         : (grade == GRADE_OK || grade == GRADE_IMPROVED) &&
                                               bounds_difference(now, before);

    return holds ? grade : GRADE_CUT_OFF;
}

struct judgement gate_find(const struct gate *gate, const struct subject *subject, int measure)
{
    const struct measure *about = &gate->current->measures.items[measure];
    const struct run_series *before =
        subject_series(results_find_subject(gate->baseline, subject->kind, subject->name),
                       results_find_measure(gate->baseline, about->name));
    const struct run_series *now =
        subject_series(results_find_subject(gate->current, subject->kind, subject->name), measure);
    struct judgement judgement = {.before = before && before->samples.count > 0 ? before : NULL,
                                  .now = now && now->samples.count > 0 ? now : NULL};

    judgement.change = change_of_series(judgement.before, judgement.now);
    /* The unattributed row depends on when pptop found each thread, not on the program. */
    if (!gate->gated[measure] || subject->kind == ROW_UNATTRIBUTED ||
        (gate->only &&
         (subject->kind != gate->only->kind || strcmp(subject->name, gate->only->name) != 0)))
        return judgement;
    enum grade by_bound = grade_beyond_bound(before, now, &gate->thresholds);
    if (by_bound)
        judgement = (struct judgement){before, now, judgement.change, by_bound};
    else if (judgement.before && judgement.now)
        judgement.grade = grade_change(&judgement.change, about->better, &gate->thresholds);
    else if (judgement.now)
        judgement.grade = GRADE_NEW;
    else if (judgement.before || subject == results_total(gate->current))
        judgement.grade = GRADE_MISSING;
    if (judgement.before && judgement.now && is_cut_off(before, now))
        judgement.grade = grade_cut_off(before, now, judgement.grade);
    return judgement;
}

const struct subject *gate_next_subject(const struct gate *gate, size_t *position)
{
    const struct subject_list *now = &gate->current->subjects, *before = &gate->baseline->subjects;

    if (*position < now->count)
        return now->items[(*position)++];
    while (*position < now->count + before->count) {
        const struct subject *subject = before->items[(*position)++ - now->count];
        if (!results_find_subject(gate->current, subject->kind, subject->name))
            return subject;
    }
    return NULL;
}

bool gate_judge(struct gate *gate)
{
    size_t position = 0, compared = 0;

    for (const struct subject *subject; (subject = gate_next_subject(gate, &position));) {
        for (int i = 0; i < (int)gate->current->measures.count; i++) {
            struct judgement judgement = gate_find(gate, subject, i);
            gate->tally[judgement.grade]++;
            compared += judgement.grade && judgement.before && judgement.now;
        }
    }
    return compared > 0;
}
