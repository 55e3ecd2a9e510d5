/* The other processes and threads that a wait involves: a child, a pipe's other end, a holder. */
#ifndef PPTOP_COLLECT_WAITS_RELATIVES_H
#define PPTOP_COLLECT_WAITS_RELATIVES_H

#include "core/key_map.h"

#include <stdbool.h>

/* What has been looked up. Start from all zeroes. */
struct relatives {
    struct key_map pipe_ends; /* and holders of file locks, found in another process */
    struct key_map searched;  /* pipes and files that all processes have been searched for */
    struct key_map recent;    /* answers that may soon change */
    uint64_t kept_since_ns, recent_since_ns;
};

struct pipe_end {
    int pid; /* of another process that has it; 0 if none was found */
    bool is_child;
    bool is_own; /* this process has it, maybe as well */
};

/* Forgets the answers that are too old. */
void relatives_expire(struct relatives *relatives, uint64_t now_ns);
void relatives_free(struct relatives *relatives);

/* `link` is the other end as /proc/PID/fd shows it; `access` is S_IRUSR or S_IWUSR. */
struct pipe_end relatives_pipe_end(struct relatives *relatives, int pid, const char *link,
                                   unsigned access, bool only_children);
/* Another process that holds a lock on the file; 0 if none was found. */
int relatives_lock_holder(struct relatives *relatives, int pid, const char *path);
/* The child that a thread waits for: `named` if that is one, or else its newest; 0 if none. */
int relatives_child(int pid, int tid, int named);
/* A tid as the process knows it, in pptop's PID namespace; 0 if there is no such thread. */
int relatives_thread(struct relatives *relatives, int pid, int inner_tid);
/* "gzip (4313)"; "" if it is gone. */
void relatives_name(int tid, char *name, size_t size);

/* Returns true to stop. `folder` is the open /proc/TID/fd. */
typedef bool link_visitor(void *context, int folder, const char *fd, const char *link);
/* Visits at most `*budget` descriptors, and lowers it. Returns whether the visitor stopped it. */
bool relatives_visit_links(int tid, size_t *budget, link_visitor *visit, void *context);

#endif
