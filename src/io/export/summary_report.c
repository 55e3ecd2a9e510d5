#include "io/export/summary_report.h"

#include "core/memory.h"
#include "io/export/interval_report.h"
#include "io/report/format.h"

#include <stdlib.h>

enum { STATISTICS = 6, STDDEV = 5, DETAILED_LINES = 10, MARKDOWN_LINES = 25, HTML_LINES = 1500 };

static const char *const statistic_names[STATISTICS] = {"min", "median", "mean",
                                                        "p95", "max",    "stddev"};

static double statistic(const struct summary *s, size_t index)
{
    return (const double[STATISTICS]){s->min, s->median, s->mean, s->p95, s->max, s->stddev}[index];
}

static struct report_amount statistic_amount(const struct columns *columns, size_t column,
                                             const struct series *series, size_t index,
                                             enum rate rate)
{
    const struct column *shown = &columns->items[column];
    const struct summary summary = series_summary(series);
    struct value value = series_value(series, statistic(&summary, index));

    /* The deviation of lower bounds is no lower bound. */
    value.unbounded |= index == STDDEV;
    /* Nanoseconds per second read as a percentage. */
    if (rate == RATE_WALL && !shown->metric &&
        event_is_time(&columns->schema->events[shown->event]))
        value.amount /= 1e7;
    return amount_of_column(value, shown, columns->schema, rate);
}

static void put_last_cells(struct report *report, const struct row_stats *stats,
                           const struct row_stats_line *line)
{
    if (row_kinds[stats->by].of_processes)
        report_positive(report, report_name(report, "processes", "PROCESSES"), line->row.processes);
    if (stats->with_cmdline)
        report_text(report, report_name(report, "cmdline", "COMMAND"),
                    line->cmdline ? line->cmdline : "");
}

static void put_data(struct report *report, const struct row_stats *stats,
                     const struct row_stats_line *line, const char *kind)
{
    const struct columns *columns = stats->columns;

    report_table(report, 0);
    for (size_t i = 0; i < columns->count; i++) {
        const struct column *column = &columns->items[i];
        const struct summary summary = series_summary(&line->samples[i]);
        double total = value_amount(&line->totals[i]);
        report_row(report);
        report_text(report, "kind", kind);
        report_positive(report, "pid", line->row.pid);
        report_positive(report, "tid", line->row.tid);
        report_text(report, "name", line->row.name);
        report_text(report, "measure", column->name);
        report_text(report, "unit",
                    column->metric ? "" : columns->schema->events[column->event].unit);
        report_text(report, "state", value_state_name(line->totals[i].state));
        report_positive(report, "seconds", line->row.seconds);
        report_number(report, "total", total);
        report_number(report, "per_s",
                      column_has_rate(column, columns->schema) ? total / line->row.seconds : NAN);
        report_number(report, "n", (double)summary.n);
        for (size_t s = 0; s < STATISTICS; s++)
            report_number(report, statistic_names[s], statistic(&summary, s));
        report_flags(report, line->row.flags);
        report_positive(report, "sampled_seconds", line->sampled_seconds);
        put_last_cells(report, stats, line);
    }
}

static void put_totals(struct report *report, const struct columns *columns,
                       const struct row_stats_line *line)
{
    char heading[HEADING_MAX];

    report_amount(report, "REAL", amount_duration(line->row.seconds * 1e9));
    for (size_t i = 0; i < columns->count; i++) {
        present_heading(&columns->items[i], columns->schema, RATE_NONE, heading);
        report_amount(
            report, heading,
            amount_of_column(line->totals[i], &columns->items[i], columns->schema, RATE_NONE));
    }
}

static void put_samples(struct report *report, const struct columns *columns,
                        const struct row_stats_line *line)
{
    char heading[HEADING_MAX];

    for (size_t i = 0, shown = 0; i < columns->count; i++) {
        if (line->samples[i].count == 0)
            continue;
        present_heading(&columns->items[i], columns->schema, RATE_WALL, heading);
        report_row(report);
        report_positive(report, "TID", shown ? 0 : line->row.tid);
        report_text(report, "NAME", shown++ ? "" : line->row.name);
        report_text(report, "MEASURE", heading);
        report_number(report, "n", (double)line->samples[i].count);
        for (size_t s = 0; s < STATISTICS; s++)
            report_amount(report, statistic_names[s],
                          statistic_amount(columns, i, &line->samples[i], s, RATE_WALL));
    }
}

/* For a reader who has never used pptop. */
static void explain_columns(struct report *report, const struct columns *columns)
{
    char heading[HEADING_MAX];

    report_line(report, LINE_ITEM, "REAL: How long the row was measured");
    for (size_t i = 0; i < columns->count; i++) {
        present_heading(&columns->items[i], columns->schema, RATE_NONE, heading);
        report_line(report, LINE_ITEM, "%s: %s", heading,
                    present_help(&columns->items[i], columns->schema));
    }
}

/* A ticket has room for little text, and a page must open quickly however many threads ended. */
static size_t most_lines(const struct format *format)
{
    return format == &format_markdown ? MARKDOWN_LINES
           : format == &format_html   ? HTML_LINES
                                      : SIZE_MAX;
}

static void put_text(struct report *report, const struct row_stats *stats)
{
    bool times_differ = false;
    size_t left_out = 0, detailed = report->format == &format_markdown ? 0 : DETAILED_LINES;
    const char *colon = report->format->is_document ? "" : ":";

    report_line(report, LINE_TITLE, "Totals of %llu interval%s%s",
                (unsigned long long)stats->intervals, plural(stats->intervals), colon);
    report_table(report, 0);
    for (const struct row_stats_line *line = stats->items; line < stats->items + stats->count;
         line++) {
        if ((size_t)(line - stats->items) >= most_lines(report->format) &&
            row_kinds[line->row.kind].groups_threads) {
            left_out++;
            continue;
        }
        report_row(report);
        report_positive(report, "PID", line->row.pid);
        report_positive(report, "TID", line->row.tid);
        if (line->row.kind == ROW_POOL && line->row.members > 1)
            report_textf(report, "NAME", "%s ×%zu", line->row.name, line->row.members);
        else
            report_textf(report, "NAME", "%s%s", line->row.kind == ROW_REGION ? "region " : "",
                         line->row.name);
        put_totals(report, stats->columns, line);
        put_last_cells(report, stats, line);
    }
    if (left_out > 0)
        report_line(report, LINE_SENTENCE, "The total includes %zu less busy row%s.", left_out,
                    plural(left_out));
    if (report->format->is_document)
        explain_columns(report, stats->columns);
    report_empty_line(report);
    if (detailed == 0)
        report_line(report, LINE_TITLE, "How the total varied between intervals%s", colon);
    else
        report_line(report, LINE_TITLE, "Samples, one for each interval%s%s",
                    stats->count > detailed + 1 ? ", of the busiest (CSV and JSON have all)" : "",
                    colon);
    report_table(report, 0);
    for (size_t i = 0; i < stats->count; i++) {
        const struct row_stats_line *line = &stats->items[i];
        if (i >= detailed && i + 1 < stats->count)
            continue;
        put_samples(report, stats->columns, line);
        times_differ |= line->row.seconds < 0.9 * line->sampled_seconds;
    }
    if (!times_differ)
        return;
    report_empty_line(report);
    report_line(
        report, LINE_SENTENCE,
        "A total's CPU%% is of the row's own REAL time; a sample's is of a whole interval.");
}

void summary_report(struct report *report, const struct row_stats *stats)
{
    if (report->format->for_people)
        put_text(report, stats);
    for (size_t i = 0; !report->format->for_people && i < stats->count; i++)
        put_data(report, stats, &stats->items[i], row_kind_name(stats->items[i].row.kind));
}

/* How far the highest lies above the mean. */
static struct report_amount imbalance(const struct series *totals)
{
    const struct summary summary = series_summary(totals);
    double pct = 100 * (summary.max / summary.mean - 1);

    return summary.mean > 0 ? amount_derived(totals->state, amount_text(pct, "+%.1f%%", pct))
                            : amount_text(NAN, "-");
}

static void put_spread(struct report *report, const struct columns *columns,
                       const struct series *totals)
{
    for (size_t s = 0; s <= STATISTICS; s++) {
        report_row(report);
        report_textf(report, "", "(%s)", s < STATISTICS ? statistic_names[s] : "max over mean");
        report_amount(report, "", AMOUNT_NONE);
        for (size_t i = 0; i < columns->count; i++)
            report_amount(report, "",
                          s < STATISTICS ? statistic_amount(columns, i, &totals[i], s, RATE_NONE)
                                         : imbalance(&totals[i]));
    }
}

void summary_report_recordings(struct report *report, const struct row_stats *stats)
{
    const struct columns *columns = stats->columns;
    struct series samples[COLUMNS_MAX] = {0};
    struct value states[COLUMNS_MAX];
    const struct row_stats_line spread = {.row.name = "", .samples = samples, .totals = states};

    report_table(report, 0);
    for (const struct row_stats_line *line = stats->items; line < stats->items + stats->count;
         line++) {
        for (size_t i = 0; i < columns->count; i++)
            series_add(&samples[i], &line->totals[i]);
        if (!report->format->for_people) {
            put_data(report, stats, line, "recording");
            continue;
        }
        report_row(report);
        report_text(report, "RECORDING", line->row.name);
        put_totals(report, columns, line);
    }
    for (size_t i = 0; i < columns->count; i++)
        states[i] = (struct value){
            .amount = NAN, .state = samples[i].count ? samples[i].state : VALUE_NOT_COUNTED};
    if (report->format->for_people)
        put_spread(report, columns, samples);
    else
        put_data(report, stats, &spread, "spread");
    for (size_t i = 0; i < columns->count; i++)
        series_free(&samples[i]);
}
