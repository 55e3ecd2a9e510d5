/* Prometheus's text format. Counters are summed by label, so a renamed thread never lowers one. */
#ifndef PPTOP_IO_EXPORT_PROMETHEUS_H
#define PPTOP_IO_EXPORT_PROMETHEUS_H

#include "core/rows/row_stats.h"

void prometheus_add(struct row_stats *stats, const struct table *table);
/* `path`, which may be NULL, gives the label that keeps the files of one folder apart. */
void prometheus_write(struct buffer *out, const struct row_stats *stats, const char *path);

#endif
