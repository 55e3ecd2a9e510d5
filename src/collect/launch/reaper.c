#include "collect/launch/reaper.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "collect/launch/descriptors.h"
#include "core/memory.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct child_exit {
    int status;
    struct rusage usage;
};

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
        if (pids.count == 0)
            return;
        for (size_t i = 0; i < pids.count; i++) {
            int pid = pids.items[i];
            if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
                continue;
            if (spent_ns >= KILL_AFTER_NS)
                kill(pid, SIGKILL);
            else if (!has(&asked, pid) && kill(pid, SIGTERM) == 0)
                *LIST_PUSH(&asked) = pid;
        }
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
}

static _Noreturn void run_reaper(int parent, int child, int fd)
{
    struct child_exit result = {0};
    siginfo_t info = {0};
    bool ends_descendants = false;
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, "pptop-reaper");
    descriptors_close_all_but(&fd, 1);
    while (waitid(P_ALL, 0, &info, WEXITED | WNOWAIT) == 0 && info.si_pid != child)
        waitpid(info.si_pid, NULL, 0);
    uint64_t end_ns = clock_now();
    if (write(fd, &end_ns, sizeof end_ns) < 0 || getppid() != parent ||
        kill(parent, SIGCHLD) != 0 || read(fd, &ends_descendants, sizeof ends_descendants) <= 0)
        _exit(0);
    wait4(child, &result.status, 0, &result.usage);
    if (ends_descendants)
        end_descendants();
    _exit(write(fd, &result, sizeof result) < 0);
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

uint64_t reaper_child_end(const struct reaper *reaper)
{
    uint64_t end_ns = 0;

    /* If the reaper was killed, there is nothing more to wait for. */
    return recv(reaper->fd, &end_ns, sizeof end_ns, MSG_PEEK | MSG_DONTWAIT) == 0 ? clock_now()
                                                                                  : end_ns;
}

int reaper_finish(struct reaper *reaper, bool ends_descendants, struct rusage *usage)
{
    struct child_exit result = {0};
    int own_status = 0;
    uint64_t end_ns;

    bool answered = read(reaper->fd, &end_ns, sizeof end_ns) > 0 &&
                    write(reaper->fd, &ends_descendants, sizeof ends_descendants) > 0 &&
                    read(reaper->fd, &result, sizeof result) == sizeof result;
    close(reaper->fd);
    TEMP_FAILURE_RETRY(waitpid(reaper->pid, &own_status, 0));
    *reaper = (struct reaper){0};
    if (usage)
        *usage = result.usage;
    /* If the reaper itself was killed, the run has failed. */
    return answered ? result.status : own_status;
}
