#include "core/rows/present.h"

#include "core/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static bool is_time(const struct column *column, const struct schema *schema)
{
    return !column->metric && event_is_time(&schema->events[column->event]);
}

/* The event that a region's counts are divided by, or -1. */
static int divisor_of(const struct schema *schema, enum rate rate)
{
    return rate < RATE_CALL ? -1 : schema_find(schema, rate == RATE_CALL ? "calls" : "units", 0);
}

struct value present_value(const struct row *row, const struct column *column,
                           const struct schema *schema, enum rate rate)
{
    struct value value = row_value(row, column);

    if (!column_has_rate(column, schema) || rate == RATE_NONE || !value_known(&value))
        return value;
    if (rate_is_total(rate)) {
        int divisor = divisor_of(schema, rate);
        if (divisor < 0 || !value_known(&row->values[divisor]) || row->values[divisor].amount <= 0)
            return (struct value){.state = VALUE_UNDEFINED};
        value.amount /= divisor == column->event ? 1 : row->values[divisor].amount;
        return value;
    }
    double seconds = rate == RATE_WALL ? row->seconds : row->values[EVENT_TASK_CLOCK].amount / 1e9;
    if (seconds <= 0)
        return (struct value){.state = VALUE_UNDEFINED};
    value.amount /= is_time(column, schema) ? seconds * 1e7 : seconds;
    return value;
}

void present_heading(const struct column *column, const struct schema *schema, enum rate rate,
                     char heading[HEADING_MAX])
{
    if (column->metric) {
        text_copy(heading, HEADING_MAX, column->metric->heading);
        return;
    }
    const struct event *event = &schema->events[column->event];
    static const char *const suffixes[RATES] = {"/s", "/s", "", "/call", "/unit"};
    const char *suffix =
        column->event == divisor_of(schema, rate) || event_is_of(event, GENERIC_LEVEL) ? ""
        : event_is_time(event) && !rate_is_total(rate)                                 ? "%"
                                                       : suffixes[rate];
    /* Modifiers and the number of a copy stay: INSN:u#2. */
    const char *rest = event->label + strcspn(event->label, ":#");
    snprintf(heading, HEADING_MAX, "%s%s%s", event->generic ? event->generic->heading : "",
             event->generic ? rest : event->label, suffix);
}

static int three_digit_decimals(double size)
{
    return size < 9.995 ? 2 : size < 99.95 ? 1 : 0;
}

void present_si(double amount, char text[CELL_MAX])
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t step = 0;

    for (; fabs(amount) >= 999.5 && step < 6; step++)
        amount /= 1000;
    double size = fabs(amount);
    if (step == 0 && size == floor(size))
        snprintf(text, CELL_MAX, "%d", (int)amount);
    else if (size < 0.001 || size >= 999.5)
        snprintf(text, CELL_MAX, "%.0e", amount * pow(1000, (double)step));
    else if (size < 0.9995)
        snprintf(text, CELL_MAX, "%.3f", amount);
    else
        snprintf(text, CELL_MAX, "%.*f%s", three_digit_decimals(size), amount, prefixes[step]);
}

void present_duration(double ns, char text[CELL_MAX])
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t step = 0;

    for (; fabs(ns) >= 999.5 && step < 3; step++)
        ns /= 1000;
    snprintf(text, CELL_MAX, "%.*f%s", step || ns != floor(ns) ? three_digit_decimals(fabs(ns)) : 0,
             ns, ns == 0 ? "" : units[step]);
}

void present_amount(double amount, const struct column *column, const struct schema *schema,
                    enum rate rate, char text[CELL_MAX])
{
    int decimals = column->metric ? column->metric->decimals : is_time(column, schema) ? 1 : -1;

    if (rate_is_total(rate) && is_time(column, schema))
        present_duration(amount, text);
    else if (decimals < 0 || snprintf(text, CELL_MAX, "%.*f", decimals, amount) > 7)
        present_si(amount, text);
}

const char *present_mark(enum value_state state, bool crossed, bool unbounded)
{
    static const char *const marks[VALUE_STATES] = {"",  "",    "~",      "≈", ">",
                                                    "?", "n/a", "denied", "-"};

    return crossed && state == VALUE_SCALED      ? "*"
           : unbounded && state == VALUE_PARTIAL ? "!"
                                                 : marks[state];
}

const char *present_derived_mark(enum value_state state)
{
    return state <= VALUE_PARTIAL ? present_mark(state, false, true) : "";
}

void present_cell(const struct value *value, const struct column *column,
                  const struct schema *schema, enum rate rate, char text[CELL_MAX])
{
    bool crossed = value->state == VALUE_SCALED && column_crosses_groups(column, schema);
    bool unbounded =
        value->state == VALUE_PARTIAL && (value->unbounded || formula_may_fall(&column->formula));
    char amount[CELL_MAX] = "";

    if (value_known(value))
        present_amount(value->amount, column, schema, rate, amount);
    char *end = stpcpy(text, present_mark(value->state, crossed, unbounded));
    text_copy(end, CELL_MAX - (size_t)(end - text), amount);
}

/* Not counted if the backend hides it, and undefined if the event was never enabled. */
static struct value running_of(const struct value *value)
{
    struct value pct = {.state = VALUE_UNDEFINED};

    if (value->enabled > 0 && value->running_hidden)
        pct.state = VALUE_NOT_COUNTED;
    else if (value->enabled > 0 && value_running_pct(value, &pct.amount))
        pct.state = VALUE_EXACT;
    return pct;
}

static struct value write_running(struct value pct, char text[CELL_MAX])
{
    /* Only all of the time reads as 100. */
    if (value_known(&pct))
        snprintf(text, CELL_MAX, "%.0f", pct.amount < 100 ? fmin(pct.amount, 99) : 100);
    else
        text_copy(text, CELL_MAX, pct.state == VALUE_NOT_COUNTED ? "?" : "-");
    return pct;
}

struct value present_event_running(const struct value *value, char text[CELL_MAX])
{
    return write_running(running_of(value), text);
}

struct value present_running(const struct row *row, const struct columns *columns,
                             char text[CELL_MAX])
{
    struct value lowest = {.amount = 100, .state = VALUE_UNDEFINED};

    for (size_t c = 0; c < columns->count; c++) {
        const struct formula *formula = &columns->items[c].formula;
        for (const struct step *step = formula->items; step < formula->items + formula->count;
             step++) {
            if (step->kind != STEP_EVENT || !columns->schema->plans[step->event].group)
                continue;
            struct value pct = running_of(&row->values[step->event]);
            if (pct.state == VALUE_NOT_COUNTED)
                return write_running(pct, text);
            if (value_known(&pct) && pct.amount <= lowest.amount)
                lowest = pct;
        }
    }
    return write_running(lowest, text);
}

const char *present_concern(const struct row *row, const struct column *column,
                            const struct schema *schema)
{
    enum { LONG_WAIT_PCT = 20 };
    double cpu_ns = row->values[EVENT_TASK_CLOCK].amount;

    if (!column->metric) {
        const struct value *wait = &row->values[column->event];
        /* The waits of many busy threads add up without any being long. */
        double span_ns = fmax(row->seconds * 1e9, cpu_ns + wait->amount);
        return event_account(&schema->events[column->event]) == ACCOUNT_WAIT_TIME &&
                       value_known(wait) && 100 * wait->amount > LONG_WAIT_PCT * span_ns
                   ? "high"
                   : NULL;
    }
    /* The ratios of a thread that hardly runs are noise, and cost nothing. */
    if (cpu_ns < 0.01 * row->seconds * 1e9)
        return NULL;
    struct value value = row_value(row, column);
    return !value_known(&value)                  ? NULL
           : value.amount < column->metric->low  ? "low"
           : value.amount > column->metric->high ? "high"
                                                 : NULL;
}

void present_name(struct buffer *out, const struct row *row)
{
    buffer_text(out, row->name);
    if (row_count(row) > 1)
        buffer_format(out, " ×%zu", row_count(row));
}

const char *present_help(const struct column *column, const struct schema *schema)
{
    if (column->metric)
        return *column->metric->help ? column->metric->help : column->metric->formula;
    const struct event *event = &schema->events[column->event];
    if (event->named && *event->named->help)
        return event->named->help;
    return event->generic ? event->generic->help : event->name;
}
