/*
 * Interposes on the calls by which a program forbids itself something that the library does. Both
 * are variadic, but take only integers: with fixed parameters they end in a jump, and add no frame.
 */
#include "interpose.h"
#include "region_counters.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>

DECLARE_NEXT(prctl);
DECLARE_NEXT(syscall);

int interposed_prctl(int option, long a, long b, long c, long d) __asm__("prctl");
long interposed_syscall(long number, long a, long b, long c, long d, long e,
                        long f) __asm__("syscall");

/* Now, as they may be needed where looking them up is not safe. */
__attribute__((constructor)) static void on_load(void)
{
    (void)NEXT(prctl);
    (void)NEXT(syscall);
}

static void before_prctl(int option)
{
    /* Either precedes a seccomp filter, under which any call of ours could be fatal. */
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP)
        segment_detach(WARNING_SANDBOX);
    else if (option == PR_SET_TSC)
        region_counters_avoid_tsc();
}

int interposed_prctl(int option, long a, long b, long c, long d)
{
    before_prctl(option);
    return NEXT(prctl)(option, a, b, c, d);
}

/* The C library has no function for seccomp, so programs call it through this one. */
long interposed_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_seccomp && (unsigned)a <= SECCOMP_SET_MODE_FILTER)
        segment_detach(WARNING_SANDBOX);
    else if (number == SYS_prctl)
        before_prctl((int)a);
    return NEXT(syscall)(number, a, b, c, d, e, f);
}
