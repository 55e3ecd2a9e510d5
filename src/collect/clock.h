/* Clocks in nanoseconds. */
#ifndef PPTOP_COLLECT_CLOCK_H
#define PPTOP_COLLECT_CLOCK_H

#include "core/text.h"

#include <time.h>

static inline bool clock_read(clockid_t clock, uint64_t *ns)
{
    struct timespec now;

    if (clock_gettime(clock, &now) != 0)
        return false;
    *ns = (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
    return true;
}

static inline uint64_t clock_now(void)
{
    uint64_t ns = 0;

    clock_read(CLOCK_MONOTONIC, &ns);
    return ns;
}

static inline struct timespec clock_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

#endif
