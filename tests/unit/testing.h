/* cmocka, and the few helpers that all unit tests use. */
#ifndef PPTOP_TESTS_TESTING_H
#define PPTOP_TESTS_TESTING_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_near(actual, expected, margin)                                                      \
    do {                                                                                           \
        double found_ = (actual);                                                                  \
        if (!(fabs(found_ - (expected)) <= (margin)))                                              \
            fail_msg("%s is %.17g, not %.17g", #actual, found_, (double)(expected));               \
    } while (0)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("'%s' is not in '%s'", part, text);                                           \
    } while (0)

/* A seeded generator for property tests: a number below `bound`. */
static inline uint32_t test_random(uint64_t *seed, uint32_t bound)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(*seed >> 33) % bound;
}

/* From the standard normal distribution. */
static inline double test_normal(uint64_t *seed)
{
    double u = (test_random(seed, 1 << 30) + 0.5) / (1 << 30);
    double v = (double)test_random(seed, 1 << 30) / (1 << 30);

    return sqrt(-2 * log(u)) * cos(2 * M_PI * v);
}

#endif
