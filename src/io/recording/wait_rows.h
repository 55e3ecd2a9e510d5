/* Writes a recording's waits and resident sizes. */
#ifndef PPTOP_IO_RECORDING_WAIT_ROWS_H
#define PPTOP_IO_RECORDING_WAIT_ROWS_H

#include "io/recording/row_writer.h"

/* The waits past the `*written` that the file has, then the shares and sizes. Stacks come first. */
void put_wait_rows(struct buffer *out, size_t *written, const struct frame *frame,
                   struct row_tally *tally);

#endif
