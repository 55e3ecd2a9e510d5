#include "core/value.h"

#include <math.h>

const char *value_state_name(enum value_state state)
{
    static const char *const names[VALUE_STATES] = {"exact",       "simulated", "scaled",
                                                    "sampled",     "partial",   "not-counted",
                                                    "unsupported", "denied",    "undefined"};

    return names[state];
}

void reading_combine(struct reading *sum, const struct reading *part)
{
    sum->value += part->value;
    sum->running += part->running;
    sum->enabled = part->enabled < sum->enabled ? part->enabled : sum->enabled;
    sum->enabled = sum->running > sum->enabled ? sum->running : sum->enabled;
    sum->state = part->state > sum->state ? part->state : sum->state;
}

static double increase(uint64_t before, uint64_t after)
{
    return after > before ? (double)(after - before) : 0;
}

struct value value_between(const struct reading *before, const struct reading *after, double cpu_ns)
{
    struct value value = {
        .amount = increase(before->value, after->value),
        .enabled = increase(before->enabled, after->enabled),
        .running = increase(before->running, after->running),
        .state = after->state,
        .running_hidden = after->state == VALUE_SCALED,
        .sampled = after->state == VALUE_SAMPLED,
        .simulated = after->state == VALUE_SIMULATED,
    };

    if (!value_known(&value))
        return (struct value){.state = after->state, .missed = fmax(cpu_ns, 1)};
    if (value.state == VALUE_PARTIAL)
        value.missed = fmax(cpu_ns - value.enabled, 1);
    if (value.enabled == 0 && value.amount == 0 && value.state == VALUE_PARTIAL) {
        value.state = VALUE_NOT_COUNTED;
    } else if (value.enabled == 0) {
        value.enabled = value.running = cpu_ns;
    } else if (value.running == 0) {
        value.state = VALUE_NOT_COUNTED;
        value.missed += value.enabled;
        value.amount = 0;
    } else if (value.running < value.enabled) {
        value.amount = round(value.amount * (value.enabled / value.running));
        if (value.state == VALUE_EXACT)
            value.state = VALUE_SCALED;
    } else {
        value.running = value.enabled;
    }
    return value;
}

/* Fewer than fifty of the steps of 10 ms in which /proc reports user and system time. */
static bool has_few_ticks(const struct value *value)
{
    return value->by_ticks && value->enabled < 500e6;
}

static enum value_state state_of_sum(const struct value *sum, enum value_state worst)
{
    /* Idle threads beside an event that cannot be counted do not make it a zero. */
    if (worst > VALUE_NOT_COUNTED && sum->amount == 0)
        return worst;
    if (sum->missed > 0.01 * sum->enabled)
        return sum->amount == 0 && sum->running == 0 ? VALUE_NOT_COUNTED : VALUE_PARTIAL;
    if (sum->simulated)
        return VALUE_SIMULATED;
    if (sum->sampled)
        return VALUE_SAMPLED;
    if (has_few_ticks(sum))
        return VALUE_SCALED;
    return sum->running_hidden || sum->running < sum->enabled ? VALUE_SCALED : VALUE_EXACT;
}

void value_add(struct value *sum, const struct value *value)
{
    sum->amount += value->amount;
    sum->enabled += value->enabled;
    sum->running += value->running;
    sum->missed += value->missed;
    sum->running_hidden |= value->running_hidden;
    sum->sampled |= value->sampled || value->state == VALUE_SAMPLED;
    sum->simulated |= value->simulated;
    sum->by_ticks |= value->by_ticks;
    sum->state = state_of_sum(sum, sum->state > value->state ? sum->state : value->state);
}

void value_set_by_ticks(struct value *value)
{
    value->by_ticks = value->enabled > 0 || value->amount > 0;
    if (value->state == VALUE_EXACT && has_few_ticks(value))
        value->state = VALUE_SCALED;
}

bool value_running_pct(const struct value *value, double *pct)
{
    bool starved = value->state == VALUE_NOT_COUNTED && value->enabled > 0 && value->running == 0;

    if (value->running_hidden || !(value_known(value) || starved))
        return false;
    *pct = value->enabled > 0 ? 100 * value->running / value->enabled : 100;
    return true;
}
