/* Draws the table's lines: names, values, meters and histories. */
#ifndef PPTOP_UI_TABLE_LINES_H
#define PPTOP_UI_TABLE_LINES_H

#include "ui/dashboard_state.h"

/* The total, and under it a page of rows. Returns the number of lines drawn. */
int table_lines_draw(const struct dashboard_state *dash, struct box box);
int table_lines_name_width(const struct dashboard_state *dash, const struct line *line);

#endif
