/* Aligned text tables for reports, on libsmartcols. */
#ifndef PPTOP_IO_GRID_H
#define PPTOP_IO_GRID_H

#include "core/buffer.h"

#include <stdbool.h>

struct grid;

struct grid *grid_create(void);
/* With its columns: "<NAME|>COUNT" is one aligned to the left and one to the right. */
struct grid *grid_create_with(const char *layout);
/* One space between columns, not two. */
void grid_tighten(struct grid *grid);
/* Add all the columns before the first row. Without any heading there is no heading line. */
void grid_column(struct grid *grid, const char *heading, bool right_aligned);
void grid_row(struct grid *grid);
/* Fills the row's next cell. */
void grid_cell(struct grid *grid, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Appends the table to `out`, and frees the grid. */
void grid_finish(struct grid *grid, struct buffer *out);

#endif
