/* The charts of a run in an HTML report. */
#ifndef PPTOP_IO_HTML_RUN_CHARTS_H
#define PPTOP_IO_HTML_RUN_CHARTS_H

#include "core/rows/timeline.h"
#include "core/why/evidence.h"
#include "core/why/profile.h"
#include "core/why/wait_rules.h"
#include "io/report/report.h"

/* Each adds its title, and nothing at all if it has nothing to show. */
void chart_timeline(struct report *report, struct timeline *timeline, const struct columns *columns,
                    enum row_kind by);
void chart_time_split(struct report *report, const struct evidence *evidence,
                      const struct wait_rules *rules);
void chart_flame_graph(struct report *report, const struct profile *profile);

#endif
