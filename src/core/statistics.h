/* Statistics of one sample or two. What a sample cannot give is NAN. */
#ifndef PPTOP_CORE_STATISTICS_H
#define PPTOP_CORE_STATISTICS_H

#include <stddef.h>

/* Statistics in constant memory. Start from all zeroes. */
struct moments {
    size_t n;
    double min, max, mean;
    double squares; /* of the differences from the mean */
    double logs;
};

struct summary {
    size_t n;
    double min, p10, median, mean, p95, max;
    double geomean; /* 0 if any number is 0, NAN if any is negative */
    double stddev;  /* of the sample: divided by n - 1 */
};

/* Adds `number`, `times` times over. */
void moments_add(struct moments *moments, double number, size_t times);
/* Without the quantiles. */
struct summary moments_summary(const struct moments *moments);

/* Sorts `numbers`. */
struct summary statistics_summary(double *numbers, size_t count);
/* Interpolates between sorted numbers, as R and NumPy do by default. */
double statistics_quantile(const double *sorted, size_t count, double share);

/* NAN if the whole is 0. */
double statistics_part_pct(double part, double whole);
/* The t that Student's distribution stays within, on both sides, with this probability. */
double statistics_student(double confidence, double freedom);
/* Half the width of the mean's 95% interval. */
double statistics_margin(const struct summary *summary);
/*
 * The same for the difference of two means, by Welch. A sample of one is taken to vary as the
 * other does.
 */
double statistics_difference_margin(const struct summary *a, const struct summary *b);
double statistics_difference_margin_at(const struct summary *a, const struct summary *b,
                                       double confidence);

/* The mean of `b` over that of `a`, both positive, and Fieller's interval: `high` may be infinite.
 */
struct ratio {
    double value, low, high;
} statistics_ratio(const struct summary *a, const struct summary *b, double confidence);

/* How many lie so far from the median that something else must have happened to them. */
size_t statistics_outliers(const double *sorted, size_t count);

#endif
