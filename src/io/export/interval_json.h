/* JSON Lines: an object for each row. */
#ifndef PPTOP_IO_INTERVAL_JSON_H
#define PPTOP_IO_INTERVAL_JSON_H

#include "core/rows/table.h"

#include <jansson.h>

/* An integer if it is whole; null if it is not `known` or not finite. */
json_t *jsonl_number(bool known, double number);
/* Any bytes, cleaned. */
json_t *jsonl_text(const char *text);
json_t *jsonl_flags(unsigned flags);
/* Appends the object as a line, and releases it. */
void jsonl_line(struct buffer *out, json_t *object);
void jsonl_rows(struct buffer *out, const struct columns *columns, const struct table *table);

#endif
