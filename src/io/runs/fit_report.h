/* The report of pptop fit. */
#ifndef PPTOP_IO_FIT_REPORT_H
#define PPTOP_IO_FIT_REPORT_H

#include "core/runs/scaling.h"
#include "io/runs/rowset.h"

void fit_text(struct buffer *out, const struct scaling *scaling);
void fit_rowset(struct rowset *rowset, const struct scaling *scaling,
                const struct notices *notices);

#endif
