/* The PMUs that the kernel describes in sysfs. */
#ifndef PPTOP_BACKENDS_NAMES_SYSFS_H
#define PPTOP_BACKENDS_NAMES_SYSFS_H

#include <limits.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef PERF_PMU_TYPE_SHIFT /* in the headers from Linux 5.13 on */
#define PERF_PMU_TYPE_SHIFT 32
#endif

enum { ENTRY_SIZE = NAME_MAX + 1, CORES_MAX = 4 };

enum pmu_kind {
    PMU_CORE,     /* the counters of one kind of processor core */
    PMU_SOFTWARE, /* counts for a thread without taking a counter */
    PMU_UNCORE,   /* counts for a whole package, never for a thread */
    PMU_OTHER,
};

struct pmu {
    char name[ENTRY_SIZE];
    uint32_t type; /* perf_event_attr's */
    enum pmu_kind kind;
};

/* Where the PMUs are; tests point it at a made-up tree. */
extern const char *sysfs_pmu_folder;

/* A folder's entries in alphabetical order, without those that start with a dot. */
struct entries {
    struct dirent **items;
    int count, next;
};

struct entries entries_open(const char *path_format, ...) __attribute__((format(printf, 1, 2)));
/* Frees the entries when it returns NULL, at their end. */
const char *entries_next(struct entries *entries);
/* Replaces `name` by the entry's own spelling of it. Frees the entries. */
bool entries_find(struct entries entries, char name[ENTRY_SIZE]);

/* In any letter case. */
bool sysfs_find_pmu(const char *name, struct pmu *pmu);
/* With `entries` from entries_open on `sysfs_pmu_folder`; false at their end. */
bool sysfs_next_pmu(struct entries *entries, struct pmu *pmu);
/* More than one on a hybrid processor. */
size_t sysfs_cores(struct pmu cores[CORES_MAX]);
void sysfs_cpus(const struct pmu *core, cpu_set_t *cpus);
/* Takes "3" or "0-7" and the comma after it from a list of them; false at its end. */
bool sysfs_next_range(const char **at, unsigned long *first, unsigned long *last);

#endif
