#include "collect/targets/cgroup_paths.h"

#include "backends/proc/procfs.h"
#include "core/memory.h"
#include "core/text.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

const char *cgroup_next_path(char **membership)
{
    for (char *line; (line = strsep(membership, "\n"));) {
        strsep(&line, ":");
        strsep(&line, ":");
        if (line)
            return line;
    }
    return NULL;
}

const char *cgroup_main_path(char *membership)
{
    const char *best = "/";

    for (const char *line = membership, *path; (path = cgroup_next_path(&membership));
         line = membership)
        if (strcmp(path, "/") != 0 && (strcmp(best, "/") == 0 || strcmp(line, "0") == 0))
            best = path;
    return best;
}

bool cgroup_is_within(const char *path, const char *ancestor)
{
    size_t length = strcmp(ancestor, "/") == 0 ? 0 : strlen(ancestor);

    return strncmp(path, ancestor, length) == 0 && (path[length] == '/' || !path[length]);
}

/*
 * Under systemd a container's cgroup is "docker-ID.scope", "libpod-ID.scope", "crio-ID.scope",
 * "cri-containerd-ID.scope" or "POD.slice:cri-containerd:ID"; otherwise it is the bare id. The
 * "conmon" cgroups hold a container's monitor, not the container.
 */
bool cgroup_container_id(const char *path, char id[CONTAINER_ID_MAX])
{
    enum { HEX_DIGITS = 64 };
    const char *name = basename(path), *scope = strstr(name, ".scope");
    size_t length = scope ? (size_t)(scope - name) : strlen(name);

    if (strncmp(name, "lxc.payload.", strlen("lxc.payload.")) == 0) {
        text_copy(id, CONTAINER_ID_MAX, name + strlen("lxc.payload."));
        return true;
    }
    if (length < HEX_DIGITS || strstr(name, "conmon"))
        return false;
    const char *digits = name + length - HEX_DIGITS;
    text_copy(id, HEX_DIGITS + 1, digits);
    return strspn(id, "0123456789abcdef") == HEX_DIGITS &&
           (digits == name || strchr("-:", digits[-1]));
}

struct mount {
    char root[1024], point[1024];
};

static bool next_mount(FILE *mounts, struct mount *mount)
{
    char line[4096];

    while (mounts && fgets(line, sizeof line, mounts))
        if (strstr(line, " - cgroup") &&
            sscanf(line, "%*s %*s %*s %1023s %1023s", mount->root, mount->point) == 2)
            return true;
    return false;
}

void cgroup_normalise(const char *typed, const char *mountinfo, char path[PATH_MAX])
{
    FILE *mounts = fopen(mountinfo, "re");
    char joined[PATH_MAX - 2], *rest = joined, *end = path;

    text_copy(joined, sizeof joined, strncmp(typed, "0::", 3) == 0 ? typed + 3 : typed);
    for (struct mount mount; next_mount(mounts, &mount);)
        if (cgroup_is_within(typed, mount.point))
            snprintf(joined, sizeof joined, "%s/%.3000s", mount.root, typed + strlen(mount.point));
    if (mounts)
        fclose(mounts);
    text_copy(path, PATH_MAX, "/");
    for (const char *part; (part = strsep(&rest, "/"));)
        if (*part && strcmp(part, ".") != 0)
            end = stpcpy(stpcpy(end, "/"), part);
}

void cgroup_paths_add(struct cgroup_paths *paths, const char *path)
{
    char own[PATH_MAX];

    text_copy(own, sizeof own, path);
    for (char *slash; (slash = strrchr(own, '/')); *slash = '\0')
        *LIST_PUSH(paths) = mem_string(own);
}

/* `folder` has the mount point in its first `skipped` bytes, and is changed while this runs. */
static void add_folders(struct cgroup_paths *paths, const char *root, char folder[PATH_MAX],
                        size_t skipped)
{
    DIR *entries = opendir(folder);
    size_t length = strlen(folder);
    char path[2 * PATH_MAX];

    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_type != DT_DIR || *entry->d_name == '.' ||
            length + strlen(entry->d_name) + 2 > PATH_MAX)
            continue;
        stpcpy(stpcpy(folder + length, "/"), entry->d_name);
        snprintf(path, sizeof path, "%s%s", strcmp(root, "/") == 0 ? "" : root, folder + skipped);
        *LIST_PUSH(paths) = mem_string(path);
        add_folders(paths, root, folder, skipped);
    }
    closedir(entries);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void cgroup_paths_sort(struct cgroup_paths *paths)
{
    size_t kept = 1;

    qsort(paths->items, paths->count, sizeof *paths->items, compare_paths);
    for (size_t i = 1; i < paths->count; i++) {
        if (strcmp(paths->items[i], paths->items[kept - 1]) == 0)
            free(paths->items[i]);
        else
            paths->items[kept++] = paths->items[i];
    }
    paths->count = kept;
}

void cgroup_paths_list(struct cgroup_paths *paths)
{
    FILE *mounts = fopen("/proc/self/mountinfo", "re");
    char text[MEMBERSHIP_MAX];
    struct id_list pids = {0};

    cgroup_paths_add(paths, "/");
    for (struct mount mount; next_mount(mounts, &mount);) {
        text_copy(text, sizeof text, mount.point);
        add_folders(paths, mount.root, text, strlen(text));
    }
    if (mounts)
        fclose(mounts);
    procfs_processes(&pids);
    for (size_t i = 0; i < pids.count; i++) {
        char *rest = procfs_read(text, sizeof text, "/proc/%d/cgroup", pids.items[i]) ? text : NULL;
        for (const char *path; (path = cgroup_next_path(&rest));)
            cgroup_paths_add(paths, path);
    }
    free(pids.items);
    cgroup_paths_sort(paths);
}

void cgroup_paths_free(struct cgroup_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
    *paths = (struct cgroup_paths){0};
}
