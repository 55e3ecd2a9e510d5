/* Where output goes. A file only ever holds whole writes, and has one writer at a time. */
#ifndef PPTOP_IO_SINK_H
#define PPTOP_IO_SINK_H

#include "core/buffer.h"
#include "core/error.h"

#include <sys/stat.h>

/* All zeroes is a closed one. */
struct sink {
    /* These may be set once it is open. */
    bool keeps_old; /* a file's old contents stay until sink_commit; writes go to a draft */
    bool queues;    /* what a slow reader has not taken waits in memory */
    bool hurried;   /* pptop was asked to end, so a stalled reader is not waited for */

    char *name;
    char *draft; /* the name of the file that is written in its place, or NULL */
    int fd;
    int lock_fd;        /* of the file at `name`, if that is a regular one */
    struct stat status; /* when it was opened */
    bool owned, created, begun, failed;
    struct buffer queue;
    size_t sent; /* of the queue */
};

/* "-" is standard output. An existing file keeps its contents until the first write. */
bool sink_open(struct sink *sink, const char *path, struct error *error);
/* The same, but a file keeps its contents, and may have other such writers. */
bool sink_open_appending(struct sink *sink, const char *path, struct error *error);
/* Fails with `error->code` EEXIST rather than overwrite. */
bool sink_create(struct sink *sink, const char *path, struct error *error);
void sink_open_stream(struct sink *sink, int fd);
/* Fails if the sink is the regular file `input`, which may be NULL, or "-" for standard input. */
bool sink_spares(const struct sink *sink, const char *input, struct error *error);
/* Whether it is a regular file that pptop opened by name. */
bool sink_is_file(const struct sink *sink);
/* Whether the next write is its first, or the first since something else emptied the file. */
bool sink_is_empty(const struct sink *sink);
/* Whether it writes to the same file, pipe or terminal as `fd`. */
bool sink_shares(const struct sink *sink, int fd);
/*
 * Empties the buffer. Unless the sink queues, a slow reader is waited for, but only briefly once
 * the sink is hurried or a signal to end is pending. `error->code` is EPIPE if the reader has gone,
 * and ETIME if it has stalled.
 */
bool sink_write(struct sink *sink, struct buffer *text, struct error *error);
/* Writes what is queued, in the same way. */
bool sink_flush(struct sink *sink, struct error *error);
/* Puts the draft, if there is one, in the place of the old file. */
bool sink_commit(struct sink *sink, struct error *error);
/* Makes the text the file's whole contents in one step. To anything but a file, it is a write. */
bool sink_replace(struct sink *sink, struct buffer *text, struct error *error);
/* Removes a file that it created and never wrote to. A draft that holds anything stays. */
void sink_close(struct sink *sink);

#endif
