/* One thread of the thread table. */
#ifndef PPTOP_COLLECT_THREADS_THREAD_H
#define PPTOP_COLLECT_THREADS_THREAD_H

#include "backends/backend.h"
#include "collect/threads/process_list.h"
#include "collect/threads/thread_listener.h"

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
/* Its CPU time since measuring began, as it was last read. */
uint64_t thread_cpu_ns(const struct thread *thread);
/* The latest since measuring began, by event; NULL until its counters have been tried. */
const struct reading *thread_readings(const struct thread *thread);
/* Its latest reading as the present counter has it, which is how a marker reads it. */
struct reading thread_counter_reading(const struct thread *thread, size_t event);

/* Opens a new or closed thread's counters, with a notice if it cannot. Returns its new state. */
enum thread_state thread_open(struct thread *thread, unsigned open_flags, struct error *error);
/* In place of that, for an idle thread: it has only the figures of /proc until it runs. */
enum thread_state thread_open_later(struct thread *thread);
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
/* Takes its name from /proc. */
void thread_refresh_name(struct thread *thread);
void thread_executed(struct thread *thread);
void thread_loaded(struct thread *thread);
/* What it said of itself as it exited. */
void thread_set_exit(struct thread *thread, uint64_t exit_ns, const char *name);
/* Its files in /proc now show another thread's past, which is not to be counted. */
void thread_skip_to_now(struct thread *thread);

/* The next tick reads it, whatever its run word says. */
void thread_set_due(struct thread *thread);
/* `now_ns` is the tick's time. */
void thread_read(struct thread *thread, uint64_t now_ns);
bool thread_was_read(const struct thread *thread, uint64_t now_ns);
/* Whether it has run, or has other news, since it was last reported. */
bool thread_has_news(const struct thread *thread);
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
