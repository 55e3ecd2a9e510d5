#include "cli/screen/terminal_guard.h"

#include "collect/launch/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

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

static _Noreturn void run_guard(struct terminal_backup backup, int output_fd, int restored_fd)
{
    struct termios now;
    sigset_t all;
    char released;

    sigfillset(&all);
    sigdelset(&all, SIGTERM);
    setpgid(0, 0);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, "pptop-guard");
    descriptors_close_all_but((const int[]){backup.fd, output_fd, restored_fd}, 3);
    if (read(restored_fd, &released, 1) != 1 && tcgetattr(backup.fd, &now) == 0) {
        /* A shell may have set modes of its own by now. */
        if (now.c_lflag != backup.during.c_lflag || now.c_iflag != backup.during.c_iflag)
            backup.before = now;
        terminal_restore(&backup);
    }
    relay(output_fd, backup.fd);
    _exit(0);
}

void terminal_guard_start(struct terminal_backup *backup, int output_fd)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    if (fork() == 0)
        run_guard(*backup, output_fd, ends[0]);
    close(ends[0]);
    backup->restored_fd = ends[1];
}
