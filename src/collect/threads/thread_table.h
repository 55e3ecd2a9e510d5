/* The threads and processes being followed: what the files of the monitor share. */
#ifndef PPTOP_COLLECT_THREADS_THREAD_TABLE_H
#define PPTOP_COLLECT_THREADS_THREAD_TABLE_H

#include "backends/proc/procfs.h"
#include "collect/launch/channel.h"
#include "collect/threads/counter_set.h"
#include "collect/threads/cpu_balance.h"
#include "core/rows/frame.h"

struct process {
    int pid, ppid;
    struct process *parent;           /* NULL if that is not followed */
    bool is_target;                   /* named by the user, or launched */
    bool whole;                       /* false if only named threads of it are followed */
    bool preloaded;                   /* its new threads announce themselves */
    bool has_heaps;                   /* its allocations are being counted */
    bool unsure;                      /* it may have threads that are not on the thread table */
    bool suspect;                     /* some of its CPU time may be in no row */
    bool audited, audited_as_suspect; /* in this tick */
    bool gone;                        /* reaped, and about to leave the thread table */
    size_t live, unwatched;           /* threads */
    size_t active;                    /* threads that ran in this tick */
    uint64_t audit_ns;
    uint64_t stack_base; /* these two as of the last tick, where no ring announces an exec */
    bool had_several;
    struct cpu_balance balance;
};

struct thread {
    int tid; /* first, as the key of the index */
    struct process *process;
    size_t pulse;    /* its place among the thread table's pulses */
    bool changed;    /* `info` is news */
    bool unreported; /* so are its readings */
    bool reported;   /* it has been in a frame */
    bool watched;
    bool has_lent; /* its markers read its counters too */
    unsigned execs;
    unsigned hang_ups;     /* that were put off */
    bool name_unsure;      /* it may have been renamed unseen */
    uint64_t found_ns;     /* when it joined the thread table */
    bool barred;           /* it may not be counted, so that trying again is futile */
    uint64_t last_run_ns;  /* when it was last seen to have run */
    struct accounts *last; /* as it reported them itself on its way out, or NULL */
    struct counter_set set;
    struct task_info info;
};

/* All that a tick looks at for an idle thread, kept dense for the sake of the cache. */
struct pulse {
    const volatile uint32_t *run_word;
    uint32_t seen;
    bool due; /* to be read, whatever the word says */
    struct thread *thread;
};

enum { RETIRED_SETS = 4096, RETIRED_WAYS = 4 };

struct retired {
    int tid;
    uint64_t exit_ns;
};

struct thread_table {
    const struct backend_chain *chain;
    struct channel *channel; /* NULL without the preload library */
    bool counts_heaps;
    const char *collectors; /* as in `struct follow` */
    int epoll_fd;           /* an entry's data is its thread */
    bool started;           /* a thread found from now on is a new one */
    uint64_t start_ns, last_id, spawned;
    struct {
        struct pulse *items;
        size_t count, capacity;
    } pulses;
    struct {
        struct process **items; /* parents before their children */
        size_t count, capacity;
    } processes;
    void *threads_by_tid, *processes_by_pid;
    struct retired retired[RETIRED_SETS][RETIRED_WAYS]; /* the latest, by tid modulo the sets */
    struct id_list newly_watched; /* tids whose rings have not been looked at */
    size_t short_of_counters;     /* threads */
    struct frame *frame;          /* the next one, which threads join as they end */
};

/* Nanoseconds since measuring began, and at least 1. */
uint64_t thread_table_time(const struct thread_table *table, uint64_t clock_ns);

struct process *thread_table_find_process(const struct thread_table *table, int pid);
struct process *thread_table_add_process(struct thread_table *table, int pid, int ppid);
/* Frees those that are `gone`. */
void thread_table_sweep_processes(struct thread_table *table);

struct thread *thread_table_find_thread(const struct thread_table *table, int tid);
/* The one that was born at that time. An earlier holder of the tid has ended, and is retired. */
struct thread *thread_table_find_born(struct thread_table *table, int tid, uint64_t born_ns);
/* Its counter set is not open yet. */
struct thread *thread_table_add_thread(struct thread_table *table, struct process *process, int tid,
                                       const char *name);
/* Opens the thread's counter set, and watches it if that can be done. */
bool thread_table_open_thread(struct thread_table *table, struct thread *thread, unsigned flags,
                              struct error *error);
void thread_table_close_thread(struct thread_table *table, struct thread *thread);
void thread_table_rename_thread(struct thread_table *table, struct thread *thread,
                                const char *name);
void thread_table_refresh_name(struct thread_table *table, struct thread *thread);
/* Reads the thread, and tells whether it ran. */
bool thread_table_read_thread(struct thread_table *table, struct thread *thread, bool ended);
/* Puts the thread in the frame, if there is news of it. */
void thread_table_report_thread(struct thread_table *table, struct thread *thread);
/* Reports the thread's exit, with what was last read, and removes it. */
void thread_table_retire_thread(struct thread_table *table, struct thread *thread);
/* Reads it one last time, and retires it. */
void thread_table_end_thread(struct thread_table *table, struct thread *thread);
/* The same for one whose files in /proc are now those of the thread that has taken its tid. */
void thread_table_end_replaced(struct thread_table *table, struct thread *thread);
/* Whether news of a birth is late: that thread has been on the thread table, and left. */
bool thread_table_has_retired(const struct thread_table *table, int tid, uint64_t born_ns);
/* Removes the thread without a word. */
void thread_table_remove_thread(struct thread_table *table, struct thread *thread);
void thread_table_free(struct thread_table *table);

#endif
