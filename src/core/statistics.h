/* Descriptive statistics of a sample. What a sample cannot give is NAN. */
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

#endif
