#include "io/sink.h"

#include "core/memory.h"
#include "io/output_name.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { WAKE_MS = 100, HURRIED_WAKES = 20 };

static bool open_file(struct sink *sink, const char *path, int flags, struct error *error)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, 0666);

    if (fd < 0)
        return error_set_code(error, errno,
                              "cannot write %s: %s; name a file in a folder that you may write to",
                              path, strerror(errno));
    *sink =
        (struct sink){.name = mem_string(path), .fd = fd, .owned = true, .created = flags & O_EXCL};
    fstat(fd, &sink->status);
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

bool sink_open_pattern(struct sink *sink, const char *pattern, struct error *error)
{
    char *path = output_name_expand(pattern, error);
    bool ok = path && sink_open(sink, path, error);

    free(path);
    return ok;
}

void sink_open_stream(struct sink *sink, int fd)
{
    *sink = (struct sink){
        .name = mem_string(fd == STDOUT_FILENO ? "standard output" : "standard error"), .fd = fd};
    fstat(fd, &sink->status);
}

static bool is_same(const struct sink *sink, const struct stat *other)
{
    return sink->name && sink->status.st_dev == other->st_dev &&
           sink->status.st_ino == other->st_ino;
}

bool sink_is_file(const struct sink *sink)
{
    return sink->owned && S_ISREG(sink->status.st_mode);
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

/* Returns 0 or an errno; ETIME if it gave up on the reader. */
static int write_all(int fd, const struct buffer *text, bool hurried)
{
    size_t done = 0;

    if (text->length == 0)
        return 0;
    for (int stalls = 0; stalls < HURRIED_WAKES;) {
        ssize_t written = write(fd, text->data + done, text->length - done);
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return errno;
        done += written > 0 ? (size_t)written : 0;
        if (done == text->length)
            return 0;
        /* A launched program may have made a stream that it shares non-blocking. */
        if (written < 0 && errno == EAGAIN &&
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, WAKE_MS) > 0)
            continue;
        stalls += hurried || asked_to_end();
    }
    return ETIME;
}

static bool fail(struct sink *sink, int code, struct error *error)
{
    bool is_full = code == ENOSPC || code == EDQUOT || code == EFBIG;

    sink->failed = true;
    error_set_code(error, code, "cannot write %s: %s%s", sink->name,
                   code == ETIME ? "its reader has stalled, so the last interval is cut"
                                 : strerror(code),
                   is_full ? "; free some space, or write elsewhere" : "");
    /* A message would be stuck behind the same reader. */
    if (code == ETIME && sink_shares(sink, STDERR_FILENO))
        error->code = EPIPE;
    return false;
}

/* Pipes and devices cannot be cut, and need not be. */
static bool cut_back(const struct sink *sink)
{
    return !sink->owned || ftruncate(sink->fd, sink->length) == 0 || errno == EINVAL;
}

bool sink_write(struct sink *sink, struct buffer *text, struct error *error)
{
    bool may_block = !S_ISREG(sink->status.st_mode);

    if (may_block)
        set_wake_timer(WAKE_MS);
    int code = sink->begun || cut_back(sink) ? write_all(sink->fd, text, sink->hurried) : errno;
    if (may_block)
        set_wake_timer(0);
    sink->begun = true;
    if (code == 0)
        sink->length += (off_t)text->length;
    else
        cut_back(sink);
    text->length = 0;
    return code == 0 || fail(sink, code, error);
}

/* The name of the draft does not end as the file's does, so that a collector passes it over. */
static int replace_file(const struct sink *sink, const char *path, const struct buffer *text)
{
    struct buffer draft = {0};

    buffer_format(&draft, "%s.XXXXXX", path);
    int fd = mkostemp(buffer_string(&draft), O_CLOEXEC);
    int code = fd < 0 ? errno : write_all(fd, text, false);
    if (fd >= 0) {
        fchmod(fd, sink->status.st_mode & 0777);
        if ((close(fd) != 0 || code != 0 || rename(draft.data, path) != 0) && code == 0)
            code = errno;
        if (code != 0)
            unlink(draft.data);
    }
    buffer_free(&draft);
    return code;
}

bool sink_replace(struct sink *sink, struct buffer *text, struct error *error)
{
    if (!sink_is_file(sink))
        return sink_write(sink, text, error);
    /* A link stays, and the file behind it is replaced. */
    char *path = realpath(sink->name, NULL);
    /* Its descriptor is lent for the draft, as the counters may have taken all the others. */
    close(sink->fd);
    int code = replace_file(sink, path ? path : sink->name, text);
    sink->fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    free(path);
    sink->begun |= code == 0;
    text->length = 0;
    return code == 0 || fail(sink, code, error);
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
