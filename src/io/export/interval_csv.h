/* The interval CSV. */
#ifndef PPTOP_IO_INTERVAL_CSV_H
#define PPTOP_IO_INTERVAL_CSV_H

#include "core/rows/table.h"

/* The events of regions (calls, real-time, ...) that the schema has and no column shows. */
struct region_events {
    int items[EVENTS_MAX];
    size_t count;
};

struct region_events region_events_of(const struct columns *columns);

/* Untrusted text as one field, which a spreadsheet will not take for a formula. */
void csv_text(struct buffer *out, const char *text);
/* A comma, and the number if it is known. */
void csv_number(struct buffer *out, bool known, double number);
/* Their names, separated by spaces. */
void csv_flags(struct buffer *out, unsigned flags);
void csv_header(struct buffer *out, const struct columns *columns, enum row_kind by);
/* The rows as they stand in the table, which the caller may have sorted and filtered. */
void csv_rows(struct buffer *out, const struct columns *columns, const struct table *table);

#endif
