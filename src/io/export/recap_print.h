/* The report of --summary, in each format. */
#ifndef PPTOP_IO_RECAP_PRINT_H
#define PPTOP_IO_RECAP_PRINT_H

#include "core/recap.h"

void recap_text(struct buffer *out, const struct recap *recap);
void recap_csv(struct buffer *out, const struct recap *recap);
void recap_json(struct buffer *out, const struct recap *recap);

#endif
