/* Cgroup paths as /proc/PID/cgroup gives them, and the units and containers that they name. */
#ifndef PPTOP_COLLECT_TARGETS_CGROUP_PATHS_H
#define PPTOP_COLLECT_TARGETS_CGROUP_PATHS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

enum { MEMBERSHIP_MAX = 8192, CONTAINER_ID_MAX = 128 };

/* Start from all zeroes. */
struct cgroup_paths {
    char **items;
    size_t count, capacity;
};

/* Takes the next line's path from the text of /proc/PID/cgroup, which it changes. NULL at its end.
 */
const char *cgroup_next_path(char **membership);
/* The unified hierarchy's path; where that is the root, the first other path that is not. */
const char *cgroup_main_path(char *membership);
/* Whether `path` is `ancestor` or below it. */
bool cgroup_is_within(const char *path, const char *ancestor);
/* The id of the container whose own cgroup this is; false if it is no container's. */
bool cgroup_container_id(const char *path, char id[CONTAINER_ID_MAX]);
/* A path as a user types it, with or without a mount point of `mountinfo`, in the form of /proc. */
void cgroup_normalise(const char *typed, const char *mountinfo, char path[PATH_MAX]);

/* Adds the path and its ancestors. */
void cgroup_paths_add(struct cgroup_paths *paths, const char *path);
/* Also drops repeats. There must be at least one. */
void cgroup_paths_sort(struct cgroup_paths *paths);
/* Every cgroup that is mounted or holds a process, sorted. */
void cgroup_paths_list(struct cgroup_paths *paths);
void cgroup_paths_free(struct cgroup_paths *paths);

#endif
