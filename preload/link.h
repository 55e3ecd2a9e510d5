/*
 * The segment that pptop shares. All of this is safe in a signal handler and after a fork, and goes
 * straight to the kernel: past other interposers, and without cancellation points.
 */
#ifndef PPTOP_PRELOAD_LINK_H
#define PPTOP_PRELOAD_LINK_H

#include "protocol.h"

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define ADD(place, amount) __atomic_add_fetch(&(place), amount, __ATOMIC_RELAXED)
/* Other models may allocate at a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* NULL when the program runs without pptop, or pptop has gone. */
extern struct shared *link_shared __attribute__((visibility("hidden")));

void link_attach(void);
/* Whether this thread may make system calls for pptop. */
bool link_may_call(void);
/* The segment, if it may, and is followed; else NULL. */
struct shared *link_usable(void);
int link_tid(void);
uint64_t link_clock(clockid_t clock);
void link_warn(struct shared *shared, enum warning warning);
/* From now on this process runs as it would without pptop. Makes no system call. */
void link_withdraw(enum warning reason);
/* Atomically, to at least `number`. */
void link_raise(uint64_t *place, uint64_t number);
/*
 * This thread's heap figures; NULL if allocations are not being counted in this process. Without
 * `counting`, that is taken from whether the first thread has any.
 */
struct heap *link_heap(bool counting);
/* After a fork. */
void link_forget_heap(void);
/* The soft limit on descriptors. */
int link_descriptor_limit(void);
/* Closes a perf_event descriptor, unless the program has closed it and reused its number. */
void link_close_counter(int fd);

#endif
