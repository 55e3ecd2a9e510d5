#include "collect/host/cgroup.h"

#include "backends/proc/procfs.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool list_has(const char *list, const char *word)
{
    size_t length = strlen(word);

    for (const char *at = list; (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ',') && (at[length] == ',' || at[length] == '\0'))
            return true;
    return false;
}

/* The controller's own hierarchy of cgroup 1, or else the unified one. */
static bool find_path(const char *membership, const char *controller, char path[PATH_MAX])
{
    char controllers[256];

    *path = '\0';
    for (const char *line = membership; line; line = strchr(line + 1, '\n')) {
        char found[PATH_MAX];
        if (sscanf(line, " %*d:%255[^:]:%4095[^\n]", controllers, found) == 2 &&
            list_has(controllers, controller)) {
            text_copy(path, PATH_MAX, found);
            return true;
        }
        sscanf(line, " 0::%4095[^\n]", path);
    }
    return false;
}

static void find_folder(struct cgroup_folder *folder, const char *membership, const char *mountinfo,
                        const char *controller)
{
    char path[PATH_MAX], root[1024], mount[1024], type[16], options[256], *line = NULL;
    bool is_version_1 = find_path(membership, controller, path);
    /* A cgroup outside pptop's namespace starts with "/..". */
    FILE *mounts = *path && strncmp(path, "/..", 3) != 0 ? fopen(mountinfo, "re") : NULL;
    size_t size;

    *folder->path = '\0';
    while (mounts && !*folder->path && getline(&line, &size, mounts) > 0) {
        const char *tail = strstr(line, " - ");
        if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", root, mount) != 2 ||
            sscanf(tail, " - %15s %*s %255s", type, options) != 2 ||
            strcmp(type, is_version_1 ? "cgroup" : "cgroup2") != 0 ||
            (is_version_1 && !list_has(options, controller)))
            continue;
        size_t skipped = strcmp(root, "/") == 0 ? 0 : strlen(root);
        if (strncmp(path, root, skipped) != 0 || (path[skipped] && path[skipped] != '/'))
            continue;
        snprintf(folder->path, sizeof folder->path, "%s%.3000s", mount,
                 strcmp(path, "/") == 0 ? "" : path + skipped);
        folder->mount_length = strlen(mount);
    }
    free(line);
    if (mounts)
        fclose(mounts);
}

void cgroup_reader_follow(struct cgroup_reader *reader, const char *membership,
                          const char *mountinfo)
{
    if (strcmp(membership, reader->membership) == 0)
        return;
    text_copy(reader->membership, sizeof reader->membership, membership);
    find_folder(&reader->cpu, membership, mountinfo, "cpu");
    find_folder(&reader->cpuset, membership, mountinfo, "cpuset");
    find_folder(&reader->memory, membership, mountinfo, "memory");
    reader->quota_count = 0;
}

/* The length of the parent's path; 0 after the mount point. */
static size_t parent_of(const struct cgroup_folder *folder, size_t length)
{
    if (length <= folder->mount_length)
        return 0;
    return (size_t)((const char *)memrchr(folder->path, '/', length) - folder->path);
}

/* Reads a file of the cgroup whose path has that length, by either of its names. */
static bool read_file(char *text, size_t size, const struct cgroup_folder *folder, size_t length,
                      const char *name, const char *old_name)
{
    return procfs_read(text, size, "%.*s/%s", (int)length, folder->path, name) ||
           (old_name && procfs_read(text, size, "%.*s/%s", (int)length, folder->path, old_name));
}

/* 0 for "max", for -1, and for a file that is not there. */
static uint64_t read_number(const struct cgroup_folder *folder, size_t length, const char *name,
                            const char *old_name)
{
    char text[64];

    return read_file(text, sizeof text, folder, length, name, old_name) && *text != '-'
               ? strtoull(text, NULL, 10)
               : 0;
}

static uint64_t read_quota_millis(const struct cgroup_folder *cpu, size_t length)
{
    uint64_t quota = read_number(cpu, length, "cpu.max", "cpu.cfs_quota_us");
    char text[64];

    if (!quota || !read_file(text, sizeof text, cpu, length, "cpu.max", "cpu.cfs_period_us"))
        return 0;
    uint64_t period = strtoull(strchr(text, ' ') ? strchr(text, ' ') : text, NULL, 10);
    return period ? (quota * 1000 + period - 1) / period : 0;
}

static uint64_t stat_field(const char *text, const char *key)
{
    const char *found = strstr(text, key);

    return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

static struct cgroup_quota read_throttling(const struct cgroup_folder *cpu, size_t length)
{
    char text[1024] = "";

    read_file(text, sizeof text, cpu, length, "cpu.stat", NULL);
    return (struct cgroup_quota){
        length, stat_field(text, "nr_periods "), stat_field(text, "nr_throttled "),
        1000 * stat_field(text, "throttled_usec ") + stat_field(text, "throttled_time ")};
}

static void read_quotas(struct cgroup_reader *reader, struct host_facts *facts)
{
    const struct cgroup_folder *cpu = &reader->cpu;
    uint64_t *numbers = facts->numbers;
    size_t count = 0;

    for (size_t length = strlen(cpu->path); length && count < CGROUP_QUOTAS_MAX;
         length = parent_of(cpu, length)) {
        uint64_t millis = read_quota_millis(cpu, length);
        if (!millis)
            continue;
        struct cgroup_quota now = read_throttling(cpu, length), before = reader->quotas[count];
        if (count >= reader->quota_count || before.path_length != length ||
            before.periods > now.periods)
            before = now;
        reader->quotas[count++] = now;
        uint64_t throttled_ns = now.throttled_ns - before.throttled_ns;
        if (count > 1 &&
            (throttled_ns != numbers[HOST_THROTTLED_NS] ? throttled_ns < numbers[HOST_THROTTLED_NS]
                                                        : millis >= numbers[HOST_QUOTA_MILLIS]))
            continue;
        numbers[HOST_QUOTA_MILLIS] = millis;
        numbers[HOST_THROTTLED_NS] = throttled_ns;
        numbers[HOST_PERIODS] = now.periods - before.periods;
        numbers[HOST_THROTTLED_PERIODS] = now.throttled_periods - before.throttled_periods;
        snprintf(facts->texts[HOST_CGROUP], HOST_TEXT_MAX, "%s%.*s",
                 length == cpu->mount_length ? "/" : "", (int)(length - cpu->mount_length),
                 cpu->path + cpu->mount_length);
        text_clean(facts->texts[HOST_CGROUP]);
    }
    reader->quota_count = count;
}

static uint64_t reached_memory_limit(const struct cgroup_folder *memory)
{
    for (size_t length = strlen(memory->path); length; length = parent_of(memory, length)) {
        uint64_t limit = read_number(memory, length, "memory.max", "memory.limit_in_bytes");
        if (limit &&
            read_number(memory, length, "memory.current", "memory.usage_in_bytes") > limit / 10 * 9)
            return limit;
    }
    return 0;
}

static bool cpuset_is(const struct cgroup_folder *cpuset, const char *mask)
{
    char text[HOST_TEXT_MAX];

    for (size_t length = strlen(cpuset->path); length; length = parent_of(cpuset, length))
        if (read_file(text, sizeof text, cpuset, length, "cpuset.cpus.effective",
                      "cpuset.effective_cpus"))
            return strcmp(text, mask) == 0;
    return false;
}

void cgroup_reader_read(struct cgroup_reader *reader, struct host_facts *facts)
{
    uint64_t *numbers = facts->numbers;

    numbers[HOST_QUOTA_KNOWN] = *reader->cpu.path != '\0';
    read_quotas(reader, facts);
    numbers[HOST_MEMORY_LIMIT] = reached_memory_limit(&reader->memory);
    numbers[HOST_BY_CPUSET] = numbers[HOST_ALLOWED] < numbers[HOST_PROCESSORS] &&
                              cpuset_is(&reader->cpuset, facts->texts[HOST_MASK]);
}
