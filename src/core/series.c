#include "core/series.h"

#include "core/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Numbers rounded to three significant digits, in rising order. */
struct histogram {
    struct bucket {
        float number;
        uint32_t count;
    } * items;
    size_t count, capacity;
    struct moments moments; /* of the numbers before rounding */
};

static bool take_quality(struct series *series, const struct value *value)
{
    if (!value_known(value))
        return false;
    if (series->count == 0 || value->state > series->state)
        series->state = value->state;
    series->unbounded |= value->unbounded;
    return true;
}

void series_add(struct series *series, const struct value *value)
{
    if (take_quality(series, value))
        *LIST_PUSH(series) = value->amount;
}

static double three_digits(double number)
{
    if (fabs(number) < FLT_MIN)
        return 0;
    double step = pow(10, floor(log10(fabs(number))) - 2);
    return round(number / step) * step;
}

void series_add_rounded(struct series *series, const struct value *value)
{
    if (!take_quality(series, value))
        return;
    if (series->count++ == 0)
        series->rounded = mem_alloc(1, sizeof *series->rounded);
    struct histogram *histogram = series->rounded;
    float rounded = (float)three_digits(fmax(fmin(value->amount, 1e38), -1e38));
    size_t low = 0, high = histogram->count;

    moments_add(&histogram->moments, value->amount, 1);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (histogram->items[middle].number < rounded)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == histogram->count || histogram->items[low].number != rounded)
        *LIST_INSERT(histogram, low) = (struct bucket){rounded, 0};
    histogram->items[low].count++;
}

static double at_rank(const struct histogram *histogram, size_t rank)
{
    const struct bucket *bucket = histogram->items;

    for (; rank >= bucket->count && bucket + 1 < histogram->items + histogram->count; bucket++)
        rank -= bucket->count;
    return bucket->number;
}

static double quantile(const struct histogram *histogram, double share)
{
    double position = share * (double)(histogram->moments.n - 1);
    const double pair[] = {at_rank(histogram, (size_t)position),
                           at_rank(histogram, (size_t)position + 1)};
    double number = three_digits(statistics_quantile(pair, 2, position - floor(position)));

    return fmin(fmax(number, histogram->moments.min), histogram->moments.max);
}

struct summary series_summary(const struct series *series)
{
    if (!series->rounded)
        return statistics_summary(series->items, series->count);
    struct summary summary = moments_summary(&series->rounded->moments);
    summary.median = quantile(series->rounded, 0.5);
    summary.p95 = quantile(series->rounded, 0.95);
    return summary;
}

struct value series_value(const struct series *series, double statistic)
{
    return (struct value){.amount = statistic,
                          .state = isnan(statistic) ? VALUE_UNDEFINED : series->state,
                          .unbounded = series->unbounded};
}

void series_free(struct series *series)
{
    if (series->rounded)
        free(series->rounded->items);
    free(series->rounded);
    free(series->items);
}
