/* Interposes on the calls by which a program forbids itself something that the library does. */
#include "interpose.h"
#include "region_counters.h"

#include <linux/seccomp.h>
#include <stdarg.h>
#include <sys/prctl.h>

DECLARE_NEXT(prctl);
DECLARE_NEXT(syscall);

/* Now, as they may be needed where looking them up is not safe. */
__attribute__((constructor)) static void on_load(void)
{
    (void)NEXT(prctl);
    (void)NEXT(syscall);
}

static void before_prctl(long option)
{
    /* Either precedes a seccomp filter, under which any call of ours could be fatal. */
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP)
        segment_detach(WARNING_SANDBOX);
    else if (option == PR_SET_TSC)
        region_counters_avoid_tsc();
}

int prctl(int option, ...)
{
    long values[4];
    va_list arguments;

    va_start(arguments, option);
    for (size_t i = 0; i < 4; i++)
        values[i] = va_arg(arguments, long);
    va_end(arguments);
    before_prctl(option);
    return NEXT(prctl)(option, values[0], values[1], values[2], values[3]);
}

/* The C library has no function for seccomp, so programs call it through this one. */
long syscall(long number, ...)
{
    long values[6];
    va_list arguments;

    va_start(arguments, number);
    for (size_t i = 0; i < 6; i++)
        values[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_seccomp && (unsigned)values[0] <= SECCOMP_SET_MODE_FILTER)
        segment_detach(WARNING_SANDBOX);
    else if (number == SYS_prctl)
        before_prctl((int)values[0]);
    return NEXT(syscall)(number, values[0], values[1], values[2], values[3], values[4], values[5]);
}
