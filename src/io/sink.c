#include "io/sink.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool open_file(struct sink *sink, const char *path, int flags, struct error *error)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, 0666);

    if (fd < 0)
        return error_set(error, ERROR_SYSTEM,
                         "cannot write %s: %s; name a file in a folder that you may write to", path,
                         strerror(errno));
    *sink =
        (struct sink){.name = mem_string(path), .fd = fd, .owned = true, .created = flags & O_EXCL};
    return true;
}

bool sink_create(struct sink *sink, const char *path, struct error *error)
{
    return open_file(sink, path, O_CREAT | O_EXCL, error);
}

bool sink_open(struct sink *sink, const char *path, struct error *error)
{
    /* Opened anew, these would write over what the shell has appended. */
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        sink_open_stream(sink, STDOUT_FILENO);
    else if (strcmp(path, "/dev/stderr") == 0)
        sink_open_stream(sink, STDERR_FILENO);
    else
        return sink_create(sink, path, error) ||
               (error->code == EEXIST && open_file(sink, path, O_CREAT, error));
    return true;
}

void sink_open_stream(struct sink *sink, int fd)
{
    *sink = (struct sink){
        .name = mem_string(fd == STDOUT_FILENO ? "standard output" : "standard error"), .fd = fd};
}

static bool write_all(int fd, const char *data, size_t size)
{
    while (size > 0) {
        ssize_t written = write(fd, data, size);
        if (written >= 0) {
            data += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            /* A launched program may have made a stream that it shares non-blocking. */
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

/* Pipes and devices cannot be cut, and need not be. */
static bool cut_back(const struct sink *sink)
{
    return !sink->owned || ftruncate(sink->fd, sink->length) == 0 || errno == EINVAL;
}

bool sink_write(struct sink *sink, struct buffer *text, struct error *error)
{
    bool ok = (sink->begun || cut_back(sink)) && write_all(sink->fd, text->data, text->length);

    sink->begun = true;
    if (ok) {
        sink->length += (off_t)text->length;
    } else {
        error_set(error, ERROR_SYSTEM, "cannot write %s: %s%s", sink->name, strerror(errno),
                  errno == ENOSPC || errno == EDQUOT ? "; free some space, or write elsewhere"
                                                     : "");
        cut_back(sink);
    }
    text->length = 0;
    return ok;
}

void sink_close(struct sink *sink)
{
    if (sink->owned)
        close(sink->fd);
    if (sink->created && !sink->begun)
        unlink(sink->name);
    free(sink->name);
    *sink = (struct sink){0};
}
