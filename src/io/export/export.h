/* Writes each interval's table to a sink, or their summary, in one of the formats. */
#ifndef PPTOP_IO_EXPORT_H
#define PPTOP_IO_EXPORT_H

#include "core/rows/row_stats.h"
#include "io/export/interval_report.h"
#include "io/export/overview.h"
#include "io/export/trace.h"
#include "io/report/format.h"
#include "io/run_facts.h"
#include "io/sink.h"

/* Start from all zeroes; open the sink and set the members up to `overview`. */
struct exporter {
    struct sink sink;
    const struct format *format;
    const struct columns *columns;
    struct table_options options;
    bool with_cmdline;
    bool at_end; /* nothing is written before export_finish: a summary, or the final counters */
    const struct run_facts *facts; /* may be NULL */
    struct overview *overview;     /* for a document, else NULL; the exporter frees it */
    struct table table;
    struct interval_report intervals;
    struct report report;
    struct row_stats stats;
    struct trace trace;
};

bool export_interval(struct exporter *exporter, const struct model *model,
                     const struct interval *interval, struct error *error);
/* In place of the other two, where a command writes its own report into a document. */
void export_observe(struct exporter *exporter, const struct model *model,
                    const struct interval *interval);
bool export_finish(struct exporter *exporter, struct error *error);
void export_close(struct exporter *exporter);

#endif
