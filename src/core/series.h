/* The values that one measure of one row took, in intervals or in runs, and their statistics. */
#ifndef PPTOP_CORE_SERIES_H
#define PPTOP_CORE_SERIES_H

#include "core/statistics.h"
#include "core/value.h"

/* Start from all zeroes, and add with only one of the two functions. */
struct series {
    double *items; /* from series_add */
    size_t count, capacity;
    struct histogram *rounded; /* from series_add_rounded */
    enum value_state state;    /* the worst of the numbers */
    bool unbounded;            /* as in `struct value`, of any of them */
};

/* A value that is not known adds nothing. */
void series_add(struct series *series, const struct value *value);
/* The same in bounded memory: the quantiles will have three significant digits. */
void series_add_rounded(struct series *series, const struct value *value);
/* Sorts `items`. */
struct summary series_summary(const struct series *series);
/* One of its statistics, with the series' quality; undefined for NAN. */
struct value series_value(const struct series *series, double statistic);
void series_free(struct series *series);

#endif
