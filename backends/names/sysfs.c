#include "backends/names/sysfs.h"

#include "backends/proc/procfs.h"
#include "core/text.h"

#include <ctype.h>
#include <dirent.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *sysfs_pmu_folder = "/sys/bus/event_source/devices";

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

struct entries entries_open(const char *path_format, ...)
{
    struct entries entries = {0};
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    entries.count = scandir(path, &entries.items, is_visible, alphasort);
    return entries;
}

const char *entries_next(struct entries *entries)
{
    if (entries->next < entries->count)
        return entries->items[entries->next++]->d_name;
    while (entries->count > 0)
        free(entries->items[--entries->count]);
    free(entries->items);
    entries->items = NULL;
    return NULL;
}

bool entries_find(struct entries entries, char name[ENTRY_SIZE])
{
    bool found = false;

    for (const char *entry; (entry = entries_next(&entries));) {
        if (!found && strcasecmp(entry, name) == 0) {
            text_copy(name, ENTRY_SIZE, entry);
            found = true;
        }
    }
    return found;
}

static bool read_file(const struct pmu *pmu, const char *file, char *text, size_t size)
{
    return procfs_read(text, size, "%s/%s/%s", sysfs_pmu_folder, pmu->name, file);
}

static bool describe(struct pmu *pmu)
{
    char text[32];

    if (!read_file(pmu, "type", text, sizeof text))
        return false;
    pmu->type = (uint32_t)strtoul(text, NULL, 10);
    if (strcmp(pmu->name, "cpu") == 0 || read_file(pmu, "cpus", text, sizeof text))
        pmu->kind = PMU_CORE;
    else if (read_file(pmu, "cpumask", text, sizeof text))
        pmu->kind = PMU_UNCORE;
    else if (pmu->type == PERF_TYPE_SOFTWARE || pmu->type == PERF_TYPE_TRACEPOINT ||
             pmu->type == PERF_TYPE_BREAKPOINT || strcmp(pmu->name, "msr") == 0)
        pmu->kind = PMU_SOFTWARE;
    else
        pmu->kind = PMU_OTHER;
    return true;
}

bool sysfs_find_pmu(const char *name, struct pmu *pmu)
{
    text_copy(pmu->name, sizeof pmu->name, name);
    return entries_find(entries_open("%s", sysfs_pmu_folder), pmu->name) && describe(pmu);
}

bool sysfs_next_pmu(struct entries *entries, struct pmu *pmu)
{
    for (const char *name; (name = entries_next(entries));) {
        text_copy(pmu->name, sizeof pmu->name, name);
        if (describe(pmu))
            return true;
    }
    return false;
}

size_t sysfs_cores(struct pmu cores[CORES_MAX])
{
    static struct pmu found[CORES_MAX];
    static size_t count;
    static bool is_listed;

    if (!is_listed) {
        struct entries entries = entries_open("%s", sysfs_pmu_folder);
        for (struct pmu pmu; sysfs_next_pmu(&entries, &pmu);)
            if (pmu.kind == PMU_CORE && count < CORES_MAX)
                found[count++] = pmu;
    }
    is_listed = true;
    memcpy(cores, found, count * sizeof *found);
    return count;
}

bool sysfs_next_range(const char **at, unsigned long *first, unsigned long *last)
{
    char *end;

    if (!isdigit((unsigned char)**at))
        return false;
    *last = *first = strtoul(*at, &end, 10);
    if (*end == '-')
        *last = strtoul(end + 1, &end, 10);
    *at = end + (*end == ',');
    return true;
}

void sysfs_cpus(const struct pmu *core, cpu_set_t *cpus)
{
    char text[4096] = "";
    const char *at = text;

    CPU_ZERO(cpus);
    read_file(core, "cpus", text, sizeof text);
    for (unsigned long cpu, last; sysfs_next_range(&at, &cpu, &last);)
        for (; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, cpus);
}
