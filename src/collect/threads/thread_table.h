/* The threads that are being followed: their counters, their states, and the frame they report to.
 */
#ifndef PPTOP_COLLECT_THREADS_THREAD_TABLE_H
#define PPTOP_COLLECT_THREADS_THREAD_TABLE_H

#include "collect/backend_chain.h"
#include "collect/threads/process_list.h"
#include "core/rows/frame.h"

struct thread;
struct thread_table;

/* thread_table.c lists the transitions. Where a thread lacks counters, /proc is the fallback. */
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

/*
 * Rings and listeners' descriptors are put in the epoll set, with a positive `data.fd` for a ring
 * (the tid) and a negative one for a listener. `collectors` is as in `struct follow`.
 */
struct thread_table *thread_table_create(const struct backend_chain *chain, int epoll_fd,
                                         const char *collectors);
void thread_table_free(struct thread_table *table);
/* The listener must outlive the table. It is told at once of the threads that are there. */
void thread_table_listen(struct thread_table *table, const struct thread_listener *listener);
/* Calls the listener that has this `data.fd` in the epoll set. */
void thread_table_serve_listener(const struct thread_table *table, int key);
const struct backend_chain *thread_table_chain(const struct thread_table *table);
struct process_list *thread_table_processes(struct thread_table *table);

/* Measuring begins: all counts start here, and a thread added from now on is a new one. */
void thread_table_start(struct thread_table *table);
/* A time on CLOCK_MONOTONIC as nanoseconds since measuring began, and at least 1. */
uint64_t thread_table_time(const struct thread_table *table, uint64_t clock_ns);
uint64_t thread_table_clock(const struct thread_table *table, uint64_t time_ns); /* the reverse */
uint64_t thread_table_now(const struct thread_table *table);

/* To visit the threads. Adding appends; removing moves the last thread into the gap. */
size_t thread_table_count(const struct thread_table *table);
struct thread *thread_table_at(const struct thread_table *table, size_t index);
size_t thread_table_count_in(const struct thread_table *table, enum thread_state state);
/* The first index from `from` on whose thread may have run or has news; the count if none. */
size_t thread_table_next_due(const struct thread_table *table, size_t from);
struct thread *thread_table_find(const struct thread_table *table, int tid);
/* The thread that was born at that time. An earlier holder of the tid is ended first. */
struct thread *thread_table_find_born(struct thread_table *table, int tid, uint64_t born_ns);
/* Whether the thread that was born at that time has been in the table, and has ended. */
bool thread_table_has_ended(const struct thread_table *table, int tid, uint64_t born_ns);
/* The next thread whose ring has not been looked at since it was mapped, or NULL. */
struct thread *thread_table_take_newly_watched(struct thread_table *table);
/* The threads born since measuring began that have been in a frame. */
uint64_t thread_table_spawned(const struct thread_table *table);

/* The frame being filled, and an id for a task in it that is not a thread. */
struct frame *thread_table_frame(struct thread_table *table);
uint64_t thread_table_new_id(struct thread_table *table);
/* Lets the listeners add to the frame. */
void thread_table_report(struct thread_table *table);
/* Returns the frame, which is valid until the next call, and starts another. */
struct frame *thread_table_finish_frame(struct thread_table *table);

/* With `born_ns` 0, a thread added after the start is taken to be born now. */
struct thread *thread_add(struct thread_table *table, struct process *process, int tid,
                          const char *name, uint64_t born_ns);
const struct task_info *thread_info(const struct thread *thread);
struct process *thread_process(const struct thread *thread);
enum thread_state thread_state(const struct thread *thread);
/* The listener's own block for this thread, at first all zeroes. */
void *thread_data(struct thread *thread, const struct thread_listener *listener);
/* Its open counters from a backend with that capability, or NULL. */
struct counters *thread_counters(const struct thread *thread, enum capability capability);
/* Whether a ring announces what it does. */
bool thread_is_watched(const struct thread *thread);
/* Whether it has been in a frame. */
bool thread_is_reported(const struct thread *thread);
/* In the table's time; `found` is 0 for a thread that was there at the start. */
uint64_t thread_found_ns(const struct thread *thread);
uint64_t thread_last_run_ns(const struct thread *thread);
/* The latest readings since measuring began, by event. */
const struct reading *thread_readings(const struct thread *thread);
/* One of those as the present counter has it, which is how a marker reads it. */
struct reading thread_counter_reading(const struct thread *thread, size_t event);

/* Opens a new or closed thread's counters, with a notice if it cannot. Returns its new state. */
enum thread_state thread_open(struct thread *thread, unsigned open_flags, struct error *error);
/* After thread_open: counts from its birth. `before` is as for counter_set_start_at_birth. */
void thread_count_from_birth(struct thread *thread, const struct accounts *before);
/* Says that it ran none of its own code before its counters were open, so its row is not partial.
 */
void thread_set_complete(struct thread *thread);
/* The same for a thread whose birth and earlier work are in the inherited counters. */
void thread_set_inherited(struct thread *thread);
void thread_close(struct thread *thread);
/* Goes on counting with new counters. */
void thread_reopen(struct thread *thread);
/* Around chain_plan_extra. Its other counters count on. */
void thread_close_extra(struct thread *thread);
void thread_open_extra(struct thread *thread);
/* Goes on with /proc alone; `state` is THREAD_WAITING or THREAD_DENIED. */
void thread_fall_back(struct thread *thread, enum thread_state state);
/* Descriptors for its markers to read, at most LENT_MAX. Returns their number. */
size_t thread_lend(struct thread *thread, int *fds);

/* `collectors` is as in `struct follow`. */
bool thread_name_is_collector(const char *collectors, const char *name);
void thread_rename(struct thread *thread, const char *name);
/* Takes its name from /proc: now, or when it is next read. */
void thread_refresh_name(struct thread *thread);
void thread_refresh_name_later(struct thread *thread);
void thread_executed(struct thread *thread);
/* What it said of itself as it exited. */
void thread_set_exit(struct thread *thread, uint64_t exit_ns, const char *name);
/* Its files in /proc now show another thread's past, which is not to be counted. */
void thread_skip_to_now(struct thread *thread);

/* Returns whether it has run, or has other news, since it was last reported. */
bool thread_read(struct thread *thread, uint64_t now_ns);
/* Puts its news in the frame. */
void thread_report(struct thread *thread);

enum thread_end {
    END_EXITED,   /* read it a last time */
    END_REPLACED, /* the same, but its files in /proc now belong to the next holder of its tid */
    END_AS_READ,  /* it has just been read */
};

/* Writes its exit row, and removes it. */
void thread_end(struct thread *thread, enum thread_end how);
/* Removes the thread; no exit row is written. */
void thread_remove(struct thread *thread);

#endif
