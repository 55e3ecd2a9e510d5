#include "cli/screen/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

static bool take(struct capture *capture)
{
    char bytes[4096];
    ssize_t size = read(capture->master, bytes, sizeof bytes);

    if (size > 0)
        transcript_add(capture->output, bytes, (size_t)size);
    return size > 0;
}

/* One read at a turn, so that much output delays neither ticks nor keys. */
static void output_ready(void *context)
{
    struct capture *capture = context;

    if (take(capture))
        capture->on_output(capture->context);
}

bool capture_open(struct capture *capture, struct loop *loop, struct transcript *output,
                  int real_fd, struct error *error)
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    int master = posix_openpt(flags | O_NONBLOCK);
    int slave = master >= 0 && unlockpt(master) == 0 ? open(ptsname(master), flags) : -1;
    struct termios modes;
    struct winsize size;

    if (slave < 0) {
        error_set(error, ERROR_SYSTEM,
                  "cannot make a terminal for the program's output: %s; mount /dev/pts, or use -b",
                  strerror(errno));
        if (master >= 0)
            close(master);
        return false;
    }
    /* The bytes stay as they were written, for the real terminal to process in the end. */
    tcgetattr(slave, &modes);
    modes.c_oflag &= ~OPOST;
    tcsetattr(slave, TCSANOW, &modes);
    if (ioctl(real_fd, TIOCGWINSZ, &size) == 0)
        ioctl(slave, TIOCSWINSZ, &size);
    *capture = (struct capture){.master = master,
                                .slave = slave,
                                .loop = loop,
                                .handler = {output_ready, capture},
                                .output = output};
    loop_watch(loop, master, &capture->handler);
    return true;
}

void capture_drain(struct capture *capture)
{
    enum { READS_MAX = 64 };

    for (int reads = 0; capture->loop && reads < READS_MAX && take(capture); reads++)
        continue;
}

void capture_close(struct capture *capture, FILE *terminal)
{
    if (!capture->loop)
        return;
    const struct transcript *output = capture->output;
    capture_drain(capture);
    if (output->dropped > 0)
        fprintf(terminal,
                "pptop: the first %" PRIu64
                " bytes of the program's output were dropped, as %d MiB "
                "are kept; redirect it to a file to keep all\n",
                output->dropped, TRANSCRIPT_MAX >> 20);
    if (output->start)
        fwrite(output->start, 1, output->end - output->start, terminal);
    fflush(terminal);
    loop_unwatch(capture->loop, capture->master);
    close(capture->master);
    close(capture->slave);
    *capture = (struct capture){0};
}
