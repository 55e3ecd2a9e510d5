/* A thread's accounts: the totals that the kernel has kept for it since its birth. */
#ifndef PPTOP_BACKENDS_PROC_ACCOUNTS_H
#define PPTOP_BACKENDS_PROC_ACCOUNTS_H

#include "backends/proc/procfs.h"

#include <sys/resource.h>

#define ACCOUNT_BIT(account) (1U << (account))
#define ACCOUNTS_OF_MODES (ACCOUNT_BIT(ACCOUNT_USER_TIME) | ACCOUNT_BIT(ACCOUNT_SYSTEM_TIME))
#define ACCOUNTS_OF_FAULTS                                                                         \
    (ACCOUNT_BIT(ACCOUNT_MINOR_FAULTS) | ACCOUNT_BIT(ACCOUNT_MAJOR_FAULTS) |                       \
     ACCOUNT_BIT(ACCOUNT_FAULTS))
/* Those that getrusage lacks. */
#define ACCOUNTS_ONLY_IN_PROC (ACCOUNT_BIT(ACCOUNT_WAIT_TIME) | ACCOUNT_BIT(ACCOUNT_MIGRATIONS))

/* Start from all zeroes. */
struct accounts {
    unsigned known, denied; /* ACCOUNT_BITs */
    uint64_t totals[ACCOUNTS];
};

/* A thread's line in `schedstat`. It is the same for as long as the thread does not run. */
struct schedstat {
    uint64_t cpu_ns, queued_ns, slices;
};

enum account_file {
    FILE_SCHEDSTAT,
    FILE_SCHED,
    FILE_STATUS,
    FILE_STAT,
    FILE_IO,
    FILE_SYSCALL,
    FILE_WCHAN,
    ACCOUNT_FILES
};

/* For a busy thread, whose files are worth keeping even where descriptors are fewer. */
#define KEEP_ALL (~0U)

/* A thread's files in /proc. Start from all zeroes, and set the first three. */
struct account_files {
    int pid, tid;
    unsigned keep; /* a bit for each that is worth keeping open, while descriptors are plenty */
    struct procfs_stat *stat; /* if it is set, accounts_read_files leaves here what it reads */
    int fds[ACCOUNT_FILES];   /* 0 if it is not open */
    unsigned char extra_kept;
};

/* False, with errno set, on failure. */
bool account_files_read(struct account_files *files, enum account_file file, char *text,
                        size_t size);
/* False if the thread is gone. */
bool account_files_read_schedstat(struct account_files *files, struct schedstat *schedstat);
void account_files_close(struct account_files *files);

/* The ACCOUNT_BITs of the events that the /proc backend counts. */
unsigned accounts_wanted(const struct schema *schema);
/* Reads only the files of /proc that hold a wanted account which is not known yet. */
void accounts_read(struct accounts *accounts, int pid, int tid, unsigned wanted);
void accounts_read_files(struct accounts *accounts, struct account_files *files, unsigned wanted);
void accounts_set(struct accounts *accounts, enum account account, uint64_t total);
void accounts_from_schedstat(struct accounts *accounts, const struct schedstat *schedstat);
void accounts_from_usage(struct accounts *accounts, const struct procfs_usage *usage);
void accounts_from_rusage(struct accounts *accounts, const struct rusage *usage);
/* Denied or not counted if the account is not known. */
struct reading accounts_reading(const struct accounts *accounts, enum account account);

#endif
