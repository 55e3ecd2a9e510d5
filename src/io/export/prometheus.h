/* Prometheus's text format. Counters are summed by label, so a renamed thread never lowers one. */
#ifndef PPTOP_IO_PROMETHEUS_H
#define PPTOP_IO_PROMETHEUS_H

#include "core/rows/table.h"

enum {
    PROMETHEUS_POOLS_MAX = 256, /* further names are added to "(other)" */
    PROMETHEUS_ROWS_MAX = 10000,
    PROMETHEUS_LINGER_S = 300, /* an ended thread or process stays until it has been scraped */
};

/* Start from all zeroes. */
struct prometheus {
    struct prometheus_row *items; /* by labels */
    size_t count, capacity;
    size_t event_count;
    uint64_t end_ns;
};

void prometheus_add(struct prometheus *prometheus, const struct table *table);
/* `path`, which may be NULL, gives the label that keeps the files of one folder apart. */
void prometheus_write(struct buffer *out, const struct prometheus *prometheus,
                      const struct columns *columns, const char *path);
void prometheus_free(struct prometheus *prometheus);

#endif
