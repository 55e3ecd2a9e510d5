#include "collect/launch/reaper.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "collect/launch/descriptors.h"
#include "core/memory.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

bool child_has_exited(int pid, struct child_exit *result)
{
    siginfo_t info = {0};

    *result = (struct child_exit){.end_ns = clock_now()};
    /* The C library's waitid leaves out the usage, and wait4 would reap the child. */
    long failed =
        syscall(SYS_waitid, P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT, &result->usage);
    result->status = info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
    return failed || info.si_pid;
}

static bool has(const struct id_list *list, int id)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == id)
            return true;
    return false;
}

/*
 * Only children are signalled, since their pids cannot be reused before they are reaped. As each
 * ends, its own children are adopted and get their turn. One that may not be killed is given up.
 */
static void end_descendants(void)
{
    struct id_list pids = {0}, asked = {0};
    uint64_t start_ns = clock_now(), spent_ns;
    siginfo_t info;

    while ((spent_ns = clock_now() - start_ns) < 2 * KILL_AFTER_NS) {
        int ended = waitpid(-1, NULL, WNOHANG | __WALL);
        if (ended < 0)
            return;
        if (ended > 0)
            continue;
        procfs_processes(&pids);
        /* The /proc of another PID namespace lists none. */
        for (int pid = pids.count ? 0 : (int)procfs_last_pid(); pid > 1; pid--)
            *LIST_PUSH(&pids) = pid;
        for (size_t i = 0; i < pids.count; i++) {
            int pid = pids.items[i];
            if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
                continue;
            if (spent_ns >= KILL_AFTER_NS)
                kill(pid, SIGKILL);
            else if (!has(&asked, pid) && kill(pid, SIGTERM) == 0 && kill(pid, SIGCONT) == 0)
                *LIST_PUSH(&asked) = pid;
        }
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
}

static _Noreturn void run_reaper(int parent, int child, int fd)
{
    struct child_exit result;
    siginfo_t info = {0};
    bool ends_descendants = false;
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, "pptop-reaper");
    descriptors_close_all_but(&fd, 1);
    while (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT) == 0 && info.si_pid != child)
        waitpid(info.si_pid, NULL, 0);
    child_has_exited(child, &result);
    if (write(fd, &result, sizeof result) < 0 || getppid() != parent ||
        kill(parent, SIGCHLD) != 0 || read(fd, &ends_descendants, sizeof ends_descendants) <= 0)
        _exit(0);
    waitpid(child, NULL, 0);
    if (ends_descendants)
        end_descendants();
    _exit(0);
}

int reaper_fork(struct reaper *reaper)
{
    int link[2], parent = getpid();

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link) != 0)
        return -1;
    int pid = fork();
    if (pid == 0) {
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        int child = fork();
        if (child != 0)
            run_reaper(parent, child, link[1]);
        return 0;
    }
    close(link[1]);
    if (pid < 0)
        close(link[0]);
    else
        *reaper = (struct reaper){pid, link[0]};
    return pid;
}

static bool receive_exit(const struct reaper *reaper, int flags, struct child_exit *result)
{
    /* If the reaper itself was killed, there is nothing more to wait for, and the run has failed.
     */
    *result = (struct child_exit){.end_ns = clock_now(), .status = 128 + SIGKILL};
    return TEMP_FAILURE_RETRY(recv(reaper->fd, result, sizeof *result, flags)) >= 0;
}

bool reaper_child_has_exited(const struct reaper *reaper, struct child_exit *result)
{
    return receive_exit(reaper, MSG_PEEK | MSG_DONTWAIT, result);
}

void reaper_finish(struct reaper *reaper, bool ends_descendants, struct child_exit *result)
{
    receive_exit(reaper, 0, result);
    send(reaper->fd, &ends_descendants, sizeof ends_descendants, MSG_NOSIGNAL);
    close(reaper->fd);
    TEMP_FAILURE_RETRY(waitpid(reaper->pid, NULL, 0));
    *reaper = (struct reaper){0};
}
