/* The `host` and `competitor` rows of a recording. */
#ifndef PPTOP_IO_RECORDING_HOST_ROWS_H
#define PPTOP_IO_RECORDING_HOST_ROWS_H

#include "io/recording/reader_rows.h"
#include "io/recording/row_writer.h"

void put_host_rows(struct buffer *out, const struct frame *frame, struct row_tally *tally);
row_taker reader_take_host, reader_take_competitor;

#endif
