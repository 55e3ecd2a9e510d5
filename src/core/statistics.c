#include "core/statistics.h"

#include <math.h>
#include <stdlib.h>

void moments_add(struct moments *moments, double number, size_t times)
{
    double distance = number - moments->mean;

    if (times == 0)
        return;
    moments->min = moments->n ? fmin(moments->min, number) : number;
    moments->max = moments->n ? fmax(moments->max, number) : number;
    moments->n += times;
    moments->mean += distance * ((double)times / (double)moments->n);
    moments->squares += distance * (number - moments->mean) * (double)times;
    moments->logs += log(number) * (double)times;
}

struct summary moments_summary(const struct moments *moments)
{
    struct summary summary = {moments->n, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    double n = (double)moments->n;

    if (moments->n == 0)
        return summary;
    summary.min = moments->min;
    summary.max = moments->max;
    summary.mean = moments->mean;
    summary.geomean = exp(moments->logs / n);
    if (moments->n > 1)
        summary.stddev = sqrt(moments->squares / (n - 1));
    return summary;
}

static int compare_numbers(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;

    return (first > second) - (first < second);
}

double statistics_quantile(const double *sorted, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double position = share * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

struct summary statistics_summary(double *numbers, size_t count)
{
    struct moments moments = {0};

    if (count > 1)
        qsort(numbers, count, sizeof *numbers, compare_numbers);
    for (size_t i = 0; i < count; i++)
        moments_add(&moments, numbers[i], 1);
    struct summary summary = moments_summary(&moments);
    summary.p10 = statistics_quantile(numbers, count, 0.1);
    summary.median = statistics_quantile(numbers, count, 0.5);
    summary.p95 = statistics_quantile(numbers, count, 0.95);
    return summary;
}
