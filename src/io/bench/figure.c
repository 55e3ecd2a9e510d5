#include "io/bench/figure.h"

#include "core/rows/present.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct figure with_commas(double amount)
{
    struct figure figure;
    char digits[CELL_MAX], *to = figure.text;
    int length = snprintf(digits, sizeof digits, "%.0f", fabs(amount));

    if (amount < 0)
        *to++ = '-';
    for (int i = 0; i <= length; i++) {
        if (i > 0 && i < length && (length - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits[i];
    }
    return figure;
}

static struct figure in_bytes(double amount)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    struct figure figure;
    char digits[CELL_MAX];
    size_t step = 0;

    for (; fabs(amount) >= 999.5 && step < 4; step++)
        amount /= 1024;
    present_si(amount, digits);
    snprintf(figure.text, sizeof figure.text, "%s%s", digits, amount == 0 ? "" : units[step]);
    return figure;
}

static struct figure figure_of(double amount, const struct measure *measure, double digits_below)
{
    struct figure figure = {"-"};
    double size = fabs(amount);

    if (!isfinite(amount))
        return figure;
    if (strcmp(measure->unit, "bytes") == 0)
        return in_bytes(amount);
    if (strcmp(measure->unit, "ns") == 0)
        present_duration(amount, figure.text);
    else if (measure->decimals >= 0 && size < 1e4 && (size == 0 || size >= 0.1))
        snprintf(figure.text, sizeof figure.text, "%.*f", measure->decimals, amount);
    else if (size >= 999.5 && size < digits_below)
        return with_commas(amount);
    else
        present_si(amount, figure.text);
    return figure;
}

struct figure figure_amount(double amount, const struct measure *measure)
{
    return figure_of(amount, measure, 1e18);
}

struct figure figure_short(double amount, const struct measure *measure)
{
    return figure_of(amount, measure, 999500);
}

static struct figure with_mark(const char *mark, struct figure figure)
{
    struct figure marked;

    if (!*figure.text || strcmp(figure.text, "-") == 0)
        return figure;
    snprintf(marked.text, sizeof marked.text, "%.3s%.127s", mark, figure.text);
    return marked;
}

struct figure figure_derived(enum value_state state, struct figure figure)
{
    return with_mark(present_derived_mark(state), figure);
}

struct figure figure_level(const struct run_series *series, struct figure figure)
{
    if (series->state == VALUE_SCALED && series->crossed)
        return with_mark("*", figure);
    if (series->state == VALUE_PARTIAL && !series->unbounded)
        return with_mark(">", figure);
    return figure_derived(series->state, figure);
}

struct figure figure_mean(const struct run_series *series, const struct measure *measure,
                          bool brief)
{
    const struct value unknown = {.state = series ? series->state : VALUE_UNDEFINED};
    struct figure figure;

    if (series && series->at_most > 0)
        return with_mark(figure_glyph("≤", "<="), figure_amount(series->at_most, measure));
    if (series && series->count > 0)
        return figure_level(series,
                            (brief ? figure_short : figure_amount)(series_mean(series), measure));
    present_cell(&unknown, &(struct column){0}, NULL, RATE_NONE, figure.text);
    return figure;
}

struct figure figure_per_unit(double amount, const struct measure *measure, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    struct figure figure = {""};
    size_t step = 0;

    for (; amount > 0 && amount < (*measure->unit ? 10 : 0.1) && step < 4; step++)
        amount *= 1000;
    if (amount > 0)
        snprintf(figure.text, sizeof figure.text, "%.20s/%s%.40s",
                 figure_short(amount, measure).text, prefixes[step], unit);
    return figure;
}

struct figure figure_percent(double pct, bool sign)
{
    struct figure figure = {"-"};
    double size = fabs(pct);

    if (isfinite(pct))
        snprintf(figure.text, sizeof figure.text, sign && pct != 0 ? "%+.*f%%" : "%.*f%%",
                 size == 0 || size >= 99.95 ? 0
                 : size >= 0.995            ? 1
                                            : 2,
                 pct);
    return figure;
}

struct figure figure_change(const struct change *change)
{
    return figure_derived(change->state, figure_percent(change->pct, true));
}

struct figure figure_interval(const struct change *change)
{
    struct figure figure = {"-"};

    if (isfinite(change->low_pct) && isfinite(change->high_pct))
        snprintf(figure.text, sizeof figure.text, "%.28s to %.28s",
                 figure_percent(change->low_pct, true).text,
                 figure_percent(change->high_pct, true).text);
    return figure_derived(change->state, figure);
}

struct figure figure_subject(const struct subject *subject)
{
    struct figure figure;

    if (subject->kind == ROW_UNATTRIBUTED || subject->kind > ROW_REGION)
        snprintf(figure.text, sizeof figure.text, "%s", subject->name);
    else
        snprintf(figure.text, sizeof figure.text, "%s %s", subject_kind_name(subject),
                 subject->name);
    return figure;
}

const char *figure_glyph(const char *unicode, const char *ascii)
{
    return MB_CUR_MAX > 1 ? unicode : ascii;
}

void figure_title(struct buffer *out, const struct provenance *about)
{
    buffer_text(out, about->command ? about->command : "(unknown command)");
    if (about->label)
        buffer_format(out, "  [%s", about->label);
    for (size_t i = 0; i < about->param_count; i++)
        buffer_format(out, "%s%s=%s", i || about->label ? ", " : "  [", about->params[i].key,
                      about->params[i].value);
    buffer_text(out, about->label || about->param_count ? "]\n" : "\n");
}

bool figure_is_zero(const struct run_series *series)
{
    return series->summary.min == 0 && series->summary.max == 0;
}
