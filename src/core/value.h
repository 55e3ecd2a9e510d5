/* Readings and values. Every number carries a state, so that only a counted zero is 0. */
#ifndef PPTOP_CORE_VALUE_H
#define PPTOP_CORE_VALUE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* From best to worst. The first five have an amount. */
enum value_state {
    VALUE_EXACT,
    VALUE_SIMULATED, /* counted on a simulated processor */
    VALUE_SCALED,    /* extrapolated from a part of the time */
    VALUE_SAMPLED,   /* a known time, divided by samples */
    VALUE_PARTIAL,   /* some of the work was not counted: a count is a lower bound */
    VALUE_NOT_COUNTED,
    VALUE_UNSUPPORTED,
    VALUE_DENIED,
    VALUE_UNDEFINED,
    VALUE_STATES
};

/*
 * A counter's totals since measuring began; none ever decreases. The times are nanoseconds, and
 * stay 0 for a source that has none. `state` speaks of the time since the reading before:
 * VALUE_SCALED means that the source has scaled `value` itself and hides the running time.
 */
struct reading {
    uint64_t value, enabled, running;
    enum value_state state;
};

/* An amount over some span of time and set of threads. All zeroes is an exact 0. */
struct value {
    double amount;
    double enabled, running; /* nanoseconds */
    double missed;           /* nanoseconds of CPU time whose events are not in `amount` */
    enum value_state state;
    bool running_hidden;
    bool sampled, simulated; /* so is a part of it, whatever the state */
    bool by_ticks;  /* the kernel divides it from CPU time by what the scheduler's ticks hit */
    bool unbounded; /* if partial, it may be too high as well as too low */
};

static inline bool reading_known(const struct reading *reading)
{
    return reading->state <= VALUE_PARTIAL;
}

static inline bool value_known(const struct value *value)
{
    return value->state <= VALUE_PARTIAL;
}

/* NAN if it is not known. */
static inline double value_amount(const struct value *value)
{
    return value_known(value) ? value->amount : NAN;
}

/*
 * Adds an event's reading on one kind of core to a sum that starts as READING_OF_NO_CORE. Time
 * enabled goes on while the thread is on another kind, so only the sum may be scaled. The parts
 * are started and read at different moments. If their spans are nested, the sum runs for all of the
 * shortest one unless it is multiplexed.
 */
#define READING_OF_NO_CORE ((struct reading){.enabled = UINT64_MAX})
void reading_combine(struct reading *sum, const struct reading *part);

const char *value_state_name(enum value_state state);
/* The scaled difference of two readings of a thread that used `cpu_ns` between them. */
struct value value_between(const struct reading *before, const struct reading *after,
                           double cpu_ns);
/* A sum is partial once more than 1% of its CPU time went uncounted. */
void value_add(struct value *sum, const struct value *value);
/* For user or system time: it is scaled, not exact, until it covers half a second of CPU time. */
void value_set_by_ticks(struct value *value);
/* The share of its enabled time that a value was counted; false if that is not known. */
bool value_running_pct(const struct value *value, double *pct);

#endif
