#include "core/bench/growth.h"

#include <math.h>
#include <stdbool.h>

static const struct {
    const char *name;
    double power;
    bool with_log;
} orders[ORDERS] = {
    {"1", 0, false},      {"log n", 0, true},    {"sqrt n", 0.5, false}, {"n", 1, false},
    {"n log n", 1, true}, {"n^1.5", 1.5, false}, {"n^2", 2, false},      {"n^3", 3, false},
};

struct data {
    const struct growth_point *points;
    size_t count;
    double least; /* the smallest cost that is not 0 */
};

const char *order_name(enum order order)
{
    return orders[order].name;
}

static double shape(enum order order, double size)
{
    return pow(size, orders[order].power) * (orders[order].with_log ? log2(size) : 1);
}

double growth_at(const struct growth *growth, double size)
{
    return growth->constant + growth->factor * shape(growth->order, size);
}

/* Residuals are relative, as noise grows with the cost; otherwise the largest size dominates. */
static double weight(const struct data *data, size_t i)
{
    return pow(fmax(fabs(data->points[i].cost.median), data->least), -2);
}

static struct growth fit_order(const struct data *data, enum order order)
{
    const struct growth_point *points = data->points;
    double weights = 0, mean_x = 0, mean_y = 0, xx = 0, xy = 0, squares = 0;

    for (size_t i = 0; i < data->count; i++) {
        weights += weight(data, i);
        mean_x += weight(data, i) * shape(order, points[i].size);
        mean_y += weight(data, i) * points[i].cost.median;
    }
    mean_x /= weights;
    mean_y /= weights;
    for (size_t i = 0; i < data->count; i++) {
        double x = shape(order, points[i].size) - mean_x;
        xx += weight(data, i) * x * x;
        xy += weight(data, i) * x * (points[i].cost.median - mean_y);
    }
    struct growth growth = {.order = order, .factor = order && xy > 0 ? xy / xx : 0};
    growth.constant = mean_y - growth.factor * mean_x;
    for (size_t i = 0; i < data->count; i++)
        squares +=
            weight(data, i) * pow(points[i].cost.median - growth_at(&growth, points[i].size), 2);
    growth.error = sqrt(squares / (double)data->count);
    return growth;
}

/* The relative variance of a point: the fit's residual or that of the runs, if larger. */
static double noise(const struct data *data, const struct growth *best)
{
    double count = (double)data->count, of_runs = 0;

    for (size_t i = 0; i < data->count; i++) {
        const struct summary *cost = &data->points[i].cost;
        if (cost->n > 1)
            of_runs += weight(data, i) * cost->stddev * cost->stddev / (double)cost->n;
    }
    return fmax(best->error * best->error * count / (count - 2), of_runs / count);
}

/* An F test of what `other` leaves unexplained beyond `best`. */
static bool is_ruled_out(const struct data *data, const struct growth *best,
                         const struct growth *other, double t)
{
    double excess = other->error * other->error - best->error * best->error;

    return excess * (double)data->count > t * t * noise(data, best);
}

/* Whether the fitted cost rises by over 5% across the sizes. */
static bool rises(const struct data *data, const struct growth *growth)
{
    double low = INFINITY, high = -INFINITY;

    for (size_t i = 0; i < data->count; i++) {
        low = fmin(low, growth_at(growth, data->points[i].size));
        high = fmax(high, growth_at(growth, data->points[i].size));
    }
    return high - low > 0.05 * fabs(high);
}

/* The constant is start-up cost, so it cannot be very negative; log(n / k) is the exception. */
static bool is_plausible(const struct data *data, const struct growth *growth)
{
    return growth->order == ORDER_LOG || growth->constant > -0.25 * data->least;
}

/* The best fit; if that is implausible, a plausible higher order that is not ruled out. */
static struct growth choose(const struct data *data, const struct growth *fits,
                            const struct growth *best, double t)
{
    const struct growth *chosen = NULL;

    for (const struct growth *fit = fits + ORDER_LOG; fit < fits + ORDERS; fit++)
        if (is_plausible(data, fit) && !is_ruled_out(data, best, fit, t) &&
            (!chosen || fit->error < chosen->error))
            chosen = fit;
    return chosen && (chosen == best || chosen->order > best->order) ? *chosen : *best;
}

/* A cost that changes only once does not tell the orders apart. */
static bool is_one_step(const struct data *data)
{
    size_t steps = 0;

    for (size_t i = 1; i < data->count; i++)
        steps += data->points[i].cost.median != data->points[i - 1].cost.median;
    return steps == 1;
}

struct growth growth_fit(const struct growth_point *points, size_t count)
{
    struct data data = {points, count, INFINITY};
    struct growth fits[ORDERS], *best = &fits[ORDER_LOG], *flat = &fits[ORDER_CONSTANT];
    double runs = 0;

    for (size_t i = 0; i < count; i++) {
        runs += (double)points[i].cost.n;
        if (points[i].cost.median != 0)
            data.least = fmin(data.least, fabs(points[i].cost.median));
    }
    if (isinf(data.least))
        return (struct growth){.order = ORDER_CONSTANT};
    for (enum order order = 0; order < ORDERS; order++) {
        fits[order] = fit_order(&data, order);
        if (order && fits[order].error < best->error)
            best = &fits[order];
    }
    if (!rises(&data, best))
        return *flat;
    /* One of seven curves often fits noise, so the test against a constant uses 99%. */
    bool grows = is_ruled_out(&data, best, flat, statistics_student(0.99, runs - 2)) ||
                 flat->error > fmax(5 * best->error, 0.25);
    double t = statistics_student(0.95, (double)count - 2);
    struct growth chosen = grows ? choose(&data, fits, best, t) : *flat;
    for (enum order order = 0; order < ORDERS; order++)
        if (order != chosen.order &&
            (is_one_step(&data) || !is_ruled_out(&data, best, &fits[order], t)))
            chosen.rivals |= 1U << order;
    return chosen;
}
