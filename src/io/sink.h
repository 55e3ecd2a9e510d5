/* Where output goes. A file only ever holds whole writes. */
#ifndef PPTOP_IO_SINK_H
#define PPTOP_IO_SINK_H

#include "core/buffer.h"
#include "core/error.h"

#include <sys/types.h>

/* All zeroes is a closed one. */
struct sink {
    char *name;
    int fd;
    bool owned, created, begun;
    off_t length;
};

/* "-" is standard output. An existing file keeps its contents until the first write. */
bool sink_open(struct sink *sink, const char *path, struct error *error);
/* Fails with `error->code` EEXIST rather than overwrite. */
bool sink_create(struct sink *sink, const char *path, struct error *error);
void sink_open_stream(struct sink *sink, int fd);
/* Empties the buffer. `error->code` is EPIPE if the reader has gone. */
bool sink_write(struct sink *sink, struct buffer *text, struct error *error);
/* Removes a file that it created and never wrote to. */
void sink_close(struct sink *sink);

#endif
