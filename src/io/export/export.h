/* Writes each interval's table to a sink, or their summary, in one of the formats. */
#ifndef PPTOP_IO_EXPORT_H
#define PPTOP_IO_EXPORT_H

#include "core/rows/summary_report.h"
#include "io/export/prometheus.h"
#include "io/sink.h"

enum format { FORMAT_BY_NAME, FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_PROMETHEUS };

bool format_parse(const char *name, enum format *format, struct error *error);
/* Replaces FORMAT_BY_NAME by what the ending of `path`, which may be NULL, suggests. */
enum format format_for(enum format format, const char *path);

/* Start from all zeroes; open the sink and set the next four. */
struct exporter {
    struct sink sink;
    enum format format;
    const struct columns *columns;
    struct table_options options;
    bool at_end; /* nothing is written before export_finish: a summary, or the final counters */
    struct table table;
    struct buffer text;
    struct row_stats stats;
    struct prometheus prometheus;
};

bool export_interval(struct exporter *exporter, const struct model *model,
                     const struct interval *interval, struct error *error);
bool export_finish(struct exporter *exporter, struct error *error);
/* In any format but Prometheus's. */
bool export_summary_report(struct exporter *exporter, const struct summary_report *report,
                           struct error *error);
void export_close(struct exporter *exporter);

#endif
