/* The threads and processes being followed: what the files of the sampler share. */
#ifndef PPTOP_COLLECT_ROSTER_H
#define PPTOP_COLLECT_ROSTER_H

#include "backends/procfs.h"
#include "collect/channel.h"
#include "collect/gauge.h"
#include "collect/ledger.h"
#include "core/frame.h"

struct process {
    int pid, ppid;
    struct process *parent;           /* NULL if that is not followed */
    bool is_target;                   /* named by the user, or launched */
    bool whole;                       /* false if only named threads of it are followed */
    bool preloaded;                   /* its new threads announce themselves */
    bool has_heaps;                   /* its allocations are being counted */
    bool unsure;                      /* it may have threads that are not on the roster */
    bool suspect;                     /* some of its CPU time may be in no row */
    bool audited, audited_as_suspect; /* in this tick */
    bool gone;                        /* reaped, and about to leave the roster */
    size_t live, unwatched;           /* threads */
    size_t active;                    /* threads that ran in this tick */
    uint64_t audit_ns;
    uint64_t stack_base; /* these two as of the last tick, where no ring announces an exec */
    bool had_several;
    struct ledger ledger;
};

struct thread {
    int tid; /* first, as the key of the index */
    struct process *process;
    size_t pulse;    /* its place among the roster's pulses */
    bool changed;    /* `info` is news */
    bool unreported; /* so are its readings */
    bool reported;   /* it has been in a frame */
    bool watched;
    bool has_lent; /* its markers read its counters too */
    unsigned execs;
    unsigned hang_ups;     /* that were put off */
    bool name_unsure;      /* it may have been renamed unseen */
    uint64_t found_ns;     /* when it joined the roster */
    bool barred;           /* it may not be counted, so that trying again is futile */
    uint64_t last_run_ns;  /* when it was last seen to have run */
    struct accounts *last; /* as it reported them itself on its way out, or NULL */
    struct gauge gauge;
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

struct roster {
    const struct setup *setup;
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
uint64_t roster_time(const struct roster *roster, uint64_t clock_ns);

struct process *roster_find_process(const struct roster *roster, int pid);
struct process *roster_add_process(struct roster *roster, int pid, int ppid);
/* Frees those that are `gone`. */
void roster_sweep_processes(struct roster *roster);

struct thread *roster_find_thread(const struct roster *roster, int tid);
/* The one that was born at that time. An earlier holder of the tid has ended, and is retired. */
struct thread *roster_find_born(struct roster *roster, int tid, uint64_t born_ns);
/* Its gauge is not open yet. */
struct thread *roster_add_thread(struct roster *roster, struct process *process, int tid,
                                 const char *name);
/* Opens the thread's gauge, and watches it if that can be done. */
bool roster_open_thread(struct roster *roster, struct thread *thread, unsigned flags,
                        struct error *error);
void roster_close_thread(struct roster *roster, struct thread *thread);
void roster_rename_thread(struct roster *roster, struct thread *thread, const char *name);
void roster_refresh_name(struct roster *roster, struct thread *thread);
/* Reads the thread, and tells whether it ran. */
bool roster_read_thread(struct roster *roster, struct thread *thread, bool ended);
/* Puts the thread in the frame, if there is news of it. */
void roster_report_thread(struct roster *roster, struct thread *thread);
/* Reports the thread's exit, with what was last read, and removes it. */
void roster_retire_thread(struct roster *roster, struct thread *thread);
/* Reads it one last time, and retires it. */
void roster_end_thread(struct roster *roster, struct thread *thread);
/* The same for one whose files in /proc are now those of the thread that has taken its tid. */
void roster_end_replaced(struct roster *roster, struct thread *thread);
/* Whether news of a birth is late: that thread has been on the roster, and left. */
bool roster_has_retired(const struct roster *roster, int tid, uint64_t born_ns);
/* Removes the thread without a word. */
void roster_remove_thread(struct roster *roster, struct thread *thread);
void roster_free(struct roster *roster);

#endif
