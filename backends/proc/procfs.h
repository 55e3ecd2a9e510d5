/* Reading /proc and /sys, and the little else that is asked of the system by number. */
#ifndef PPTOP_BACKENDS_PROC_PROCFS_H
#define PPTOP_BACKENDS_PROC_PROCFS_H

#include "core/events/event.h"

/* Where the processes' folders are. A test may change it. */
extern const char *procfs_folder;

/*
 * NULL, or why the processes in /proc cannot be used, with the remedy. The functions below then
 * find no process there.
 */
const char *procfs_problem(void);
/* Opens a file for reading; -1, with errno set, on failure. */
int procfs_open(const char *path_format, ...) __attribute__((format(printf, 1, 2)));
/* Reads a small file whole, as a string without its last newline. On failure errno is set. */
bool procfs_read(char *text, size_t size, const char *path_format, ...)
    __attribute__((format(printf, 3, 4)));
/* A file that holds one number; `fallback` if it is not there. */
long procfs_number(const char *path, long fallback);
/* The number after `key` and a colon in the text of a `status` or `sched` file. */
bool procfs_field(const char *text, const char *key, uint64_t *number);

struct procfs_usage {
    uint64_t user_ns, system_ns, minor_faults, major_faults;
};

struct procfs_stat {
    char name[64];
    bool ended;      /* exiting, or a zombie */
    bool is_running; /* or ready to */
    bool kernel_thread;
    int ppid;
    uint64_t threads;
    uint64_t stack_base;  /* changes at an exec */
    uint64_t start_ticks; /* since the boot; it tells apart two that have had the same id */
    struct procfs_usage own;
    struct procfs_usage children; /* those that the process has waited for */
};

/* One thread's figures; with `tid` 0, the whole process's. */
bool procfs_stat(int pid, int tid, struct procfs_stat *stat);
bool procfs_parse_stat(const char *text, struct procfs_stat *stat);

/* Whether a thread is gone, or a zombie. */
bool procfs_has_ended(int pid, int tid);
/* The process of a thread, or 0. */
int procfs_process_of(int tid);

struct id_list {
    int *items;
    size_t count, capacity;
};

/* Replace the contents of `list`. A process that is gone has no threads. */
void procfs_threads(int pid, struct id_list *list);
void procfs_children(int pid, int tid, struct id_list *list); /* the first few hundred */
void procfs_processes(struct id_list *list);
/* As many as procfs_threads would list, in constant time. */
size_t procfs_thread_count(int pid);

/* The threads of the whole machine; 0 if the kernel does not tell. */
long procfs_machine_threads(void);
/* The latest pid or tid given out in this PID namespace; 0 if the kernel does not tell. */
long procfs_last_pid(void);

/* Whether a new descriptor leaves enough free for files that are open only briefly. */
bool procfs_may_keep(int fd);

#endif
