/* What table.c and table_parts.c share. No other file includes this. */
#ifndef PPTOP_CORE_ROWS_TABLE_PRIVATE_H
#define PPTOP_CORE_ROWS_TABLE_PRIVATE_H

#include "core/rows/row.h"

struct table;

/* These return values for all the table's events, which last until it is built again. */
struct value *table_new_values(struct table *table);
const struct value *table_padded(struct table *table, const struct value *values, size_t known);
/* NULL for a task that never ran. */
const struct value *table_task_totals(struct table *table, const struct model *model,
                                      const struct task *task);

void table_add_whole_row(struct table *table, enum row_kind kind, const struct value *values);
void table_add_region_rows(struct table *table, const struct model *model);
void table_add_gc_rows(struct table *table, const struct model *model);

#endif
