/* A thread's states, and how to hear of what it does. */
#ifndef PPTOP_COLLECT_THREADS_THREAD_LISTENER_H
#define PPTOP_COLLECT_THREADS_THREAD_LISTENER_H

#include "backends/proc/accounts.h"
#include "core/rows/frame.h"

struct thread;
struct thread_table;

/* thread.c lists the transitions. Where a thread lacks counters, /proc is the fallback. */
enum thread_state {
    THREAD_NEW,     /* its counters have not been tried yet */
    THREAD_COUNTED, /* it has all its counters */
    THREAD_LENT,    /* the same, and its markers read them, so they must stay open */
    THREAD_WAITING, /* there were too few descriptors; it gets counters when it runs */
    THREAD_DENIED,  /* it may not be counted, and is not tried again */
    THREAD_GONE,    /* it ended before its counters could be opened */
    THREAD_CLOSED,  /* between two sets of counters */
    THREAD_STATES
};

/*
 * For whatever keeps something of its own for each thread. Any function may be NULL. Only
 * `readable` may add or remove threads.
 */
struct thread_listener {
    void *context;
    size_t data_size; /* of thread_data */
    /* It was born or found, and is alive as far as is known. */
    void (*added)(void *context, struct thread *thread);
    /* Only a watched thread's execs are seen. */
    void (*executed)(void *context, struct thread *thread);
    /* After an exec, a preloaded thread waits for pptop. This may come before `executed`. */
    void (*loaded)(void *context, struct thread *thread);
    /* May set accounts that no backend has, or that /proc no longer has. */
    void (*before_read)(void *context, struct thread *thread, struct accounts *known);
    /* At a tick, or at its exit: it has run since the last tick. */
    void (*ran)(void *context, struct thread *thread);
    /* For every thread, also one that was never `added`. TASK_EXITED is set if it ended. */
    void (*removed)(void *context, struct thread *thread);
    /* At a tick, once the threads are in the frame. */
    void (*report)(void *context, struct frame *frame);
    /* Between ticks, when `fd` is readable. */
    void (*readable)(void *context);
    int fd;
};

#endif
