#include "collect/launch/launch.h"

#include "backends/library.h"
#include "backends/proc/procfs.h"
#include "collect/launch/spawner.h"
#include "core/memory.h"

#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const int raised_limits[] = {RLIMIT_NOFILE, RLIMIT_MEMLOCK};

static struct {
    sigset_t blocked, ignored;
    struct rlimit limits[COUNT_OF(raised_limits)];
} inherited;

void launch_prepare(void)
{
    sigprocmask(SIG_SETMASK, NULL, &inherited.blocked);
    sigemptyset(&inherited.ignored);
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&inherited.ignored, number);
    }
    /* Were it ignored, the kernel would reap the child and its exit status with it. */
    signal(SIGCHLD, SIG_DFL);
    /* A write that fails is an error to report, not the end. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(raised_limits); i++) {
        struct rlimit *limit = &inherited.limits[i];
        getrlimit(raised_limits[i], limit);
        setrlimit(raised_limits[i], &(struct rlimit){limit->rlim_max, limit->rlim_max});
    }
}

static void restore_inherited(void)
{
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, sigismember(&inherited.ignored, number) ? SIG_IGN : SIG_DFL);
    for (size_t i = 0; i < COUNT_OF(raised_limits); i++)
        setrlimit(raised_limits[i], &inherited.limits[i]);
}

/* What pptop's own file grants is not for the program. Without it, the child can be observed. */
static bool drop_file_privileges(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};

    if (!getauxval(AT_SECURE))
        return true;
    return setresgid(getgid(), getgid(), getgid()) == 0 &&
           setresuid(getuid(), getuid(), getuid()) == 0 &&
           syscall(SYS_capset, &header, none) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0;
}

static _Noreturn void run_child(const struct launch_request *request, int gate_fd)
{
    const int pid = getpid();
    char go;

    for (int stream = 0; stream < 3; stream++)
        if (request->streams[stream])
            dup2(request->streams[stream], stream);
    for (char *const *pair = request->environment; pair && *pair; pair++)
        putenv(*pair);
    restore_inherited();
    if (drop_file_privileges() && write(gate_fd, &pid, sizeof pid) == sizeof pid &&
        read(gate_fd, &go, 1) == 1) {
        sigprocmask(SIG_SETMASK, &inherited.blocked, NULL);
        execvp(request->argv[0], request->argv);
        send(gate_fd, &errno, sizeof errno, MSG_NOSIGNAL);
    }
    _exit(ERROR_NOT_FOUND);
}

bool launch_hold(struct launch *launch, const struct launch_request *request, struct error *error)
{
    /* A child that drops privileges must not share memory with a process that keeps them. */
    bool has_spawner = request->is_timed && !request->adopts_orphans && !getauxval(AT_SECURE) &&
                       spawner_start(run_child);
    int gate[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0)
        return error_set(error, ERROR_SYSTEM, "cannot start %s: %s; see 'ulimit -n'",
                         request->argv[0], strerror(errno));
    *launch = (struct launch){.gate_fd = gate[0], .program = request->argv[0]};
    bool is_spawned = has_spawner && spawner_spawn(request, gate[1]);
    if (!is_spawned)
        launch->pid = request->adopts_orphans ? reaper_fork(&launch->reaper) : fork();
    if (!is_spawned && launch->pid == 0) {
        close(gate[0]);
        run_child(request, gate[1]);
    }
    close(gate[1]);
    if (launch->pid >= 0 && read(gate[0], &launch->pid, sizeof launch->pid) == sizeof launch->pid)
        return true;
    error_set(error, ERROR_SYSTEM, "cannot start %s: %s; check free memory and 'ulimit -u'",
              request->argv[0], strerror(errno));
    launch_cancel(launch);
    return false;
}

/* execvp's errno misleads: it is EACCES for a missing program if PATH has an unreadable folder. */
static const char *explain_exec(const char *program, int code)
{
    char path[PATH_MAX];
    struct stat file;
    bool is_path = strchr(program, '/');

    if (code != ENOENT && code != EACCES)
        return strerror(code);
    if (is_path && stat(program, &file) == 0 && S_ISDIR(file.st_mode))
        return "it is a folder; name an executable file";
    if (find_program(program, path, sizeof path))
        return code == ENOENT ? "its interpreter or loader is not found; check its #! line, or "
                                "what 'file' says about it"
                              : "permission denied; its interpreter must be executable too";
    if (is_path && code == EACCES)
        return "permission denied; make it executable with 'chmod +x', and check its folders";
    if (strchr(program, ' '))
        return "not found; give the program and each argument as separate words, without quotes";
    if (!is_path && access(program, X_OK) == 0)
        return "not found in PATH; for the file in this folder, put ./ before its name";
    return is_path          ? "not found; check the path"
           : code == EACCES ? "not found, or not executable; check its name and PATH"
                            : "not found; check its name and PATH";
}

bool launch_release(struct launch *launch, struct error *error)
{
    int code = 0;
    /* A successful exec closes the other end. */
    bool failed = write(launch->gate_fd, "", 1) == 1 &&
                  read(launch->gate_fd, &code, sizeof code) == sizeof code;

    if (!failed) {
        close(launch->gate_fd);
        return true;
    }
    launch_cancel(launch);
    return error_set(error, code == ENOENT ? ERROR_NOT_FOUND : ERROR_CANNOT_RUN,
                     "cannot run %s: %s", launch->program, explain_exec(launch->program, code));
}

void launch_cancel(struct launch *launch)
{
    close(launch->gate_fd);
    if (launch->pid > 0)
        launch_reap(launch, NULL);
    launch->pid = 0;
}

uint64_t launch_peak_floor(const struct launch *launch)
{
    enum { EXEC_KIB = 256 }; /* more than the child touches between the gate and its exec */
    char status[8192];
    uint64_t kib;

    return procfs_read(status, sizeof status, "/proc/%d/status", launch->pid) &&
                   procfs_field(status, "VmHWM", &kib)
               ? (kib + EXEC_KIB) * 1024
               : UINT64_MAX;
}

bool launch_peek_exit(const struct launch *launch, struct child_exit *result)
{
    return launch->reaper.pid ? reaper_child_has_exited(&launch->reaper, result)
                              : child_has_exited(launch->pid, result);
}

bool launch_has_ended(struct launch *launch)
{
    struct child_exit result;

    if (launch_peek_exit(launch, &result))
        launch->end_ns = result.end_ns;
    return launch->end_ns != 0;
}

int launch_reap(struct launch *launch, struct rusage *usage)
{
    struct child_exit result = {0};
    int status = 0;

    if (launch->reaper.pid) {
        reaper_finish(&launch->reaper, launch->ends_descendants, &result);
    } else {
        TEMP_FAILURE_RETRY(wait4(launch->pid, &status, 0, &result.usage));
        result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    launch->pid = 0;
    if (usage)
        *usage = result.usage;
    return result.status;
}
