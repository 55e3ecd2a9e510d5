#include "io/export/export.h"

#include "io/export/prometheus.h"
#include "io/export/summary_report.h"

static bool write_counters(struct exporter *exporter, struct error *error)
{
    prometheus_write(&exporter->report.out, &exporter->stats,
                     sink_is_file(&exporter->sink) ? exporter->sink.name : NULL);
    return sink_replace(&exporter->sink, &exporter->report.out, error);
}

bool export_interval(struct exporter *exporter, const struct model *model,
                     const struct interval *interval, struct error *error)
{
    const struct format *format = exporter->format;
    struct table_options options = exporter->options;

    options.with_parts = true;
    options.active_only &= !exporter->at_end && !format->of_intervals;
    options.with_idle_unattributed = exporter->at_end && !format->of_intervals;
    table_build(&exporter->table, model, interval, options);
    exporter->report.format = format;
    exporter->stats.columns = exporter->intervals.columns = exporter->columns;
    exporter->stats.with_cmdline = exporter->intervals.with_cmdline = exporter->with_cmdline;
    exporter->intervals.clock = exporter->facts ? &exporter->facts->clock : NULL;
    if (exporter->overview)
        overview_add(exporter->overview, model, &exporter->table);
    if (format == &format_trace) {
        exporter->trace.columns = exporter->columns;
        trace_add(&exporter->trace, &exporter->report.out, model, &exporter->table);
        return sink_write(&exporter->sink, &exporter->report.out, error);
    }
    if (format == &format_prometheus) {
        prometheus_add(&exporter->stats, &exporter->table);
        return exporter->at_end || write_counters(exporter, error);
    }
    if (exporter->at_end) {
        row_stats_add(&exporter->stats, &exporter->table);
        return true;
    }
    if (format->for_people)
        table_sort_by_cpu(&exporter->table);
    /* A file that was emptied by log rotation gets its header again. */
    if (sink_is_empty(&exporter->sink))
        exporter->report.rows = 0;
    interval_report_add(&exporter->intervals, &exporter->report, &exporter->table);
    return sink_write(&exporter->sink, &exporter->report.out, error);
}

void export_observe(struct exporter *exporter, const struct model *model,
                    const struct interval *interval)
{
    table_build(&exporter->table, model, interval, exporter->options);
    overview_add(exporter->overview, model, &exporter->table);
}

bool export_finish(struct exporter *exporter, struct error *error)
{
    if (exporter->table.count == 0)
        return true;
    if (exporter->format == &format_prometheus)
        return !exporter->at_end || write_counters(exporter, error);
    if (exporter->overview) {
        overview_findings(exporter->overview, &exporter->report);
        overview_charts(exporter->overview, &exporter->report);
    }
    if (exporter->format == &format_trace) {
        trace_finish(&exporter->trace, &exporter->report.out);
    } else if (exporter->at_end) {
        row_stats_finish(&exporter->stats, exporter->options.active_only);
        summary_report(&exporter->report, &exporter->stats);
    }
    report_end(&exporter->report);
    return exporter->report.out.length == 0 ||
           sink_write(&exporter->sink, &exporter->report.out, error);
}

void export_close(struct exporter *exporter)
{
    sink_close(&exporter->sink);
    table_free(&exporter->table);
    interval_report_free(&exporter->intervals);
    report_free(&exporter->report);
    row_stats_free(&exporter->stats);
    overview_free(exporter->overview);
    trace_free(&exporter->trace);
}
