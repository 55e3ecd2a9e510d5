/* The results of one command at several sizes, and the growth of each of their measures. */
#ifndef PPTOP_CORE_BENCH_SCALING_H
#define PPTOP_CORE_BENCH_SCALING_H

#include "core/bench/growth.h"
#include "core/bench/results.h"

/* The sizes rise. The results are finished, and have the same measures. */
struct scaling {
    double sizes[GROWTH_SIZES_MAX];
    const struct results *results[GROWTH_SIZES_MAX];
    size_t count;
};

struct curve {
    const struct subject *subject; /* of the largest size */
    const struct measure *measure;
    struct growth_point points[GROWTH_SIZES_MAX];
    size_t count;
    enum value_state state; /* the worst of the points; without any, why there is none */
    struct growth growth;   /* only if `fitted` */
    bool fitted;            /* it was counted at enough sizes */
};

/* Fits the next subject and measure; false after the last. `position` starts at 0. */
bool scaling_next(const struct scaling *scaling, size_t *position, struct curve *curve);

#endif
