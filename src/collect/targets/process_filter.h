/* Which processes are meant by -a, --name, --cgroup, --unit and --container. */
#ifndef PPTOP_COLLECT_TARGETS_PROCESS_FILTER_H
#define PPTOP_COLLECT_TARGETS_PROCESS_FILTER_H

#include "core/error.h"

#include <limits.h>
#include <regex.h>

/* As the user gave them. At most one of the last three is set; `name` narrows it. */
struct process_query {
    bool all;
    const char *name, *cgroup, *unit, *container;
};

struct process_filter {
    const char *pattern; /* NULL for any name */
    regex_t name;
    char cgroup[PATH_MAX]; /* "" for any */
};

static inline bool process_query_is_given(const struct process_query *query)
{
    return query->all || query->name || query->cgroup || query->unit || query->container;
}

/* Close it even if this fails. */
bool process_filter_open(struct process_filter *filter, const struct process_query *query,
                         struct error *error);
void process_filter_close(struct process_filter *filter);
/* `name` is the process's own, which the kernel cuts at 15 bytes. */
bool process_filter_takes_name(const struct process_filter *filter, int pid, const char *name);
/* Also true of a process that is gone. */
bool process_filter_takes_cgroup(const struct process_filter *filter, int pid);
/* Sets the error that no process has the name, with the names that are near. Returns false. */
bool process_filter_explain(const struct process_filter *filter, struct error *error);

/* Whether this user may open counters on the process. */
bool process_is_permitted(int pid);

#endif
