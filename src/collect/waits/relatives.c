#include "collect/waits/relatives.h"

#include "backends/proc/procfs.h"
#include "core/memory.h"
#include "core/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LINKS_IN_A_PROCESS = 1024,
    LINKS_IN_A_SEARCH = 8192,
    PARENT_THREADS_MAX = 64,
    /* A pipe's end is kept as its pid times four, plus these, plus one. */
    END_IS_CHILD = 1,
    END_IS_OWN = 2,
};

void relatives_expire(struct relatives *relatives, uint64_t now_ns)
{
    if (now_ns - relatives->recent_since_ns > NS_PER_S) {
        key_map_free(&relatives->recent);
        relatives->recent_since_ns = now_ns;
    }
    if (now_ns - relatives->kept_since_ns > 30 * NS_PER_S) {
        relatives_free(relatives);
        relatives->kept_since_ns = now_ns;
    }
}

void relatives_free(struct relatives *relatives)
{
    key_map_free(&relatives->pipe_ends);
    key_map_free(&relatives->searched);
    key_map_free(&relatives->recent);
}

bool relatives_visit_links(int tid, size_t *budget, link_visitor *visit, void *context)
{
    int fd = procfs_open("/proc/%d/fd", tid);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    char link[PATH_MAX];
    bool stopped = false;

    if (!folder) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    for (struct dirent *entry; !stopped && *budget > 0 && (entry = readdir(folder)); --*budget) {
        ssize_t length = readlinkat(fd, entry->d_name, link, sizeof link - 1);
        link[length > 0 ? length : 0] = '\0';
        stopped = length > 0 && visit(context, fd, entry->d_name, link);
    }
    closedir(folder);
    return stopped;
}

static void add_children(int pid, int tid, struct id_list *children)
{
    char text[4096], *end;

    if (!procfs_read(text, sizeof text, "/proc/%d/task/%d/children", pid, tid))
        return;
    for (const char *at = text; *at; at = end + 1) {
        long child = strtol(at, &end, 10);
        if (*end != ' ')
            break;
        *LIST_PUSH(children) = (int)child;
    }
}

static void list_children(int pid, struct id_list *children)
{
    struct id_list threads = {0};

    children->count = 0;
    procfs_threads(pid, &threads);
    for (size_t i = 0; i < threads.count && i < PARENT_THREADS_MAX; i++)
        add_children(pid, threads.items[i], children);
    free(threads.items);
}

struct search {
    const char *link;
    unsigned access; /* 0 to find a descriptor that holds a lock */
    int pid;
    size_t budget;
    int visited; /* the process whose descriptors are being looked at */
};

/* /proc/locks would be simpler, but reading it holds up every file lock on the machine. */
static bool holds_lock(int pid, const char *fd)
{
    char text[512];

    return procfs_read(text, sizeof text, "/proc/%d/fdinfo/%s", pid, fd) && strstr(text, "\nlock:");
}

static bool is_wanted_end(void *context, int folder, const char *fd, const char *link)
{
    const struct search *search = context;
    struct stat status;

    if (strcmp(link, search->link) != 0)
        return false;
    if (!search->access)
        return holds_lock(search->visited, fd);
    /* The link's own mode tells how the descriptor was opened. */
    return fstatat(folder, fd, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           (status.st_mode & search->access);
}

static bool has_end(struct search *search, int pid)
{
    size_t share = search->budget < LINKS_IN_A_PROCESS ? search->budget : LINKS_IN_A_PROCESS;
    size_t left = share;

    search->visited = pid;
    bool found = share > 0 && relatives_visit_links(pid, &left, is_wanted_end, search);

    search->budget -= share - left;
    return found;
}

/* The newest first. */
static int first_with_end(struct search *search, const struct id_list *pids)
{
    for (size_t i = pids->count; i-- > 0;)
        if (pids->items[i] != search->pid && pids->items[i] != getpid() &&
            has_end(search, pids->items[i]))
            return pids->items[i];
    return 0;
}

static struct pipe_end search_end(struct search *search, bool only_children, bool everywhere)
{
    struct pipe_end end = {.is_own = has_end(search, search->pid)};
    struct id_list pids = {0};
    struct procfs_stat stat;

    list_children(search->pid, &pids);
    end.pid = first_with_end(search, &pids);
    end.is_child = end.pid != 0;
    if (!end.pid && !only_children && procfs_stat(search->pid, search->pid, &stat)) {
        list_children(stat.ppid, &pids);
        *LIST_PUSH(&pids) = stat.ppid;
        end.pid = first_with_end(search, &pids);
    }
    if (!end.pid && !end.is_own && everywhere) {
        procfs_processes(&pids);
        end.pid = first_with_end(search, &pids);
    }
    free(pids.items);
    return end;
}

struct pipe_end relatives_pipe_end(struct relatives *relatives, int pid, const char *link,
                                   unsigned access, bool only_children)
{
    uint64_t key = key_of_text(key_pair((uint32_t)pid, 2 * access + only_children), link);
    uint32_t kept = key_map_get(&relatives->pipe_ends, key);

    kept = kept ? kept : key_map_get(&relatives->recent, key);
    if (kept--)
        return (struct pipe_end){(int)(kept / 4), kept & END_IS_CHILD, kept & END_IS_OWN};
    struct pipe_end end =
        search_end(&(struct search){link, access, pid, .budget = LINKS_IN_A_SEARCH}, only_children,
                   !only_children && !key_map_get(&relatives->searched, key));
    key_map_set(&relatives->searched, key, 1);
    key_map_set(end.pid && !end.is_own ? &relatives->pipe_ends : &relatives->recent, key,
                4 * (uint32_t)end.pid + END_IS_CHILD * end.is_child + END_IS_OWN * end.is_own + 1);
    return end;
}

int relatives_lock_holder(struct relatives *relatives, int pid, const char *path)
{
    enum { WIDE_SEARCHES_MAX = 3 };
    struct search search = {path, 0, pid, .budget = LINKS_IN_A_SEARCH};
    uint64_t key = key_of_text(key_pair((uint32_t)pid, 0), path);
    uint32_t searches = key_map_get(&relatives->searched, key);
    int holder = (int)key_map_get(&relatives->pipe_ends, key);

    if (holder && has_end(&search, holder))
        return holder;
    if (key_map_get(&relatives->recent, key))
        return 0;
    holder = search_end(&search, false, searches < WIDE_SEARCHES_MAX).pid;
    key_map_set(&relatives->recent, key, 1);
    key_map_set(&relatives->searched, key, searches + 1);
    if (holder)
        key_map_set(&relatives->pipe_ends, key, (uint32_t)holder);
    return holder;
}

int relatives_child(int pid, int tid, int named)
{
    struct id_list children = {0};
    struct procfs_stat stat;

    /* In another PID namespace, the number is some other process's. */
    if (named && procfs_stat(named, named, &stat) && stat.ppid == pid)
        return named;
    add_children(pid, tid, &children);
    int child = children.count ? children.items[children.count - 1] : 0;
    free(children.items);
    return child;
}

/* The last number on the line NSpid is the tid in the thread's own namespace. 0 if it is gone. */
static int inner_tid_of(int pid, int tid)
{
    char text[8192];

    if (!procfs_read(text, sizeof text, "/proc/%d/task/%d/status", pid, tid))
        return 0;
    char *line = strstr(text, "\nNSpid:\t");
    if (!line)
        return tid;
    line[1 + strcspn(line + 1, "\n")] = '\0';
    return (int)strtol(strrchr(line, '\t'), NULL, 10);
}

int relatives_thread(struct relatives *relatives, int pid, int inner_tid)
{
    enum { SAME_NAMESPACE = 1, OTHER_NAMESPACE };
    uint64_t process = key_pair((uint32_t)pid, 0), key = process | (uint32_t)inner_tid;
    struct key_map *recent = &relatives->recent;

    if (inner_tid <= 0)
        return 0;
    if (!key_map_get(recent, process)) {
        struct id_list threads = {0};
        bool is_same = inner_tid_of(pid, pid) == pid;
        if (!is_same)
            procfs_threads(pid, &threads);
        for (size_t i = 0; i < threads.count; i++)
            key_map_set(recent, process | (uint32_t)inner_tid_of(pid, threads.items[i]),
                        (uint32_t)threads.items[i]);
        key_map_set(recent, process, is_same ? SAME_NAMESPACE : OTHER_NAMESPACE);
        free(threads.items);
    }
    if (!key_map_get(recent, key) && key_map_get(recent, process) == SAME_NAMESPACE &&
        procfs_thread_count(inner_tid) > 0)
        key_map_set(recent, key, (uint32_t)inner_tid);
    return (int)key_map_get(recent, key);
}

void relatives_name(int tid, char *name, size_t size)
{
    char comm[64];

    *name = '\0';
    if (tid && procfs_read(comm, sizeof comm, "/proc/%d/comm", tid))
        snprintf(name, size, "%s (%d)", comm, tid);
}
