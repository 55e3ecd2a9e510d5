/*
 * Finds the locks that a pool holds while it waits for work: one thread waits on the queue or the
 * listening socket, and the rest wait for their turn at that. All of them are idle.
 */
#ifndef PPTOP_CORE_WHY_TURNS_H
#define PPTOP_CORE_WHY_TURNS_H

#include "core/why/thread_time.h"

struct turns {
    const struct thread_times *times;
    struct lock_use *items;
    size_t count, capacity;
    struct key_map by_lock;
};

struct turns turns_find(const struct thread_times *times);
/* `share` is one of the evidence's, in a wait for a lock. */
bool turns_are_for_work(const struct turns *turns, const struct wait_share *share);
void turns_free(struct turns *turns);

#endif
