/* Whether one sample differs from another, and whether that is a regression. */
#ifndef PPTOP_CORE_BENCH_VERDICT_H
#define PPTOP_CORE_BENCH_VERDICT_H

#include "core/bench/results.h"

enum verdict { VERDICT_UNKNOWN, VERDICT_SAME, VERDICT_HIGHER, VERDICT_LOWER };

/* As percentages of the reference's mean: infinite from a mean of 0, and NAN if not known. */
struct change {
    double pct;
    double low_pct, high_pct; /* the 95% interval */
    double possible_low_pct;  /* for people: a count cannot fall by more than all of it */
    enum verdict verdict;     /* SAME unless the whole interval lies beyond 1%; that is no proof */
    enum value_state state;   /* the worse of the two sides' */
};

struct change change_between(const struct summary *reference, const struct summary *other);
/* Either may be NULL. */
struct change change_of_series(const struct run_series *reference, const struct run_series *other);
/* The same with another confidence than 0.95. */
struct change change_of_series_at(const struct run_series *reference,
                                  const struct run_series *other, double confidence);
/* "" if it is not known. */
const char *verdict_name(enum verdict verdict);

/* In order of severity. */
enum grade {
    GRADE_UNGATED,
    GRADE_OK,
    GRADE_NOISE, /* beyond a threshold, but its interval holds 0 */
    GRADE_IMPROVED,
    GRADE_NEW,     /* the baseline lacks it */
    GRADE_MISSING, /* only the baseline has it */
    GRADE_WARNING,
    GRADE_CUT_OFF, /* a time limit hides whether it is worse; fails the gate */
    GRADE_DEGRADED,
    GRADES
};

/* Percentages of change, all positive. */
struct thresholds {
    double degraded, warning, improved;
};

/* With BETTER_NEITHER, a change in either direction counts as worse. */
enum grade grade_change(const struct change *change, enum better better,
                        const struct thresholds *thresholds);
const char *grade_name(enum grade grade);

/* Set the first five, with finished results; the rest comes from gate_judge. */
struct gate {
    const struct results *baseline, *current;
    struct thresholds thresholds;
    bool gated[MEASURES_MAX];   /* by the measures of `current` */
    const struct subject *only; /* or NULL for all */
    size_t tally[GRADES];
};

/* One subject's measure, in the baseline and now. A series with nothing to compare is NULL. */
struct judgement {
    const struct run_series *before, *now;
    struct change change;
    enum grade grade;
};

/* `subject` is of either side; `measure` is of the current one. */
struct judgement gate_find(const struct gate *gate, const struct subject *subject, int measure);
/* The subjects of the current results and then those that only the baseline has; NULL at the end.
 */
const struct subject *gate_next_subject(const struct gate *gate, size_t *position);
/* Fills the tally, and tells whether anything could be compared. */
bool gate_judge(struct gate *gate);

#endif
