#include "io/bench/bench_cells.h"

#include <math.h>
#include <stdio.h>

struct report_amount measure_amount(double number, const struct measure *measure,
                                    enum digits digits)
{
    double size = fabs(number);

    if (!isfinite(number))
        return amount_text(NAN, "-");
    if (strcmp(measure->unit, "bytes") == 0)
        return amount_bytes(number);
    if (strcmp(measure->unit, "ns") == 0)
        return amount_duration(number);
    if (measure->decimals >= 0 && size < 1e4 && (size == 0 || size >= 0.1))
        return amount_text(number, "%.*f", measure->decimals, number);
    return size >= 999.5 && size < (digits == DIGITS_FEW ? 999500 : 1e18) ? amount_count(number)
                                                                          : amount_si(number);
}

struct report_amount series_marked(const struct run_series *series, struct report_amount amount)
{
    enum value_state state = series->samples.state;

    return amount_marked(state, present_mark(state, series->crossed, series->samples.unbounded),
                         amount);
}

struct report_amount measure_mean(const struct run_series *series, const struct measure *measure,
                                  enum digits digits)
{
    if (!series)
        return amount_text(NAN, "-");
    if (series->at_most > 0)
        return amount_marked(series->samples.state, unicode_or("≤", "<="),
                             measure_amount(series->at_most, measure, DIGITS_ALL));
    if (series->samples.count > 0)
        return series_marked(series, measure_amount(series_mean(series), measure, digits));
    return amount_of_column((struct value){.state = series->samples.state}, &(struct column){0},
                            NULL, RATE_NONE);
}

struct report_amount measure_per_unit(double number, const struct measure *measure,
                                      const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    double scaled = number;
    size_t step = 0;

    if (!(number > 0))
        return AMOUNT_NONE;
    for (; scaled < (*measure->unit ? 10 : 0.1) && step < 4; step++)
        scaled *= 1000;
    return amount_text(number, "%s/%s%s", measure_amount(scaled, measure, DIGITS_FEW).text,
                       prefixes[step], unit);
}

bool series_is_zero(const struct run_series *series)
{
    return series->summary.min == 0 && series->summary.max == 0;
}

struct subject_title subject_title(const struct subject *subject)
{
    bool name_says_kind = subject->kind == ROW_UNATTRIBUTED || row_kinds[subject->kind].is_unique;
    struct subject_title title;

    snprintf(title.text, sizeof title.text, "%s%s%s",
             name_says_kind ? "" : subject_kind_name(subject), name_says_kind ? "" : " ",
             subject->name);
    return title;
}

void report_runs(struct report *report, enum line_kind kind, const char *before, const char *middle,
                 const struct results *results)
{
    const struct provenance *about = &results->about;
    struct buffer notes = {0};

    if (about->label)
        buffer_format(&notes, "  [%s", about->label);
    for (size_t i = 0; i < about->param_count; i++)
        buffer_format(&notes, "%s%s=%s", notes.length ? ", " : "  [", about->params[i].key,
                      about->params[i].value);
    buffer_text(&notes, notes.length ? "]" : "");
    report_line(report, kind, "%s%zu run%s%s of %s%s", before, results->runs, plural(results->runs),
                middle, about->command ? about->command : "(unknown command)",
                buffer_string(&notes));
    buffer_free(&notes);
}

void report_change(struct report *report, const struct change *change)
{
    struct report_amount interval = amount_text(NAN, "-");

    if (!report->format->for_people) {
        report_number(report, "change_pct", change->pct);
        report_number(report, "ci_low_pct", change->low_pct);
        report_number(report, "ci_high_pct", change->high_pct);
        return;
    }
    if (isfinite(change->low_pct) && isfinite(change->high_pct))
        interval = amount_text(change->low_pct, "%.28s to %.28s",
                               amount_change(change->possible_low_pct).text,
                               amount_change(change->high_pct).text);
    report_amount(report, "CHANGE", amount_derived(change->state, amount_change(change->pct)));
    report_amount(report, "95% INTERVAL", amount_derived(change->state, interval));
}

void report_facts(struct report *report, const struct results *results)
{
    const struct provenance *about = &results->about;

    report_text(report, "command", about->command);
    report_text(report, "label", about->label);
    report_nest(report, CELL_OBJECT, "params");
    for (size_t i = 0; i < about->param_count; i++)
        report_text(report, about->params[i].key, about->params[i].value);
    report_nest(report, CELL_OBJECT_END, NULL);
    report_text(report, "processor", about->processor);
    report_number(report, "runs", (double)results->runs);
}

void report_provenance(struct report *report, const struct provenance *about)
{
    char key[128];

    if (report->format->nested)
        return;
    if (about->label)
        report_text(report, "label", about->label);
    for (size_t i = 0; i < about->param_count; i++) {
        snprintf(key, sizeof key, "param_%s", about->params[i].key);
        report_text(report, key, about->params[i].value);
    }
}
