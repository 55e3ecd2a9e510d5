#include "cli/bench/run_streams.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { PIPE_BYTES_MAX = 1 << 20 };

static void discard_piped(void *context)
{
    const struct run_streams *streams = context;

    splice(streams->pipe_fds[0], NULL, streams->discard_fd, NULL, PIPE_BYTES_MAX,
           SPLICE_F_NONBLOCK);
}

static bool open_pipe(struct run_streams *streams, struct error *error)
{
    if (pipe2(streams->pipe_fds, O_CLOEXEC) != 0)
        return error_set(error, ERROR_SYSTEM, "--stdout pipe: %s; see 'ulimit -n'",
                         strerror(errno));
    streams->readable = (struct loop_handler){discard_piped, streams};
    loop_watch(&streams->bench->session.loop, streams->pipe_fds[0], &streams->readable);
    return true;
}

/* Every run should read the same input. */
static void find_input_start(struct run_streams *streams)
{
    int waiting = 0;

    streams->input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (streams->input_start < 0 && !isatty(STDIN_FILENO) &&
        ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
        notices_add(&streams->bench->selection.notices,
                    "standard input is a pipe, so only the first run can read it; "
                    "redirect it from a file, which pptop rewinds for each run");
}

bool run_streams_open(struct run_streams *streams, struct benchmark *bench, bool repeats,
                      struct error *error)
{
    struct outputs *outputs = &bench->session.outputs;

    *streams = (struct run_streams){.bench = bench, .input_start = -1};
    if (!bench->show_output)
        streams->discard_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (repeats && !bench->input_path)
        find_input_start(streams);
    return outputs_spare(outputs, bench->input_path, error) &&
           outputs_spare(outputs, bench->output_path, error) &&
           benchmark_spare_from_output(bench, bench->input_path, error) &&
           (!bench->pipes_output || open_pipe(streams, error));
}

/* Opened anew for each run, since --prepare may replace the file. `path` may be NULL. */
static bool reopen(int *fd, const char *option, const char *path, int flags, struct error *error)
{
    if (*fd > 0)
        close(*fd);
    /* Signals are blocked here, so a FIFO without a peer must not be waited for. */
    *fd = path ? open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666) : 0;
    if (*fd > 0)
        fcntl(*fd, F_SETFL, 0);
    return *fd >= 0 || error_set(error, ERROR_USAGE, "%s: cannot open %s: %s; check the path",
                                 option, path, strerror(errno));
}

bool run_streams_reset(struct run_streams *streams, struct error *error)
{
    struct benchmark *bench = streams->bench;
    int *fds = bench->session.streams;

    if (!reopen(&streams->input_fd, "--input", bench->input_path, O_RDONLY, error) ||
        !reopen(&streams->output_fd, "--stdout", bench->output_path, O_WRONLY | O_CREAT | O_TRUNC,
                error))
        return false;
    if (streams->input_start >= 0)
        lseek(STDIN_FILENO, streams->input_start, SEEK_SET);
    if (bench->pipes_output)
        discard_piped(streams);
    fds[STDIN_FILENO] = streams->input_fd;
    fds[STDOUT_FILENO] = bench->pipes_output  ? streams->pipe_fds[1]
                         : bench->output_path ? streams->output_fd
                                              : streams->discard_fd;
    fds[STDERR_FILENO] = streams->discard_fd;
    return true;
}

void run_streams_close(struct run_streams *streams)
{
    const int fds[] = {streams->discard_fd, streams->input_fd, streams->output_fd,
                       streams->pipe_fds[0], streams->pipe_fds[1]};

    if (streams->pipe_fds[0] > 0)
        loop_unwatch(&streams->bench->session.loop, streams->pipe_fds[0]);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        if (fds[i] > 0)
            close(fds[i]);
}
