#include "io/sink.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { WAKE_MS = 100, HURRIED_WAKES = 20, QUEUE_MAX = 64 << 20 };
/* With O_APPEND, a file that logrotate empties gets no hole. */
enum { OPEN_FLAGS = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY };

static bool is_same(const struct sink *sink, const struct stat *other)
{
    return sink->name && sink->status.st_dev == other->st_dev &&
           sink->status.st_ino == other->st_ino;
}

/* False if another writer has the lock. Not flock(), which a script may hold around pptop. */
static bool lock(int fd)
{
    return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 || errno != EAGAIN;
}

static bool open_file(struct sink *sink, const char *path, int flags, bool locks,
                      struct error *error)
{
    int fd = open(path, OPEN_FLAGS | flags, 0666);
    struct stat named;

    if (fd < 0)
        return error_set_code(error, errno, "cannot write %s: %s; %s", path, strerror(errno),
                              errno == ENOENT   ? "create its folder first"
                              : errno == EISDIR ? "name a file in that folder"
                                                : "name a file that you may write to");
    *sink = (struct sink){.name = mem_string(path), .fd = fd, .owned = true};
    fstat(fd, &sink->status);
    if (!sink_is_file(sink))
        return true;
    sink->lock_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    /* The other writer may have replaced the file since it was opened here. */
    if ((locks && !lock(fd)) || stat(path, &named) != 0 || !is_same(sink, &named))
        return error_set(error, ERROR_USAGE,
                         "%s is being written by another pptop, or is named twice; give each "
                         "output its own name (%%p in a name is pptop's pid)",
                         path);
    sink->created = flags & O_EXCL;
    return true;
}

bool sink_create(struct sink *sink, const char *path, struct error *error)
{
    return open_file(sink, path, O_EXCL, true, error);
}

static bool open_named(struct sink *sink, const char *path, bool locks, struct error *error)
{
    /* Opened anew, these would write over what the shell has appended. */
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        sink_open_stream(sink, STDOUT_FILENO);
    else if (strcmp(path, "/dev/stderr") == 0)
        sink_open_stream(sink, STDERR_FILENO);
    else
        return open_file(sink, path, O_EXCL, locks, error) ||
               (error->code == EEXIST && open_file(sink, path, 0, locks, error));
    return true;
}

bool sink_open(struct sink *sink, const char *path, struct error *error)
{
    return open_named(sink, path, true, error);
}

bool sink_open_appending(struct sink *sink, const char *path, struct error *error)
{
    bool ok = open_named(sink, path, false, error);

    sink->begun = sink_is_file(sink);
    return ok;
}

void sink_open_stream(struct sink *sink, int fd)
{
    const char *name = fd == STDOUT_FILENO   ? "standard output"
                       : fd == STDERR_FILENO ? "standard error"
                                             : "the descriptor of --log-fd";

    *sink = (struct sink){.name = mem_string(name), .fd = fd};
    fstat(fd, &sink->status);
}

bool sink_is_file(const struct sink *sink)
{
    return sink->owned && S_ISREG(sink->status.st_mode);
}

bool sink_is_empty(const struct sink *sink)
{
    return !sink->begun || (sink_is_file(sink) && lseek(sink->fd, 0, SEEK_END) == 0);
}

bool sink_shares(const struct sink *sink, int fd)
{
    struct stat other;

    return fstat(fd, &other) == 0 && is_same(sink, &other);
}

bool sink_spares(const struct sink *sink, const char *input, struct error *error)
{
    struct stat other;

    if (!input || !S_ISREG(sink->status.st_mode) || sink->created)
        return true;
    bool is_stream = strcmp(input, "-") == 0;
    if (is_stream ? !sink_shares(sink, STDIN_FILENO)
                  : stat(input, &other) != 0 || !is_same(sink, &other))
        return true;
    return error_set(error, ERROR_USAGE,
                     "writing to %s would overwrite the input %s; choose another name", sink->name,
                     is_stream ? "on standard input" : input);
}

static void wake(int signal)
{
    (void)signal;
}

/*
 * The signals that end pptop are blocked, and cannot interrupt a write to a full pipe; so a timer
 * does. O_NONBLOCK is no way out: it would also change the stream of a program that shares it.
 */
static void set_wake_timer(long period_ms)
{
    const struct timeval period = {.tv_usec = period_ms * 1000};
    static bool installed;
    sigset_t alarm;

    if (!installed) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = wake}, NULL);
        sigemptyset(&alarm);
        sigaddset(&alarm, SIGALRM);
        sigprocmask(SIG_UNBLOCK, &alarm, NULL);
        installed = true;
    }
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static bool asked_to_end(void)
{
    sigset_t pending;

    sigpending(&pending);
    return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
           sigismember(&pending, SIGHUP) || sigismember(&pending, SIGQUIT);
}

/* Returns 0 or an errno. A pipe that polls as writable takes PIPE_BUF bytes without blocking. */
static int send_queue(struct sink *sink)
{
    struct pollfd writable = {.fd = sink->fd, .events = POLLOUT};
    bool queues = sink->queues && !S_ISREG(sink->status.st_mode);

    for (int stalls = 0; sink->sent < sink->queue.length;) {
        size_t rest = sink->queue.length - sink->sent;
        if (stalls == HURRIED_WAKES)
            return ETIME;
        if (queues && poll(&writable, 1, 0) <= 0)
            return rest > QUEUE_MAX ? ETIME : 0;
        ssize_t written = write(sink->fd, sink->queue.data + sink->sent,
                                queues && rest > PIPE_BUF ? PIPE_BUF : rest);
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return errno;
        sink->sent += written > 0 ? (size_t)written : 0;
        /* A launched program may have made a stream that it shares non-blocking. */
        if (!queues && !(written < 0 && errno == EAGAIN && poll(&writable, 1, WAKE_MS) > 0))
            stalls += sink->sent < sink->queue.length && (sink->hurried || asked_to_end());
    }
    return 0;
}

static bool fail(struct sink *sink, int code, struct error *error)
{
    bool is_full = code == ENOSPC || code == EDQUOT || code == EFBIG;

    sink->failed = true;
    sink->queue.length = sink->sent = 0;
    error_set_code(error, code, "cannot write %s: %s%s", sink->name,
                   code == ETIME   ? "its reader has stalled, so the output is cut"
                   : code == EPIPE ? "its reader has gone"
                                   : strerror(code),
                   is_full ? "; free some space, or write elsewhere" : "");
    /* A message would be stuck behind the same reader. */
    if (code == ETIME && sink_shares(sink, STDERR_FILENO))
        error->code = EPIPE;
    return false;
}

bool sink_flush(struct sink *sink, struct error *error)
{
    struct buffer *queue = &sink->queue;
    bool may_block = !S_ISREG(sink->status.st_mode);

    if (may_block)
        set_wake_timer(WAKE_MS);
    int code = send_queue(sink);
    if (may_block)
        set_wake_timer(0);
    /* The part of this write that reached a file is removed again. */
    if (code != 0 && sink_is_file(sink) &&
        ftruncate(sink->fd, lseek(sink->fd, -(off_t)sink->sent, SEEK_END)) != 0)
        code = errno;
    if (sink->sent > queue->length / 2) {
        queue->length -= sink->sent;
        memmove(queue->data, queue->data + sink->sent, queue->length);
        sink->sent = 0;
    }
    return code == 0 || fail(sink, code, error);
}

/* A link stays, and the file behind it is replaced. The caller frees the name. */
static char *real_name(const struct sink *sink)
{
    char *path = realpath(sink->name, NULL);

    return path ? path : mem_string(sink->name);
}

/* Returns 0 or an errno. The draft is NAME.partial, or else NAME.partial2 and so on. */
static int open_draft(struct sink *sink)
{
    struct buffer name = {0};
    char *path = real_name(sink);
    int code = EEXIST;

    /* This frees a descriptor, as the counters may have taken all the others. */
    close(sink->fd);
    for (int copy = 1; code == EEXIST; copy++) {
        name.length = 0;
        buffer_format(&name, "%s.partial%.0d", path, copy > 1 ? copy : 0);
        sink->fd = open(buffer_string(&name), OPEN_FLAGS | O_EXCL, 0600);
        code = sink->fd < 0 ? errno : 0;
    }
    free(path);
    if (code != 0) {
        sink->fd = fcntl(sink->lock_fd, F_DUPFD_CLOEXEC, 0);
        buffer_free(&name);
        return code;
    }
    sink->draft = name.data;
    lock(sink->fd);
    /* Only root can keep another user's ownership. */
    (void)!fchown(sink->fd, sink->status.st_uid, sink->status.st_gid);
    fchmod(sink->fd, sink->status.st_mode & 0777);
    return 0;
}

/* Returns 0 or an errno. Where the folder allows no draft, the file is written in place. */
static int begin_file(struct sink *sink, bool with_draft)
{
    int code = with_draft ? open_draft(sink) : 0;

    if (with_draft && code != EACCES && code != EROFS && code != ENAMETOOLONG)
        return code;
    return ftruncate(sink->fd, 0) == 0 ? 0 : errno;
}

static void remove_draft(struct sink *sink)
{
    unlink(sink->draft);
    free(sink->draft);
    sink->draft = NULL;
}

/* `begin_code` is that of begin_file, or 0. */
static bool append(struct sink *sink, int begin_code, struct buffer *text, struct error *error)
{
    if (sink->queue.length > 0) {
        buffer_bytes(&sink->queue, text->data, text->length);
    } else {
        const struct buffer empty = sink->queue;
        sink->queue = *text;
        *text = empty;
    }
    text->length = 0;
    bool ok = begin_code == 0 ? sink_flush(sink, error) : fail(sink, begin_code, error);
    if (!ok && sink->draft && lseek(sink->fd, 0, SEEK_END) == 0)
        remove_draft(sink);
    sink->begun |= ok;
    return ok;
}

bool sink_write(struct sink *sink, struct buffer *text, struct error *error)
{
    bool has_old = sink->keeps_old && sink->status.st_size > 0;
    int code = !sink->begun && !sink->failed && sink_is_file(sink) ? begin_file(sink, has_old) : 0;

    return append(sink, code, text, error);
}

bool sink_commit(struct sink *sink, struct error *error)
{
    if (!sink->draft || sink->failed)
        return true;
    char *path = real_name(sink);
    int code = rename(sink->draft, path) == 0 ? 0 : errno;
    free(path);
    if (code != 0)
        return fail(sink, code, error);
    dup3(sink->fd, sink->lock_fd, O_CLOEXEC);
    free(sink->draft);
    sink->draft = NULL;
    return true;
}

bool sink_replace(struct sink *sink, struct buffer *text, struct error *error)
{
    return append(sink, sink_is_file(sink) ? begin_file(sink, true) : 0, text, error) &&
           sink_commit(sink, error);
}

void sink_close(struct sink *sink)
{
    if (sink->created && !sink->begun)
        unlink(sink->name);
    if (sink_is_file(sink))
        close(sink->lock_fd);
    if (sink->owned)
        close(sink->fd);
    buffer_free(&sink->queue);
    free(sink->draft);
    free(sink->name);
    *sink = (struct sink){0};
}
