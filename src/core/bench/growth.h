/* Finds the order of growth: cost = constant + factor * f(size), for the f that fits best. */
#ifndef PPTOP_CORE_BENCH_GROWTH_H
#define PPTOP_CORE_BENCH_GROWTH_H

#include "core/statistics.h"

enum order {
    ORDER_CONSTANT,
    ORDER_LOG,
    ORDER_SQRT,
    ORDER_LINEAR,
    ORDER_N_LOG,
    ORDER_N_SQRT,
    ORDER_SQUARE,
    ORDER_CUBE,
    ORDERS
};

enum { GROWTH_SIZES_LEAST = 3, GROWTH_SIZES_MAX = 64 };

struct growth_point {
    double size;
    struct summary cost; /* its median is fitted */
};

struct growth {
    enum order order;
    double factor, constant;
    double error;    /* the root mean square of the relative residuals */
    unsigned rivals; /* a bit for each other order that the data do not rule out */
};

/* Needs at least GROWTH_SIZES_LEAST different sizes, from 1 up. */
struct growth growth_fit(const struct growth_point *points, size_t count);
double growth_at(const struct growth *growth, double size);
/* "1", "log n", "n^2"; logarithms are binary. */
const char *order_name(enum order order);

#endif
