#include "usage.h"

#include "segment.h"

#include <sys/prctl.h>
#include <sys/resource.h>

static void set(struct thread_usage *usage, enum usage_field field, long long total)
{
    usage->totals[field] = (uint64_t)total;
    usage->known |= USAGE_BIT(field);
}

static long long to_ns(struct timeval time)
{
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

void usage_read(struct thread_usage *usage, uint32_t wanted)
{
    const uint32_t clock = USAGE_BIT(USAGE_CPU_TIME);
    struct rusage own;

    usage->known = 0;
    /* Reading the clock also brings the user and system time up to date. */
    if (wanted & (clock | USAGE_BIT(USAGE_USER_TIME) | USAGE_BIT(USAGE_SYSTEM_TIME)))
        set(usage, USAGE_CPU_TIME, (long long)clock_ns(CLOCK_THREAD_CPUTIME_ID));
    if (!(wanted & ~clock) || syscall(SYS_getrusage, RUSAGE_THREAD, &own) != 0)
        return;
    set(usage, USAGE_USER_TIME, to_ns(own.ru_utime));
    set(usage, USAGE_SYSTEM_TIME, to_ns(own.ru_stime));
    set(usage, USAGE_VOLUNTARY, own.ru_nvcsw);
    set(usage, USAGE_INVOLUNTARY, own.ru_nivcsw);
    set(usage, USAGE_SWITCHES, own.ru_nvcsw + own.ru_nivcsw);
    set(usage, USAGE_MINOR_FAULTS, own.ru_minflt);
    set(usage, USAGE_MAJOR_FAULTS, own.ru_majflt);
    set(usage, USAGE_FAULTS, own.ru_minflt + own.ru_majflt);
}

void usage_report(struct thread_report *report)
{
    syscall(SYS_prctl, PR_GET_NAME, report->name, 0, 0, 0);
    usage_read(&report->usage, USAGE_ALL);
}
