/* Reading /proc and /sys, and the little else that is asked of the system by number. */
#ifndef PPTOP_BACKENDS_PROC_PROCFS_H
#define PPTOP_BACKENDS_PROC_PROCFS_H

#include "core/events/event.h"

/* Reads a small file whole, as a string without its last newline. On failure errno is set. */
bool procfs_read(char *text, size_t size, const char *path_format, ...)
    __attribute__((format(printf, 3, 4)));
/* A file that holds one number; `fallback` if it is not there. */
long procfs_number(const char *path, long fallback);
/* The number after `key` and a colon in the text of a `status` or `sched` file. */
bool procfs_field(const char *text, const char *key, uint64_t *number);

struct procfs_stat {
    char name[64];
    bool ended; /* exiting, or a zombie */
    bool kernel_thread;
    int ppid;
    uint64_t minor_faults, major_faults, threads;
    uint64_t user_ns, system_ns;
    uint64_t stack_base;  /* changes at an exec */
    uint64_t children_ns; /* CPU time of the children that the process has waited for */
};

/* One thread's figures; with `tid` 0, the whole process's. */
bool procfs_stat(int pid, int tid, struct procfs_stat *stat);
bool procfs_parse_stat(const char *text, struct procfs_stat *stat);

/* The process of a thread, or 0. */
int procfs_process_of(int tid);

struct id_list {
    int *items;
    size_t count, capacity;
};

/* Replace the contents of `list`. A process that is gone has no threads. */
void procfs_threads(int pid, struct id_list *list);
void procfs_processes(struct id_list *list);
/* As many as procfs_threads would list, in constant time. */
size_t procfs_thread_count(int pid);

/* Whether a new descriptor leaves enough free for files that are open only briefly. */
bool procfs_may_keep(int fd);

#endif
