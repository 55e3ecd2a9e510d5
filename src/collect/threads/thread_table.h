/* The threads that are being followed, and the frame that they report to. */
#ifndef PPTOP_COLLECT_THREADS_THREAD_TABLE_H
#define PPTOP_COLLECT_THREADS_THREAD_TABLE_H

#include "collect/backend_chain.h"
#include "collect/threads/attach_progress.h"
#include "collect/threads/thread.h"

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

/* From now on a thread that is found idle gets its counters only once it runs. */
void thread_table_defer_counters(struct thread_table *table);
bool thread_table_defers_counters(const struct thread_table *table);

/* Measuring begins: all counts start here, and a thread added from now on is a new one. */
void thread_table_start(struct thread_table *table, struct attach_progress *progress);
/* The tids of those that were found to have run since the last call. The caller frees the list. */
struct id_list thread_table_take_ran(struct thread_table *table);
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

#endif
