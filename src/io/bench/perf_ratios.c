#include "io/bench/perf_ratios.h"

#include "core/memory.h"

#include <strings.h>

static const struct {
    const char *event, *divisor, *unit;
    double factor;
    int decimals;
} ratios[] = {
    {"instructions", "cycles", "insn per cycle", 1, 2},
    {"branch-misses", "branches", "of all branches", 100, 2},
    {"cache-misses", "cache-references", "of all cache refs", 100, 3},
    {"stalled-cycles-frontend", "cycles", "frontend cycles idle", 100, 2},
    {"stalled-cycles-backend", "cycles", "backend cycles idle", 100, 2},
    {"L1-dcache-load-misses", "L1-dcache-loads", "of all L1-dcache accesses", 100, 2},
    {"L1-icache-load-misses", "L1-icache-loads", "of all L1-icache accesses", 100, 2},
    {"LLC-load-misses", "LLC-loads", "of all LL-cache accesses", 100, 2},
    {"dTLB-load-misses", "dTLB-loads", "of all dTLB cache accesses", 100, 2},
    {"iTLB-load-misses", "iTLB-loads", "of all iTLB cache accesses", 100, 2},
};

static const struct perf_ratio no_ratio = {.number = NAN, .unit = ""};

/* Of the column of that event and modes, or with a NULL name of a clock's; else NAN. */
static double find_amount(const struct columns *columns, const struct value *values,
                          const char *name, unsigned modes)
{
    for (const struct column *column = columns->items; column < columns->items + columns->count;
         column++) {
        if (column->metric)
            continue;
        const struct event *event = &columns->schema->events[column->event];
        if (name ? strcasecmp(event->name, name) == 0 && event->modes == modes
                 : event_account(event) == ACCOUNT_CPU_TIME)
            return value_amount(&values[column->event]);
    }
    return NAN;
}

static struct perf_ratio quotient(double dividend, double divisor, int decimals, const char *unit)
{
    return isfinite(dividend / divisor) ? (struct perf_ratio){dividend / divisor, decimals, unit}
                                        : no_ratio;
}

static struct perf_ratio rate(double amount, double cpu_ns)
{
    static const char *const units[] = {"/sec", "K/sec", "M/sec", "G/sec"};
    size_t unit = 0;

    for (; amount * 1e9 / cpu_ns > 1000 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1000;
    return quotient(amount * 1e9, cpu_ns, 3, units[unit]);
}

struct perf_ratio perf_ratio_of(const struct columns *columns, int index,
                                const struct value *values, double seconds)
{
    double cpu_ns = find_amount(columns, values, NULL, 0);

    if (index < 0)
        return rate(seconds * 1e9, cpu_ns);
    const struct event *event = &columns->schema->events[index];
    double amount = value_amount(&values[index]);
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        if (strcasecmp(event->name, ratios[i].event) == 0)
            return quotient(amount * ratios[i].factor,
                            find_amount(columns, values, ratios[i].divisor, event->modes),
                            ratios[i].decimals, ratios[i].unit);
    if (event_account(event) == ACCOUNT_CPU_TIME)
        return quotient(amount, seconds * 1e9, 3, "CPUs utilized");
    if (strcmp(event->name, "cycles") != 0)
        return rate(amount, cpu_ns);
    return schema_counts_all_time(columns->schema, index) ? quotient(amount, cpu_ns, 3, "GHz")
                                                          : no_ratio;
}
