/* An interval as a plain-text table, busiest row first. */
#ifndef PPTOP_IO_INTERVAL_TEXT_H
#define PPTOP_IO_INTERVAL_TEXT_H

#include "core/rows/table.h"

/* Sorts the table. */
void interval_text(struct buffer *out, const struct columns *columns, struct table *table);

#endif
