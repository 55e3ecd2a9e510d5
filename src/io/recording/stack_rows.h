/* Writes a recording's stacks and samples. */
#ifndef PPTOP_IO_RECORDING_STACK_ROWS_H
#define PPTOP_IO_RECORDING_STACK_ROWS_H

#include "io/recording/row_writer.h"

/* How much of the table the file has. Start from all zeroes. */
struct stacks_written {
    size_t frames, stacks, renamed, waits;
};

/* What is new in the frame's table of stacks, and then its samples and its waits. */
void put_stack_rows(struct buffer *out, struct stacks_written *written, const struct frame *frame,
                    struct row_tally *tally);

#endif
