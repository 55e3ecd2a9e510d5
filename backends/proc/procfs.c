#include "backends/proc/procfs.h"

#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

const char *procfs_folder = "/proc";

/* NSpid has a number for each PID namespace from that of /proc down to the process's own. */
static bool is_of_own_namespace(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    char line[256];
    bool own = status != NULL;

    while (own && fgets(line, sizeof line, status))
        own = strncmp(line, "NSpid:", 6) != 0 || strchr(line, '\t') == strrchr(line, '\t');
    if (status)
        fclose(status);
    return own;
}

const char *procfs_problem(void)
{
    static int usable = -1;

    if (usable < 0)
        usable = is_of_own_namespace();
    return usable ? NULL
                  : "/proc belongs to another PID namespace; mount a new one, as "
                    "'unshare --mount-proc' does";
}

static int open_formatted(const char *path_format, va_list arguments)
{
    char path[PATH_MAX], moved[2 * PATH_MAX];

    vsnprintf(path, sizeof path, path_format, arguments);
    if (strncmp(path, "/proc/", 6) != 0 || (path[6] && !isdigit((unsigned char)path[6])))
        return open(path, O_RDONLY | O_CLOEXEC);
    if (procfs_problem()) {
        errno = ENOENT;
        return -1;
    }
    snprintf(moved, sizeof moved, "%s%s", procfs_folder, path + 5);
    return open(moved, O_RDONLY | O_CLOEXEC);
}

int procfs_open(const char *path_format, ...)
{
    va_list arguments;

    va_start(arguments, path_format);
    int fd = open_formatted(path_format, arguments);
    va_end(arguments);
    return fd;
}

bool procfs_read(char *text, size_t size, const char *path_format, ...)
{
    va_list arguments;

    va_start(arguments, path_format);
    int fd = open_formatted(path_format, arguments);
    va_end(arguments);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size - 1);
    int cause = errno;
    close(fd);
    errno = cause;
    if (length < 0)
        return false;
    text[length > 0 && text[length - 1] == '\n' ? length - 1 : length] = '\0';
    return true;
}

long procfs_number(const char *path, long fallback)
{
    char text[32];

    return procfs_read(text, sizeof text, "%s", path) ? strtol(text, NULL, 10) : fallback;
}

bool procfs_field(const char *text, const char *key, uint64_t *number)
{
    /* A thread's name comes first in these files, and may imitate a field. */
    enum { NAME_LENGTH_MAX = 15 };
    size_t length = strlen(key);

    for (const char *at = text + strnlen(text, NAME_LENGTH_MAX); (at = strchr(at, '\n'));) {
        if (*++at != *key || strncmp(at, key, length) != 0)
            continue;
        at += length + strspn(at + length, " ");
        if (*at == ':') {
            *number = strtoull(at + 1, NULL, 10);
            return true;
        }
    }
    return false;
}

bool procfs_parse_stat(const char *text, struct procfs_stat *stat)
{
    /* Field numbers of proc(5), and task flags of the kernel. */
    enum {
        PPID = 4,
        FLAGS = 9,
        MINFLT,
        CMINFLT,
        MAJFLT,
        CMAJFLT,
        UTIME,
        STIME,
        CUTIME,
        CSTIME,
        THREADS = 20,
        START = 22,
        STACK = 28
    };
    enum { PF_EXITING = 0x4, PF_KTHREAD = 0x200000 };
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    uint64_t field[STACK + 1], tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);

    if (!open || !close || close < open || strnlen(close, 4) < 4)
        return false;
    size_t length = (size_t)(close - open);
    text_copy(stat->name, length < sizeof stat->name ? length : sizeof stat->name, open + 1);
    text_clean(stat->name);
    char *at = (char *)close + 3;
    for (int i = PPID; i <= STACK; i++)
        field[i] = strtoull(at, &at, 10);
    stat->ended = close[2] == 'Z' || close[2] == 'X' || (field[FLAGS] & PF_EXITING);
    stat->is_running = close[2] == 'R';
    stat->kernel_thread = field[FLAGS] & PF_KTHREAD;
    stat->ppid = (int)field[PPID];
    stat->stack_base = field[STACK];
    stat->threads = field[THREADS];
    stat->start_ticks = field[START];
    stat->own = (struct procfs_usage){field[UTIME] * tick_ns, field[STIME] * tick_ns, field[MINFLT],
                                      field[MAJFLT]};
    stat->children = (struct procfs_usage){field[CUTIME] * tick_ns, field[CSTIME] * tick_ns,
                                           field[CMINFLT], field[CMAJFLT]};
    /* A task that is reaped during the read gives zeroes, not an error. */
    return stat->threads > 0;
}

bool procfs_stat(int pid, int tid, struct procfs_stat *stat)
{
    char text[1024];
    bool ok = tid ? procfs_read(text, sizeof text, "/proc/%d/task/%d/stat", pid, tid)
                  : procfs_read(text, sizeof text, "/proc/%d/stat", pid);

    return ok && procfs_parse_stat(text, stat);
}

bool procfs_has_ended(int pid, int tid)
{
    struct procfs_stat stat;

    if (procfs_problem())
        return kill(tid, 0) != 0 && errno == ESRCH;
    return !procfs_stat(pid, tid, &stat) || stat.ended;
}

int procfs_process_of(int tid)
{
    char text[512];
    uint64_t pid = 0;

    if (procfs_read(text, sizeof text, "/proc/%d/status", tid))
        procfs_field(text, "Tgid", &pid);
    return (int)pid;
}

static void list_ids(int fd, struct id_list *list)
{
    DIR *folder = fdopendir(fd);
    uint64_t id;

    list->count = 0;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (text_to_count(entry->d_name, 1, INT_MAX, &id))
            *LIST_PUSH(list) = (int)id;
    closedir(folder);
}

void procfs_threads(int pid, struct id_list *list)
{
    list_ids(procfs_open("/proc/%d/task", pid), list);
}

void procfs_children(int pid, int tid, struct id_list *list)
{
    char text[2048], *at = text;

    list->count = 0;
    if (procfs_read(text, sizeof text, "/proc/%d/task/%d/children", pid, tid))
        for (long child; (child = strtol(at, &at, 10)) > 0 && *at == ' ';)
            *LIST_PUSH(list) = (int)child;
}

void procfs_processes(struct id_list *list)
{
    list_ids(procfs_open("/proc/"), list);
}

size_t procfs_thread_count(int pid)
{
    char path[PATH_MAX];
    struct stat status;

    snprintf(path, sizeof path, "%s/%d/task", procfs_folder, pid);
    return !procfs_problem() && stat(path, &status) == 0 && status.st_nlink > 2
               ? status.st_nlink - 2
               : 0;
}

/* For a file that is read at every tick: opening it costs several times as much. "" on failure. */
static char *read_kept(int *fd, const char *path, char *text, size_t size)
{
    if (*fd < 0)
        *fd = procfs_open("%s", path);
    ssize_t length = pread(*fd, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return text;
}

long procfs_machine_threads(void)
{
    static int fd = -1;
    char text[128];
    const char *slash = strchr(read_kept(&fd, "/proc/loadavg", text, sizeof text), '/');

    return slash ? strtol(slash + 1, NULL, 10) : 0;
}

long procfs_last_pid(void)
{
    static int fd = -1;
    char text[16];

    return strtol(read_kept(&fd, "/proc/sys/kernel/ns_last_pid", text, sizeof text), NULL, 10);
}

bool procfs_may_keep(int fd)
{
    enum { SPARE = 16 };
    struct rlimit limit;

    /* The kernel hands out the lowest free number, so the highest ones stay free. */
    return getrlimit(RLIMIT_NOFILE, &limit) != 0 || (rlim_t)fd + SPARE < limit.rlim_cur;
}
