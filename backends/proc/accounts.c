#include "backends/proc/accounts.h"

#include "core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define BIT(name) ACCOUNT_BIT(ACCOUNT_##name)
#define IN_IO (BIT(READ_BYTES) | BIT(WRITE_BYTES))

unsigned accounts_wanted(const struct schema *schema)
{
    unsigned wanted = 0;

    for (size_t i = 0; i < schema->count; i++)
        if (schema->plans[i].source == SOURCE_PROC && event_account(&schema->events[i]))
            wanted |= ACCOUNT_BIT(event_account(&schema->events[i]));
    return wanted;
}

void accounts_set(struct accounts *accounts, enum account account, uint64_t total)
{
    accounts->totals[account] = total;
    accounts->known |= ACCOUNT_BIT(account);
}

void accounts_from_usage(struct accounts *accounts, const struct procfs_usage *usage)
{
    accounts_set(accounts, ACCOUNT_USER_TIME, usage->user_ns);
    accounts_set(accounts, ACCOUNT_SYSTEM_TIME, usage->system_ns);
    accounts_set(accounts, ACCOUNT_MINOR_FAULTS, usage->minor_faults);
    accounts_set(accounts, ACCOUNT_MAJOR_FAULTS, usage->major_faults);
    accounts_set(accounts, ACCOUNT_FAULTS, usage->minor_faults + usage->major_faults);
}

static void set_switches(struct accounts *accounts, uint64_t voluntary, uint64_t involuntary)
{
    accounts_set(accounts, ACCOUNT_VOLUNTARY, voluntary);
    accounts_set(accounts, ACCOUNT_INVOLUNTARY, involuntary);
    accounts_set(accounts, ACCOUNT_SWITCHES, voluntary + involuntary);
}

void accounts_from_schedstat(struct accounts *accounts, const struct schedstat *schedstat)
{
    accounts_set(accounts, ACCOUNT_CPU_TIME, schedstat->cpu_ns);
    accounts_set(accounts, ACCOUNT_WAIT_TIME, schedstat->queued_ns);
}

static uint64_t to_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_S + (uint64_t)time.tv_usec * 1000;
}

void accounts_from_rusage(struct accounts *accounts, const struct rusage *usage)
{
    accounts_from_usage(
        accounts, &(struct procfs_usage){to_ns(usage->ru_utime), to_ns(usage->ru_stime),
                                         (uint64_t)usage->ru_minflt, (uint64_t)usage->ru_majflt});
    set_switches(accounts, (uint64_t)usage->ru_nvcsw, (uint64_t)usage->ru_nivcsw);
    accounts_set(accounts, ACCOUNT_READ_BYTES, 512 * (uint64_t)usage->ru_inblock);
    accounts_set(accounts, ACCOUNT_WRITE_BYTES, 512 * (uint64_t)usage->ru_oublock);
}

static int extra_kept; /* by all threads */

/*
 * Three quarters of the descriptors are left for counters. Where those have taken their numbers,
 * busy threads may still keep a quarter of all, while some are free.
 */
static bool keeps(struct account_files *files, int fd)
{
    enum { SPARE = 64 };

    if (procfs_may_keep(4 * fd))
        return true;
    if (files->keep != KEEP_ALL || !procfs_may_keep(fd + SPARE) || !procfs_may_keep(4 * extra_kept))
        return false;
    files->extra_kept++;
    extra_kept++;
    return true;
}

bool account_files_read(struct account_files *files, enum account_file file, char *text,
                        size_t size)
{
    static const char *const names[ACCOUNT_FILES] = {"schedstat", "sched",   "status", "stat",
                                                     "io",        "syscall", "wchan"};
    int fd = files->fds[file];

    if (!fd) {
        fd = procfs_open("/proc/%d/task/%d/%s", files->pid, files->tid, names[file]);
        if (fd < 0)
            return false;
        if ((files->keep >> file & 1) && keeps(files, fd))
            files->fds[file] = fd;
    }
    ssize_t length = pread(fd, text, size - 1, 0);
    int cause = length < 0 ? errno : ENODATA;
    if (fd != files->fds[file] || fd == 0)
        close(fd);
    errno = cause;
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool account_files_read_schedstat(struct account_files *files, struct schedstat *schedstat)
{
    char text[64], *at = text;

    if (!account_files_read(files, FILE_SCHEDSTAT, text, sizeof text))
        return false;
    schedstat->cpu_ns = strtoull(at, &at, 10);
    schedstat->queued_ns = strtoull(at, &at, 10);
    schedstat->slices = strtoull(at, NULL, 10);
    return true;
}

void account_files_close(struct account_files *files)
{
    for (size_t i = 0; i < ACCOUNT_FILES; i++)
        if (files->fds[i])
            close(files->fds[i]);
    extra_kept -= files->extra_kept;
    files->extra_kept = 0;
}

static void parse_switches(struct accounts *accounts, const char *text, const char *voluntary_key,
                           const char *involuntary_key)
{
    uint64_t voluntary, involuntary;

    if (procfs_field(text, voluntary_key, &voluntary) &&
        procfs_field(text, involuntary_key, &involuntary))
        set_switches(accounts, voluntary, involuntary);
}

/* Only its owner may read a thread's `io`, and only root once the thread is exiting. */
static void read_io(struct accounts *accounts, struct account_files *files)
{
    char text[512];
    uint64_t read_bytes, write_bytes;

    if (!account_files_read(files, FILE_IO, text, sizeof text)) {
        if (errno == EACCES && !(accounts->denied & IN_IO) &&
            !procfs_has_ended(files->pid, files->tid))
            accounts->denied |= IN_IO;
    } else if (procfs_field(text, "read_bytes", &read_bytes) &&
               procfs_field(text, "write_bytes", &write_bytes)) {
        accounts_set(accounts, ACCOUNT_READ_BYTES, read_bytes);
        accounts_set(accounts, ACCOUNT_WRITE_BYTES, write_bytes);
    }
}

void accounts_read(struct accounts *accounts, int pid, int tid, unsigned wanted)
{
    accounts_read_files(accounts, &(struct account_files){.pid = pid, .tid = tid}, wanted);
}

void accounts_read_files(struct accounts *accounts, struct account_files *files, unsigned wanted)
{
    const unsigned in_stat = ACCOUNTS_OF_MODES | ACCOUNTS_OF_FAULTS;
    const unsigned in_status = BIT(VOLUNTARY) | BIT(INVOLUNTARY) | BIT(SWITCHES);
    char text[8192];
    struct procfs_stat stat;
    struct schedstat schedstat;
    uint64_t migrations;

    if ((wanted & ~accounts->known & (BIT(CPU_TIME) | BIT(WAIT_TIME))) &&
        account_files_read_schedstat(files, &schedstat))
        accounts_from_schedstat(accounts, &schedstat);
    /* `sched` is cheaper than `status`, but some kernels lack it. */
    if ((wanted & ~accounts->known & (in_status | BIT(MIGRATIONS))) &&
        account_files_read(files, FILE_SCHED, text, sizeof text)) {
        if (procfs_field(text, "se.nr_migrations", &migrations))
            accounts_set(accounts, ACCOUNT_MIGRATIONS, migrations);
        parse_switches(accounts, text, "nr_voluntary_switches", "nr_involuntary_switches");
    }
    if ((wanted & ~accounts->known & in_status) &&
        account_files_read(files, FILE_STATUS, text, sizeof text))
        parse_switches(accounts, text, "voluntary_ctxt_switches", "nonvoluntary_ctxt_switches");
    if (wanted & ~accounts->known & IN_IO)
        read_io(accounts, files);
    /* A kernel without scheduler statistics has the CPU time here, in coarser steps. */
    if ((wanted & ~accounts->known & (in_stat | BIT(CPU_TIME))) &&
        account_files_read(files, FILE_STAT, text, sizeof text) && procfs_parse_stat(text, &stat)) {
        if (files->stat)
            *files->stat = stat;
        accounts_from_usage(accounts, &stat.own);
        if (!(accounts->known & BIT(CPU_TIME)))
            accounts_set(accounts, ACCOUNT_CPU_TIME, stat.own.user_ns + stat.own.system_ns);
    }
}

struct reading accounts_reading(const struct accounts *accounts, enum account account)
{
    if (accounts->known & ACCOUNT_BIT(account))
        return (struct reading){.value = accounts->totals[account]};
    return (struct reading){.state = accounts->denied & ACCOUNT_BIT(account) ? VALUE_DENIED
                                                                             : VALUE_NOT_COUNTED};
}
