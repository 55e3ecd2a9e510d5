#include "core/why/turns.h"

#include "core/memory.h"
#include "core/why/hot_path.h"

#include <stdlib.h>

/* Comparing a lock with the idle waits takes a pass over all waits. */
enum { COMPARED_LOCKS_MAX = 16 };

/* One lock, as it is taken at one place in one process. */
struct lock_use {
    const struct thread_time *waiter; /* any */
    const struct wait *wait;
    double ns;
    double moving_ns, idling_ns; /* of waiters that got it, and of those that also wait for work */
    bool is_for_work;
};

static uint64_t key_of(const struct thread_times *times, const struct wait_share *share)
{
    return key_pair((uint32_t)times->items[share->task].process->pid, share->wait);
}

static void add_share(struct turns *turns, const struct wait_share *share, const struct wait *wait)
{
    const struct thread_time *thread = &turns->times->items[share->task];
    uint64_t key = key_of(turns->times, share);

    if (turns->count == 0 || !key_map_get(&turns->by_lock, key)) {
        *LIST_PUSH(turns) = (struct lock_use){thread, wait, .ns = 0};
        key_map_set(&turns->by_lock, key, (uint32_t)turns->count);
    }
    struct lock_use *use = &turns->items[key_map_get(&turns->by_lock, key) - 1];
    use->ns += (double)share->ns;
    use->moving_ns += thread->cpu > 0 ? (double)share->ns : 0;
    use->idling_ns += thread->waited[WAIT_IDLE] > 0 ? (double)share->ns : 0;
}

/* In a stripped program, the first frame may be the lock's own code. */
static uint32_t function_that_locks(const struct stack_table *stacks, const struct wait *wait)
{
    uint32_t stack = wait->program_stack;

    if (!hot_path_is_named(stacks, stack_frame(stacks, stack)->function))
        stack = stack_caller(stacks, stack);
    return stack_frame(stacks, stack)->function;
}

/* The average number of the pool's threads that wait for work under the function that locks. */
static double idle_threads(const struct thread_times *times, const struct lock_use *use)
{
    const struct wait_shares *waits = &times->evidence->waits;
    uint32_t function = function_that_locks(waits->table->stacks, use->wait);
    double ns = 0;

    for (size_t i = 0; i < waits->count; i++) {
        const struct thread_time *thread = &times->items[waits->items[i].task];
        const struct wait *wait = thread_times_wait(times, waits->items[i].wait);
        if (wait->kind == WAIT_IDLE && thread->process == use->waiter->process &&
            thread->evidence->pool == use->waiter->evidence->pool &&
            stack_has_function(waits->table->stacks, wait->stack, function))
            ns += (double)waits->items[i].ns;
    }
    return ratio_of(ns, times->evidence->length_ns);
}

struct turns turns_find(const struct thread_times *times)
{
    const struct wait_shares *waits = &times->evidence->waits;
    struct turns turns = {.times = times};

    for (size_t i = 0; i < waits->count; i++) {
        const struct wait *wait = thread_times_wait(times, waits->items[i].wait);
        if (wait->kind == WAIT_LOCK)
            add_share(&turns, &waits->items[i], wait);
    }
    for (size_t i = 0, compared = 0; i < turns.count && compared < COMPARED_LOCKS_MAX; i++) {
        struct lock_use *use = &turns.items[i];
        /* A thread that gets such a lock goes on to wait for work. */
        if (use->ns < times->evidence->length_ns / 2 || use->idling_ns < use->moving_ns / 4)
            continue;
        double idle = idle_threads(times, use);
        use->is_for_work = idle > 0.8 && idle < 1.1;
        compared++;
    }
    return turns;
}

bool turns_are_for_work(const struct turns *turns, const struct wait_share *share)
{
    const struct wait *holder = thread_times_wait(turns->times, share->holder_wait);
    uint32_t place = key_map_get(&turns->by_lock, key_of(turns->times, share));

    if (holder->kind == WAIT_IDLE && wait_is_for_requests(holder))
        return true;
    return (holder->kind == WAIT_IDLE || share->holder_wait == WAIT_NONE) &&
           turns->items[place - 1].is_for_work;
}

void turns_free(struct turns *turns)
{
    free(turns->items);
    key_map_free(&turns->by_lock);
}
