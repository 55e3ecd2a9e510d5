#include "backends/proc/procfs.h"

#include "core/memory.h"
#include "core/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

bool procfs_read(char *text, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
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
    const char *found = NULL;
    size_t length = strlen(key);

    /* The last match: a thread's name comes first in these files, and may imitate a field. */
    for (const char *at = text; (at = strstr(at, key)); at += length)
        if (at > text && at[-1] == '\n' && at[length + strspn(at + length, " ")] == ':')
            found = at;
    if (found)
        *number = strtoull(strchr(found, ':') + 1, NULL, 10);
    return found != NULL;
}

bool procfs_parse_stat(const char *text, struct procfs_stat *stat)
{
    /* Field numbers of proc(5), and task flags of the kernel. */
    enum {
        PPID = 4,
        FLAGS = 9,
        MINFLT,
        MAJFLT = 12,
        UTIME = 14,
        STIME,
        CUTIME,
        CSTIME,
        THREADS = 20,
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
    stat->kernel_thread = field[FLAGS] & PF_KTHREAD;
    stat->ppid = (int)field[PPID];
    stat->minor_faults = field[MINFLT];
    stat->major_faults = field[MAJFLT];
    stat->stack_base = field[STACK];
    stat->threads = field[THREADS];
    stat->user_ns = field[UTIME] * tick_ns;
    stat->system_ns = field[STIME] * tick_ns;
    stat->children_ns = (field[CUTIME] + field[CSTIME]) * tick_ns;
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

int procfs_process_of(int tid)
{
    char text[512];
    uint64_t pid = 0;

    if (procfs_read(text, sizeof text, "/proc/%d/status", tid))
        procfs_field(text, "Tgid", &pid);
    return (int)pid;
}

static void list_ids(const char *path, struct id_list *list)
{
    DIR *folder = opendir(path);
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
    char path[32];

    snprintf(path, sizeof path, "/proc/%d/task", pid);
    list_ids(path, list);
}

void procfs_processes(struct id_list *list)
{
    list_ids("/proc", list);
}

size_t procfs_thread_count(int pid)
{
    char path[32];
    struct stat status;

    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return stat(path, &status) == 0 && status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

bool procfs_may_keep(int fd)
{
    enum { SPARE = 16 };
    struct rlimit limit;

    /* The kernel hands out the lowest free number, so the highest ones stay free. */
    return getrlimit(RLIMIT_NOFILE, &limit) != 0 || (rlim_t)fd + SPARE < limit.rlim_cur;
}
