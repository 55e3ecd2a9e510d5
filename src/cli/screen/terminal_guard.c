#include "cli/screen/terminal_guard.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A pipe that stayed open here would keep its reader waiting. */
static void close_all_but(int first, int second, int third)
{
    DIR *folder = opendir("/proc/self/fd");

    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        int fd = atoi(entry->d_name);
        if (fd != first && fd != second && fd != third && fd != dirfd(folder))
            close(fd);
    }
}

/* Output that a lost terminal cannot take is dropped, and the program goes on. */
static void relay(int from, int to)
{
    char bytes[4096];

    while (from >= 0 && poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, -1) > 0) {
        ssize_t size = read(from, bytes, sizeof bytes);
        if (size <= 0 && errno != EAGAIN)
            return;
        if (size > 0 && write(to, bytes, (size_t)size) < 0)
            to = -1;
    }
}

static _Noreturn void keep(struct terminal_rescue rescue, int output_fd, int lifeline)
{
    struct termios now;
    sigset_t all;
    char released;

    sigfillset(&all);
    sigdelset(&all, SIGTERM);
    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, "pptop-keeper");
    close_all_but(rescue.fd, output_fd, lifeline);
    if (read(lifeline, &released, 1) != 1 && tcgetattr(rescue.fd, &now) == 0) {
        /* A shell may have set modes of its own by now. */
        if (now.c_lflag != rescue.during.c_lflag || now.c_iflag != rescue.during.c_iflag)
            rescue.before = now;
        terminal_restore(&rescue);
    }
    relay(output_fd, rescue.fd);
    _exit(0);
}

void terminal_guard_start(struct terminal_rescue *rescue, int output_fd)
{
    int lifeline[2];

    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return;
    if (fork() == 0)
        keep(*rescue, output_fd, lifeline[0]);
    close(lifeline[0]);
    rescue->lifeline = lifeline[1];
}
