#include "tally.h"

#include "link.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void set(struct tallies *tallies, enum tally tally, long long total)
{
    tallies->totals[tally] = (uint64_t)total;
    tallies->known |= TALLY_BIT(tally);
}

static long long to_ns(struct timeval time)
{
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

static void take_usage(struct tallies *tallies)
{
    struct rusage usage;

    if (syscall(SYS_getrusage, RUSAGE_THREAD, &usage) != 0)
        return;
    set(tallies, TALLY_USER_TIME, to_ns(usage.ru_utime));
    set(tallies, TALLY_SYSTEM_TIME, to_ns(usage.ru_stime));
    set(tallies, TALLY_VOLUNTARY, usage.ru_nvcsw);
    set(tallies, TALLY_INVOLUNTARY, usage.ru_nivcsw);
    set(tallies, TALLY_SWITCHES, usage.ru_nvcsw + usage.ru_nivcsw);
    set(tallies, TALLY_MINOR_FAULTS, usage.ru_minflt);
    set(tallies, TALLY_MAJOR_FAULTS, usage.ru_majflt);
    set(tallies, TALLY_FAULTS, usage.ru_minflt + usage.ru_majflt);
}

/* The number that follows `key` near the start of a file. */
static void take_from_file(struct tallies *tallies, enum tally tally, const char *path,
                           const char *key)
{
    char text[512];
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return;
    /* Unlike read, this takes nothing from a pipe that the program may have put in its place. */
    long length = syscall(SYS_pread64, fd, text, sizeof text - 1, 0L);
    if (length <= 0)
        return;
    syscall(SYS_close, fd);
    text[length] = '\0';
    const char *at = strstr(text, key);
    if (at)
        set(tallies, tally, strtoll(at + strcspn(at, "0123456789"), NULL, 10));
}

void tally_take(struct tallies *tallies, uint32_t wanted)
{
    const uint32_t times =
        TALLY_BIT(TALLY_CPU_TIME) | TALLY_BIT(TALLY_USER_TIME) | TALLY_BIT(TALLY_SYSTEM_TIME);

    tallies->known = 0;
    if (wanted & TALLY_BIT(TALLY_WAIT_TIME))
        take_from_file(tallies, TALLY_WAIT_TIME, "/proc/thread-self/schedstat", " ");
    if (wanted & TALLY_BIT(TALLY_MIGRATIONS))
        take_from_file(tallies, TALLY_MIGRATIONS, "/proc/thread-self/sched", "\nse.nr_migrations");
    /* Reading the clock also brings the user and system time up to date. */
    if (wanted & times)
        set(tallies, TALLY_CPU_TIME, (long long)link_clock(CLOCK_THREAD_CPUTIME_ID));
    if (wanted & TALLIES_CHEAP & ~TALLY_BIT(TALLY_CPU_TIME))
        take_usage(tallies);
}
