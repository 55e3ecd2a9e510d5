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

struct reaper {
    int pid; /* 0 if there is none */
    int fd;
};

/*
 * Like fork, but the child is the reaper's: returns 0 in the child, and the reaper's pid or -1 in
 * the caller. When the child ends the caller gets SIGCHLD, and the child stays a zombie.
 */
int reaper_fork(struct reaper *reaper);
/* When the child ended, by clock_now; 0 while it runs. */
uint64_t reaper_child_end(const struct reaper *reaper);
/*
 * Waits for the child, and returns its status as wait4 does. What the child started is then ended,
 * or else left to init.
 */
int reaper_finish(struct reaper *reaper, bool ends_descendants, struct rusage *usage);

#endif
