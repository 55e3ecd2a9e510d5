/* The limits of a process's cgroup and of its ancestors, in cgroup 2 and cgroup 1. */
#ifndef PPTOP_COLLECT_HOST_CGROUP_H
#define PPTOP_COLLECT_HOST_CGROUP_H

#include "core/why/host_facts.h"

#include <limits.h>
#include <stdbool.h>

enum { CGROUP_QUOTAS_MAX = 8 };

struct cgroup_folder {
    char path[PATH_MAX]; /* "" if it cannot be seen */
    size_t mount_length; /* of the part that is the mount point */
};

struct cgroup_quota {
    size_t path_length;
    uint64_t periods, throttled_periods, throttled_ns;
};

/* Start from all zeroes. */
struct cgroup_reader {
    char membership[4096];
    struct cgroup_folder cpu, cpuset, memory;
    struct cgroup_quota quotas[CGROUP_QUOTAS_MAX]; /* as last read */
    size_t quota_count;
};

/* `membership` is the text of /proc/PID/cgroup, and `mountinfo` the path of the list of mounts. */
void cgroup_reader_follow(struct cgroup_reader *reader, const char *membership,
                          const char *mountinfo);
/* Sets what happened since the last call, for the quota that throttled most or else the lowest. */
void cgroup_reader_read(struct cgroup_reader *reader, struct host_facts *facts);

#endif
