#include "core/statistics.h"

#include "core/memory.h"

#include <math.h>
#include <stdbool.h>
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

double statistics_part_pct(double part, double whole)
{
    return whole != 0 ? 100 * part / fabs(whole) : NAN;
}

/* The regularised incomplete beta function, by its continued fraction in Lentz's form. */
static double incomplete_beta(double a, double b, double x)
{
    bool mirrored = x > (a + 1) / (a + b + 2);
    double p = mirrored ? b : a, q = mirrored ? a : b, z = mirrored ? 1 - x : x;
    double fraction = 1, upper = 1, lower = 0;

    for (int i = 1; i < 2000; i++) {
        double m = floor(i / 2.0);
        double term = i % 2 ? -(p + m) * (p + q + m) * z / ((p + 2 * m) * (p + 2 * m + 1))
                            : m * (q - m) * z / ((p + 2 * m - 1) * (p + 2 * m));
        lower = 1 / (1 + term * lower);
        upper = 1 + term / upper;
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-15)
            break;
    }
    double area =
        exp(p * log(z) + q * log1p(-z) + lgamma(p + q) - lgamma(p) - lgamma(q)) / (p * fraction);
    return mirrored ? 1 - area : area;
}

/* Newton's method climbs to it from below without overshooting, as the tail is convex. */
double statistics_student(double confidence, double freedom)
{
    double peak = exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(freedom * M_PI);
    double t = 0, step = confidence / (2 * peak);

    for (int i = 0; i < 100 && step > 1e-11 * t; i++) {
        t += step;
        double x = freedom / (freedom + t * t);
        double excess = incomplete_beta(freedom / 2, 0.5, x) - (1 - confidence);
        step = excess / (2 * peak * pow(x, (freedom + 1) / 2));
    }
    return freedom > 0 ? t : NAN;
}

double statistics_margin(const struct summary *summary)
{
    double n = (double)summary->n;

    return n > 1 ? statistics_student(0.95, n - 1) * summary->stddev / sqrt(n) : NAN;
}

/* Sets the square of each mean's share of the difference's margin. */
static void welch_parts(const struct summary *a, const struct summary *b, double confidence,
                        double *a_part, double *b_part)
{
    double a_n = (double)a->n, b_n = (double)b->n;
    double a_variance = pow(a->n == 1 ? b->stddev : a->stddev, 2) / a_n;
    double b_variance = pow(b->n == 1 ? a->stddev : b->stddev, 2) / b_n;
    double variance = a_variance + b_variance;
    double freedom =
        a->n == 1 || b->n == 1
            ? a_n + b_n - 2
            : variance * variance /
                  (a_variance * a_variance / (a_n - 1) + b_variance * b_variance / (b_n - 1));
    double t = variance > 0 ? statistics_student(confidence, freedom) : variance;

    *a_part = t * t * a_variance;
    *b_part = t * t * b_variance;
}

double statistics_difference_margin_at(const struct summary *a, const struct summary *b,
                                       double confidence)
{
    double a_part, b_part;

    welch_parts(a, b, confidence, &a_part, &b_part);
    return sqrt(a_part + b_part);
}

double statistics_difference_margin(const struct summary *a, const struct summary *b)
{
    return statistics_difference_margin_at(a, b, 0.95);
}

/* The bounds are the ratios r at which b - r a just differs from 0 by Welch's test. */
struct ratio statistics_ratio(const struct summary *a, const struct summary *b, double confidence)
{
    double a_part, b_part, product = a->mean * b->mean;

    welch_parts(a, b, confidence, &a_part, &b_part);
    if (isnan(a_part))
        return (struct ratio){b->mean / a->mean, NAN, NAN};
    double a_rest = a->mean * a->mean - a_part, b_rest = b->mean * b->mean - b_part;
    double far = product + sqrt(fmax(a_part * b_rest + b_part * a->mean * a->mean, 0));
    return (struct ratio){b->mean / a->mean, b_rest > 0 ? b_rest / far : 0,
                          a_rest > 0 ? far / a_rest : INFINITY};
}

/*
 * By the median distance from the median, which the outliers cannot inflate: 7.4 of those are five
 * deviations of a normal sample. Near-exact counts have almost none, so a share is demanded too.
 */
size_t statistics_outliers(const double *sorted, size_t count)
{
    enum { SAMPLE_LEAST = 5 };
    size_t outliers = 0;

    if (count < SAMPLE_LEAST)
        return 0;
    double median = statistics_quantile(sorted, count, 0.5);
    double *distances = mem_alloc(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(sorted[i] - median);
    qsort(distances, count, sizeof *distances, compare_numbers);
    double limit = fmax(7.4 * statistics_quantile(distances, count, 0.5), 0.1 * fabs(median));
    for (size_t i = 0; i < count; i++)
        outliers += distances[i] > limit;
    free(distances);
    return outliers;
}
