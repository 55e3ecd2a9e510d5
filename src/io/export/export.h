/* Writes each interval's table to a sink, or their summary, in one of the formats. */
#ifndef PPTOP_IO_EXPORT_H
#define PPTOP_IO_EXPORT_H

#include "core/rows/row_stats.h"
#include "io/export/interval_report.h"
#include "io/report/format.h"
#include "io/sink.h"

/* Start from all zeroes; open the sink and set the next five. */
struct exporter {
    struct sink sink;
    const struct format *format;
    const struct columns *columns;
    struct table_options options;
    bool with_cmdline;
    bool at_end; /* nothing is written before export_finish: a summary, or the final counters */
    struct table table;
    struct interval_report intervals;
    struct report report;
    struct row_stats stats;
};

bool export_interval(struct exporter *exporter, const struct model *model,
                     const struct interval *interval, struct error *error);
bool export_finish(struct exporter *exporter, struct error *error);
void export_close(struct exporter *exporter);

#endif
