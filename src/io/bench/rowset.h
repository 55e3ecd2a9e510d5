/* A report for programs: rows with the same keys, as CSV or as one JSON document. */
#ifndef PPTOP_IO_BENCH_ROWSET_H
#define PPTOP_IO_BENCH_ROWSET_H

#include "core/bench/verdict.h"

#include <jansson.h>

/* Set the first two. */
struct rowset {
    struct buffer *out;
    bool json;
    struct buffer header, row;
    size_t rows, cells;
};

/* In JSON, `about` and the notices stand beside "rows". Takes over `about`. */
void rowset_begin(struct rowset *rowset, json_t *about, const struct notices *notices);
/* The text must be clean. NULL or "" is an empty cell, and null in JSON. */
void rowset_text(struct rowset *rowset, const char *key, const char *text);
/* So is a number that is not finite. */
void rowset_number(struct rowset *rowset, const char *key, double number);
void rowset_end_row(struct rowset *rowset);
void rowset_change(struct rowset *rowset, const struct change *change);
/* One cell with all the parameters, for rows that may have different ones. */
void rowset_params(struct rowset *rowset, const struct provenance *about);
/* The label and each parameter, which CSV has no other place for. */
void rowset_provenance(struct rowset *rowset, const struct provenance *about);
void rowset_end(struct rowset *rowset);

/* The command, label, parameters, processor and number of runs. */
json_t *rowset_describe(const struct results *results);

#endif
