#include "collect/targets/process_filter.h"

#include "backends/proc/procfs.h"
#include "collect/targets/cgroup_choice.h"
#include "core/text.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool compile(struct process_filter *filter, const char *pattern, struct error *error)
{
    int code = regcomp(&filter->name, pattern, REG_EXTENDED | REG_NOSUB);
    char cause[128];

    if (code == 0) {
        filter->pattern = pattern;
        return true;
    }
    regerror(code, &filter->name, cause, sizeof cause);
    return error_set(error, ERROR_USAGE,
                     "--name: '%.100s' is not a regular expression: %s; put a backslash before a "
                     "literal ( [ * or +",
                     pattern, cause);
}

bool process_filter_open(struct process_filter *filter, const struct process_query *query,
                         struct error *error)
{
    const char *typed = query->cgroup ? query->cgroup
                        : query->unit ? query->unit
                                      : query->container;
    cgroup_chooser *choose = query->cgroup ? cgroup_choose_path
                             : query->unit ? cgroup_choose_unit
                                           : cgroup_choose_container;
    struct cgroup_paths paths = {0};

    *filter = (struct process_filter){0};
    if (query->name && !compile(filter, query->name, error))
        return false;
    if (!typed)
        return true;
    cgroup_paths_list(&paths);
    bool ok = choose(&paths, typed, filter->cgroup, error);
    cgroup_paths_free(&paths);
    return ok;
}

void process_filter_close(struct process_filter *filter)
{
    if (filter->pattern)
        regfree(&filter->name);
}

bool process_filter_takes_name(const struct process_filter *filter, int pid, const char *name)
{
    enum { CUT_AT = 15 };
    char first_word[PATH_MAX];

    if (!filter->pattern || regexec(&filter->name, name, 0, NULL, 0) == 0)
        return true;
    /* The command line has the rest of a name that was cut. */
    return strlen(name) == CUT_AT &&
           procfs_read(first_word, sizeof first_word, "/proc/%d/cmdline", pid) &&
           strncmp(basename(first_word), name, CUT_AT) == 0 &&
           regexec(&filter->name, basename(first_word), 0, NULL, 0) == 0;
}

bool process_filter_takes_cgroup(const struct process_filter *filter, int pid)
{
    char membership[MEMBERSHIP_MAX], *rest = membership;

    if (!*filter->cgroup || !procfs_read(membership, sizeof membership, "/proc/%d/cgroup", pid))
        return true;
    for (const char *path; (path = cgroup_next_path(&rest));)
        if (cgroup_is_within(path, filter->cgroup))
            return true;
    return false;
}

bool process_filter_explain(const struct process_filter *filter, struct error *error)
{
    struct nearest nearest = {.wanted = filter->pattern};
    struct id_list pids = {0};
    struct procfs_stat stat;

    procfs_processes(&pids);
    for (size_t i = 0; i < pids.count; i++)
        if (pids.items[i] != getpid() && procfs_stat(pids.items[i], pids.items[i], &stat) &&
            !stat.ended && process_filter_takes_cgroup(filter, pids.items[i]))
            nearest_offer(&nearest, stat.name);
    free(pids.items);
    return error_set(error, ERROR_USAGE,
                     "no process%s has a name that matches '%.100s'%s; 'pptop' alone lists the "
                     "processes",
                     *filter->cgroup ? " of that cgroup" : "", filter->pattern,
                     nearest_hint(&nearest));
}

static bool has_perfmon(void)
{
    enum { PERFMON = 38 };
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

    syscall(SYS_capget, &header, sets);
    return sets[CAP_TO_INDEX(PERFMON)].effective & CAP_TO_MASK(PERFMON);
}

/* Reading this link needs the same permission as opening a counter, but for CAP_PERFMON. */
bool process_is_permitted(int pid)
{
    char path[48], target;

    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return readlink(path, &target, 1) == 1 || errno == ENOENT || has_perfmon();
}
