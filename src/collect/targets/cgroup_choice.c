#include "collect/targets/cgroup_choice.h"

#include "core/buffer.h"
#include "core/memory.h"
#include "core/text.h"

#include <stdio.h>
#include <strings.h>

enum { LISTED_MAX = 6, SHORT_ID = 12 };

/* What an error message lists, one to a line. Start from all zeroes. */
struct listing {
    size_t count;
    char text[768];
};

static void list(struct listing *listing, const char *item)
{
    size_t length = strlen(listing->text);
    char clean[256];

    text_copy(clean, sizeof clean, ++listing->count <= LISTED_MAX ? item : "...");
    text_clean(clean);
    if (listing->count <= LISTED_MAX + 1)
        snprintf(listing->text + length, sizeof listing->text - length, "\n    %s", clean);
}

/* Lists the paths whose last part is like `name`. */
static void list_near(struct listing *listing, const struct cgroup_paths *paths, const char *name)
{
    struct nearest nearest = {.wanted = name};

    for (size_t i = 0; i < paths->count; i++)
        nearest_offer(&nearest, basename(paths->items[i]));
    for (size_t near = 0; near < nearest.count; near++)
        for (size_t i = 0; i < paths->count; i++)
            if (strcmp(basename(paths->items[i]), nearest.best[near].name) == 0)
                list(listing, paths->items[i]);
}

bool cgroup_choose_path(const struct cgroup_paths *paths, const char *typed, char path[PATH_MAX],
                        struct error *error)
{
    struct listing near = {0};

    cgroup_normalise(typed, "/proc/self/mountinfo", path);
    for (size_t i = 0; i < paths->count; i++)
        if (strcmp(paths->items[i], path) == 0)
            return true;
    list_near(&near, paths, basename(path));
    return error_set(error, ERROR_USAGE, "there is no cgroup '%.200s'; %s%s", path,
                     near.count ? "these are near:" : "'pptop -a --by cgroup' shows those in use",
                     near.text);
}

/* systemd puts an underscore before a name that could be taken for a controller's file. */
static bool is_unit(const char *name, const char *typed, const char *ending)
{
    name += *name == '_' && *typed != '_';
    return strncmp(name, typed, strlen(typed)) == 0 && strcmp(name + strlen(typed), ending) == 0 &&
           strchr(name, '.');
}

bool cgroup_choose_unit(const struct cgroup_paths *paths, const char *typed, char path[PATH_MAX],
                        struct error *error)
{
    static const char *const endings[] = {".service", "", ".scope", ".slice"};
    struct listing found = {0};
    char service[256];

    for (size_t e = 0; e < COUNT_OF(endings) && found.count == 0; e++) {
        for (size_t i = 0; i < paths->count; i++) {
            if (!is_unit(basename(paths->items[i]), typed, endings[e]))
                continue;
            list(&found, paths->items[i]);
            text_copy(path, PATH_MAX, paths->items[i]);
        }
    }
    if (found.count > 0)
        return found.count == 1 ||
               error_set(error, ERROR_USAGE, "%zu units are named '%.100s'; give one with -G:%s",
                         found.count, typed, found.text);
    snprintf(service, sizeof service, "%.200s.service", typed);
    list_near(&found, paths, typed);
    if (found.count == 0)
        list_near(&found, paths, service);
    return error_set(error, ERROR_USAGE, "no running unit is named '%.100s'; %s%s", typed,
                     found.count ? "these are near:"
                                 : "'systemctl list-units' shows those that run",
                     found.text);
}

/* Lists those whose ids begin so, and sets `path` to the last. */
static void list_containers(struct listing *listing, const struct cgroup_paths *paths,
                            const char *start, size_t length, char path[PATH_MAX])
{
    char id[CONTAINER_ID_MAX], last[CONTAINER_ID_MAX] = "";

    for (size_t i = 0; i < paths->count; i++) {
        if (!cgroup_container_id(paths->items[i], id) || strncasecmp(id, start, length) != 0 ||
            strcmp(id, last) == 0)
            continue;
        text_copy(last, sizeof last, id);
        text_copy(path, PATH_MAX, paths->items[i]);
        list(listing, id);
    }
}

bool cgroup_choose_container(const struct cgroup_paths *paths, const char *typed,
                             char path[PATH_MAX], struct error *error)
{
    /* kubectl shows "containerd://ID". */
    const char *start = strstr(typed, "://") ? strstr(typed, "://") + 3 : typed;
    struct listing found = {0};

    list_containers(&found, paths, start, strlen(start) + 1, path);
    if (found.count == 0 && *start)
        list_containers(&found, paths, start, strlen(start), path);
    if (found.count > 0)
        return found.count == 1 ||
               error_set(error, ERROR_USAGE,
                         "the ids of %zu containers begin with '%.80s'; give more of one:%s",
                         found.count, start, found.text);
    for (size_t length = strnlen(start, SHORT_ID) + 1; found.count == 0 && length-- > 0;)
        list_containers(&found, paths, start, length, path);
    return error_set(error, ERROR_USAGE,
                     "no container's id begins with '%.80s'; give the id that 'docker ps', 'podman "
                     "ps' or 'crictl ps' shows, not the name. %s%s",
                     start, found.count ? "These are near:" : "No container is visible from here",
                     found.text);
}
