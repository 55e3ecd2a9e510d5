/* The sentence about the largest of the metrics that have `advice`, which are shares of 100. */
#ifndef PPTOP_CORE_ROWS_ADVICE_H
#define PPTOP_CORE_ROWS_ADVICE_H

#include "core/rows/row.h"

/* A metric's value; its state is not a known one if it was not measured. */
typedef struct value advice_lookup(const void *context, const struct metric *metric);

/* Appends "55% of the ...". False, with nothing written, unless one share is surely the largest. */
bool advice_write(struct buffer *out, const struct catalog *catalog, advice_lookup *lookup,
                  const void *context);
/* The same for the columns of a row. */
bool advice_for_row(struct buffer *out, const struct row *row, const struct columns *columns);

#endif
