#include "io/report/amount.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct report_amount amount_text(double number, const char *format, ...)
{
    struct report_amount amount = {.number = number};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(amount.text, sizeof amount.text, format, arguments);
    va_end(arguments);
    return amount;
}

struct report_amount amount_count(double count)
{
    struct report_amount digits = amount_text(count, "%.0f", count), amount = {.number = count};
    size_t length = strnlen(digits.text, CELL_MAX), first = *digits.text == '-';
    char *to = amount.text;

    for (size_t i = 0; i < length; i++) {
        if (i > first && (length - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits.text[i];
    }
    return amount;
}

struct report_amount amount_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double scaled = bytes;
    size_t step = 0;

    for (; fabs(scaled) >= 999.5 && step < 4; step++)
        scaled /= 1024;
    return amount_text(bytes, "%s%s", amount_si(scaled).text, bytes == 0 ? "" : units[step]);
}

struct report_amount amount_duration(double ns)
{
    struct report_amount amount = {.number = ns};

    present_duration(ns, amount.text);
    return amount;
}

struct report_amount amount_si(double number)
{
    struct report_amount amount = {.number = number};

    present_si(number, amount.text);
    return amount;
}

struct report_amount amount_percent(double pct)
{
    double size = fabs(pct);
    int decimals = size == 0 || size >= 99.95 ? 0 : size >= 0.995 ? 1 : 2;

    return isfinite(pct) ? amount_text(pct, "%.*f%%", decimals, pct) : amount_text(NAN, "-");
}

struct report_amount amount_change(double pct)
{
    return amount_marked(VALUE_EXACT, pct > 0 ? "+" : "", amount_percent(pct));
}

struct report_amount amount_of_column(struct value value, const struct column *column,
                                      const struct schema *schema, enum rate rate)
{
    struct report_amount amount = {.number = value_amount(&value), .state = value.state};

    present_cell(&value, column, schema, rate, amount.text);
    return amount;
}

struct report_amount amount_marked(enum value_state state, const char *mark,
                                   struct report_amount amount)
{
    if (isfinite(amount.number))
        amount = amount_text(amount.number, "%s%s", mark, amount.text);
    amount.state = state;
    return amount;
}

struct report_amount amount_derived(enum value_state state, struct report_amount amount)
{
    return amount_marked(state, present_derived_mark(state), amount);
}

const char *unicode_or(const char *unicode, const char *ascii)
{
    return MB_CUR_MAX > 1 ? unicode : ascii;
}
