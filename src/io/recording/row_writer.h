/* The cells of a recording's rows: what the files of the recorder share. */
#ifndef PPTOP_IO_RECORDING_ROW_WRITER_H
#define PPTOP_IO_RECORDING_ROW_WRITER_H

#include "core/buffer.h"
#include "io/recording/recording.h"

/* A frame's last row has both, so that a reader notices rows that were removed or changed. */
struct row_tally {
    uint64_t rows, check;
};

/* Text that a spreadsheet would run, trim or convert goes between apostrophes. */
void put_text(struct buffer *out, const char *raw);
/* Starts with its comma. */
void put_number(struct buffer *out, bool known, uint64_t number);
/* A row up to its key. An id of 0 is left out. */
void put_start(struct buffer *out, const char *record, uint64_t time_ns, uint64_t id);

#endif
