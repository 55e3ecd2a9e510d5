/*
 * A process between pptop and a launched program, which adopts the program's orphans. Its
 * descendants are then exactly what the program started, daemons and other sessions included.
 */
#ifndef PPTOP_COLLECT_LAUNCH_REAPER_H
#define PPTOP_COLLECT_LAUNCH_REAPER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

/* How long a process has between SIGTERM and SIGKILL. */
#define KILL_AFTER_NS 2000000000ULL

struct child_exit {
    uint64_t end_ns; /* when it was seen to have ended, by clock_now */
    int status;      /* its exit status, or 128 plus the signal */
    struct rusage usage;
};

/* Whether a child of the caller has ended. It stays a zombie, so that /proc keeps its figures. */
bool child_has_exited(int pid, struct child_exit *result);

struct reaper {
    int pid; /* 0 if there is none */
    int fd;
};

/*
 * Like fork, but the child is the reaper's: returns 0 in the child, and the reaper's pid or -1 in
 * the caller. When the child ends the caller gets SIGCHLD, and the child stays a zombie.
 */
int reaper_fork(struct reaper *reaper);
/* Like child_has_exited. */
bool reaper_child_has_exited(const struct reaper *reaper, struct child_exit *result);
/* Waits for the child and reaps it. What it started is then ended, or else left to init. */
void reaper_finish(struct reaper *reaper, bool ends_descendants, struct child_exit *result);

#endif
