/*
 * The target's mapping of the shared segment. All of this is safe in a signal handler and after a
 * fork, opens no descriptor and has no cancellation point.
 */
#ifndef PPTOP_PRELOAD_SEGMENT_H
#define PPTOP_PRELOAD_SEGMENT_H

#include "protocol.h"

#include <stdbool.h>
#include <stddef.h>

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define ADD(place, amount) __atomic_add_fetch(&(place), amount, __ATOMIC_RELAXED)
/* On failure `expected` receives the value that was found. */
#define REPLACE(place, expected, value)                                                            \
    __atomic_compare_exchange_n(&(place), &(expected), value, false, __ATOMIC_ACQ_REL,             \
                                __ATOMIC_ACQUIRE)
/* Other models may allocate at a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* NULL when the program runs without pptop, or the library has detached. */
extern struct segment *attached_segment __attribute__((visibility("hidden")));

void segment_attach(void);
/* From now on this process runs as it would without pptop. Makes no system call. */
void segment_detach(enum warning reason);
/* The segment, if this thread is followed and may make system calls for pptop; else NULL. */
struct segment *segment_usable(void);
/* Maps a part of `struct whole_segment` into `*cache`, unless it is there. NULL on failure. */
void *segment_map(struct segment *segment, void **cache, size_t offset, size_t size);
void segment_warn(struct segment *segment, enum warning warning);

static inline int own_tid(void)
{
    return (int)syscall(SYS_gettid);
}

/* Not through the vDSO, whose rdtsc is fatal after PR_SET_TSC. */
static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};

    syscall(SYS_clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline void atomic_raise(uint64_t *place, uint64_t least)
{
    for (uint64_t old = LOAD(*place); old < least && !REPLACE(*place, old, least);)
        continue;
}

#endif
