#include "io/bench/perf_lines.h"

#include "core/memory.h"
#include "io/bench/perf_ratios.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* One line's figures. */
struct line {
    double time;        /* NAN for whole runs */
    const char *thread; /* or NULL */
    int tid;
    const struct column *column;
    struct value value;
    double variance_pct;
    const struct value *events; /* all of the row's */
    double seconds;
};

static bool is_duration(const struct column *column)
{
    return column->metric && strcmp(column->name, METRIC_DURATION) == 0;
}

void perf_lines_choose(struct perf_lines *lines, const char *const *metrics, size_t metric_count,
                       bool all_metrics)
{
    for (size_t i = 0; i < lines->columns->count; i++) {
        const struct column *column = &lines->columns->items[i];
        bool shown = !column->metric || is_duration(column) || (all_metrics && i != COLUMN_CPU);
        for (size_t named = 0; named < metric_count; named++)
            shown |= strcasecmp(metrics[named], column->name) == 0;
        if (shown)
            lines->items[lines->count++] = column;
    }
}

void perf_lines_begin(struct report *report, const struct perf_lines *lines)
{
    report->separator = lines->separator;
    report->started = lines->started;
    report_table(report, TABLE_STREAMED);
}

/* A second event or thread of the same name has "#2" after it, and in perf's output does not. */
static int without_copy_number(const char *name)
{
    const char *mark = strrchr(name, '#');

    return mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")] ? (int)(mark - name)
                                                                        : (int)strlen(name);
}

static void put_perf_name(struct report *report, const struct perf_lines *lines,
                          const struct column *column, const struct event *event)
{
    const unsigned both = MODE_USER | MODE_KERNEL;
    bool gets_u = lines->user_only && (!event || !event->modes || (event->modes & both) == both);

    report_textf(report, "event", "%.*s%s", without_copy_number(column->name), column->name,
                 !gets_u                       ? ""
                 : strpbrk(column->name, ":/") ? "u"
                                               : ":u");
}

static void put_perf_ratio(struct report *report, struct perf_ratio ratio)
{
    report_amount(report, "metric-value",
                  isnan(ratio.number)
                      ? AMOUNT_NONE
                      : amount_text(ratio.number, "%.*f", ratio.decimals, ratio.number));
    report_text(report, "metric-unit", ratio.unit);
}

/* Time that was missed counts as time in which the event was not running. */
static double running_pct(const struct value *value)
{
    double whole = value_known(value) ? value->enabled + value->missed : value->enabled;

    return value->running < whole ? fmin(100 * value->running / whole, 99.99) : 100;
}

static void put_perf_count(struct report *report, const struct perf_lines *lines,
                           const struct line *line)
{
    const struct value *value = &line->value;
    int index = line->column->metric ? -1 : line->column->event;
    const struct event *event = index < 0 ? NULL : &lines->columns->schema->events[index];
    bool is_clock = event && event->generic && event->generic->account == ACCOUNT_CPU_TIME;
    double amount = value->amount / (is_clock ? 1e6 : 1);
    /* The times of threads and of the inherited total may both be in a sum. */
    double running = fmin(value->running, value_amount(&line->events[EVENT_TASK_CLOCK]));
    double runtime = !value_known(value) ? 0 : event ? running : value->amount;
    int decimals = is_clock || (event && event->scale != floor(event->scale)) ? 2 : 0;

    if (value_known(value))
        report_amount(report, "counter-value", amount_text(amount, "%.*f", decimals, amount));
    else
        report_text(report, "counter-value",
                    value->state == VALUE_UNSUPPORTED || value->state == VALUE_DENIED
                        ? "<not supported>"
                        : "<not counted>");
    report_text(report, "unit", is_clock ? "msec" : event ? event->unit : "ns");
    put_perf_name(report, lines, line->column, event);
    if (lines->has_variance)
        report_amount(report, "variance",
                      amount_text(line->variance_pct, "%.2f%s", line->variance_pct,
                                  report->format->nested ? "" : "%"));
    report_amount(report, "event-runtime", amount_text(runtime, "%.0f", runtime));
    report_amount(report, "pcnt-running", amount_text(0, "%.2f", running_pct(value)));
    put_perf_ratio(report, perf_ratio_of(lines->columns, index, line->events, line->seconds));
}

static void put_perf_line(struct report *report, const struct perf_lines *lines,
                          const struct line *line)
{
    bool is_json = report->format->nested;

    if (!isnan(line->time))
        report_amount(report, "interval", amount_text(0, "%*.9f", is_json ? 0 : 16, line->time));
    else if (lines->marks_summary && !is_json)
        report_textf(report, "interval", "%16s", "summary");
    if (line->thread)
        report_textf(report, "thread", "%s-%d", line->thread, line->tid);
    if (!line->column->metric || is_duration(line->column)) {
        put_perf_count(report, lines, line);
        return;
    }
    /* A further metric has a line with all the fields before it empty. */
    for (int field = 0; !is_json && field < 5 + lines->has_variance; field++)
        report_text(report, "", NULL);
    bool is_known = value_known(&line->value);
    put_perf_ratio(report, (struct perf_ratio){value_amount(&line->value), 3,
                                               is_known ? line->column->name : ""});
}

/* For pptop's own formats, which only intervals reach this way. */
static void put_own_line(struct report *report, const struct perf_lines *lines,
                         const struct line *line)
{
    const struct column *column = line->column;
    const struct schema *schema = lines->columns->schema;
    struct report_amount amount = amount_of_column(line->value, column, schema, RATE_NONE);
    bool is_total = isnan(line->time);
    double pct;

    if (report->format->for_people) {
        amount.width = 12;
        report_amount(report, "TIME",
                      is_total ? amount_text(NAN, "total") : amount_text(0, "%.3f", line->time));
        report_amount(report, "VALUE", amount);
        if (line->thread)
            report_textf(report, "MEASURE", "%s of %s (%d)", column->name, line->thread, line->tid);
        else
            report_text(report, "MEASURE", column->name);
        return;
    }
    report_cell(report, &(struct report_cell){CELL_SECONDS, "time", .number = line->time});
    report_positive(report, "tid", line->tid);
    report_text(report, "name", line->thread);
    report_text(report, "measure", column->name);
    report_text(report, "unit", column->metric ? "" : schema->events[column->event].unit);
    report_number(report, "value", value_amount(&line->value));
    report_number(report, "running_pct", value_running_pct(&line->value, &pct) ? pct : NAN);
    report_text(report, "state", value_state_name(line->value.state));
}

static void put_line(struct report *report, const struct perf_lines *lines, struct line line)
{
    struct value nothing[EVENTS_MAX];

    /* Counting was disabled for all of the time. */
    if (line.seconds <= SECONDS_OF_NO_TIME && line.value.state <= VALUE_NOT_COUNTED &&
        line.value.amount == 0) {
        line.value = (struct value){.state = VALUE_NOT_COUNTED};
        for (size_t i = 0; i < EVENTS_MAX; i++)
            nothing[i] = line.value;
        line.events = nothing;
    }
    report_row(report);
    (report->format->of_perf ? put_perf_line : put_own_line)(report, lines, &line);
    report_end_row(report);
}

static bool has_lines(const struct perf_lines *lines, enum row_kind kind)
{
    return lines->per_thread ? kind == ROW_THREAD || kind == ROW_UNATTRIBUTED : kind == ROW_TOTAL;
}

void perf_lines_interval(struct report *report, const struct perf_lines *lines,
                         const struct model *model, const struct interval *interval, double time)
{
    struct table table = {0};

    table_build(&table, model, interval, (struct table_options){.active_only = !lines->per_thread});
    table_sort_by_cpu(&table);
    for (size_t i = 0; i < lines->count; i++)
        for (const struct row *row = table.items; row < table.items + table.count; row++)
            if (has_lines(lines, row->kind))
                put_line(report, lines,
                         (struct line){time, lines->per_thread ? row->name : NULL, row->tid,
                                       lines->items[i], row_value(row, lines->items[i]), 0,
                                       row->values, row->seconds});
    table_free(&table);
}

static struct value mean_value(const struct run_series *series)
{
    if (!series || series->samples.count == 0)
        return (struct value){.state = series ? series->samples.state : VALUE_NOT_COUNTED};
    double runs = (double)series->samples.count;
    return (struct value){series->summary.mean,       series->sum.enabled / runs,
                          series->sum.running / runs, series->sum.missed / runs,
                          series->samples.state,      .running_hidden = series->sum.running_hidden};
}

static void put_mean(struct report *report, const struct perf_lines *lines,
                     const struct results *results, const struct subject *subject,
                     const struct column *column)
{
    const struct run_series *series =
        subject_series(subject, results_find_measure(results, column->name));
    double real_ns =
        series_mean(subject_series(subject, results_find_measure(results, MEASURE_REAL_TIME)));
    /* As in perf: the standard error of the mean. */
    double variance_pct = series
                              ? statistics_part_pct(series->summary.stddev, series->summary.mean) /
                                    sqrt((double)series->summary.n)
                              : NAN;
    struct value events[EVENTS_MAX];
    char name[TASK_NAME_MAX];

    for (size_t i = 0; i < results->measures.count; i++)
        if (results->measures.items[i].event >= 0)
            events[results->measures.items[i].event] = mean_value(subject_series(subject, (int)i));
    snprintf(name, sizeof name, "%.*s", without_copy_number(subject->name), subject->name);
    put_line(report, lines,
             (struct line){NAN, lines->per_thread ? name : NULL, subject->tid, column,
                           mean_value(series), isfinite(variance_pct) ? variance_pct : 0, events,
                           real_ns / 1e9});
}

void perf_lines_results(struct report *report, const struct perf_lines *lines,
                        const struct results *results, const struct subject *focus)
{
    for (size_t i = 0; i < lines->count; i++) {
        for (size_t s = 0; s < results->subjects.count; s++) {
            const struct subject *subject = results->subjects.items[s];
            if (lines->per_thread ? has_lines(lines, subject->kind) : subject == focus)
                put_mean(report, lines, results, subject, lines->items[i]);
        }
    }
}
