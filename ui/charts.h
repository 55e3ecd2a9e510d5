/* The time chart and the histogram of the selected row's chosen column. */
#ifndef PPTOP_UI_CHARTS_H
#define PPTOP_UI_CHARTS_H

#include "ui/dashboard_state.h"

/* The statistics must be up to date. */
void charts_draw(const struct dashboard_state *dash, const struct row *row, struct box box);

#endif
