/* Where output goes. A file only ever holds whole writes. */
#ifndef PPTOP_IO_SINK_H
#define PPTOP_IO_SINK_H

#include "core/buffer.h"
#include "core/error.h"

#include <sys/stat.h>

/* All zeroes is a closed one. */
struct sink {
    char *name;
    int fd;
    struct stat status; /* when it was opened */
    bool owned, created, begun, failed;
    bool hurried; /* pptop was asked to end, so a reader that has stalled is not waited for */
    off_t length;
};

/* "-" is standard output. An existing file keeps its contents until the first write. */
bool sink_open(struct sink *sink, const char *path, struct error *error);
/* The same for a name that the user gave, in which %h, %p and %q{VAR} are replaced. */
bool sink_open_pattern(struct sink *sink, const char *pattern, struct error *error);
/* Fails with `error->code` EEXIST rather than overwrite. */
bool sink_create(struct sink *sink, const char *path, struct error *error);
void sink_open_stream(struct sink *sink, int fd);
/* Fails if the sink is the regular file at `input`, which may be NULL, or "-" for standard input.
 */
bool sink_spares(const struct sink *sink, const char *input, struct error *error);
/* Whether it is a regular file that pptop opened by name. */
bool sink_is_file(const struct sink *sink);
/* Whether it writes to the same file, pipe or terminal as `fd`. */
bool sink_shares(const struct sink *sink, int fd);
/*
 * Empties the buffer. `error->code` is EPIPE if the reader has gone. A slow reader is waited for,
 * but only briefly once the sink is hurried or a signal to end is pending.
 */
bool sink_write(struct sink *sink, struct buffer *text, struct error *error);
/* Makes the text the file's whole contents in one step. To anything but a file, it is a write. */
bool sink_replace(struct sink *sink, struct buffer *text, struct error *error);
/* Removes a file that it created and never wrote to. */
void sink_close(struct sink *sink);

#endif
