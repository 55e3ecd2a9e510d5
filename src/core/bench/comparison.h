/*
 * What the runs of several commands prove, each against the first. Of all the differences that one
 * comparison calls conclusive, the chance that any is false is at most 5%: half of that is divided
 * among the commands' conclusions, and half among all other rows.
 */
#ifndef PPTOP_CORE_BENCH_COMPARISON_H
#define PPTOP_CORE_BENCH_COMPARISON_H

#include "core/bench/verdict.h"

/* An interval within this many percent holds no difference that matters. */
enum { SAME_WITHIN_PCT = 2 };

struct contender {
    const char *name; /* clean */
    const struct results *results;
    bool is_running;    /* for comparison_is_settled */
    double error_spent; /* the share of the 5% that is not left for its verdicts; starts at 0 */
};

struct comparison {
    struct contender *items;
    size_t count;
    uint64_t first_look; /* the runs after which it may stop early; 0 for a fixed number */
    bool is_serial;      /* the commands ran one after another, not in turns */
    size_t rows;         /* from comparison_count_rows */
};

/*
 * Call it after each round, with the runs of each running contender. It looks at the results
 * whenever the runs have doubled, and each look spends a part of the chance of error.
 */
bool comparison_is_settled(struct comparison *comparison, uint64_t runs);
/* After the last run, and before any assessment. */
void comparison_count_rows(struct comparison *comparison);

/* One subject's measure, for the first contender and another. */
struct assessment {
    const struct run_series *before, *after; /* either may be NULL */
    /* After a fixed number of turns, by the row's own 95% interval; else by the wider one. */
    struct change change;
    bool is_conclusive; /* the verdict is proven */
    double confidence;  /* of the wider interval, which a difference needs to be conclusive */
};

/* `subject` and `measure` are of either side. */
struct assessment comparison_assess(const struct comparison *comparison, size_t index,
                                    const struct subject *subject, const struct measure *measure);

/* The assessment of the total's real time; without that, of instructions or another count. */
struct conclusion {
    const struct measure *measure; /* NULL if the two have none in common */
    struct assessment assessment;
    struct ratio ratio; /* of `after` to `before` */
    /* Of each, if it is not conclusive: NAN if the noise is not known, infinite if none would do.
     */
    double runs_needed;
};

/* For index 0, only `measure` and the series mean anything. */
struct conclusion comparison_conclude(const struct comparison *comparison, size_t index);

#endif
