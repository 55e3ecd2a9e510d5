/* What thread.c, thread_reading.c and thread_table.c share. No other file includes this. */
#ifndef PPTOP_COLLECT_THREADS_THREAD_PRIVATE_H
#define PPTOP_COLLECT_THREADS_THREAD_PRIVATE_H

#include "collect/clock.h"
#include "collect/threads/counter_set.h"
#include "collect/threads/process_list.h"
#include "collect/threads/thread_listener.h"

#include <assert.h>

enum { LISTENERS_MAX = 8, ENDED_SETS = 4096, ENDED_WAYS = 4, LATELY_READ = 1021 };

/* What the next frame has yet to be told. */
enum news { NEWS_FIRST = 1, NEWS_INFO = 2, NEWS_READINGS = 4 };

struct thread {
    int tid; /* first, as the key of the index */
    enum thread_state state;
    unsigned news;
    int watch_fd; /* in the epoll set, or -1 */
    struct thread_table *table;
    struct process *process;
    size_t slot;
    uint64_t found_ns, last_run_ns, last_read_ns;
    struct counter_set set;
    struct task_info info;
    void *data[LISTENERS_MAX];
};

/* All that a tick looks at for an idle thread, kept dense for the sake of the cache. */
struct slot {
    const volatile uint32_t *run_word;
    uint32_t seen;
    bool due; /* to be read, whatever the word says */
    struct thread *thread;
};

struct ended {
    int tid;
    uint64_t found_ns; /* a later birth is that of another thread */
};

struct thread_table {
    const struct backend_chain *chain;
    const char *collectors;
    int epoll_fd;
    bool defers_counters;
    uint64_t start_ns, last_id, spawned;
    struct {
        struct slot *items;
        size_t count, capacity;
    } slots;
    void *by_tid;
    /* The latest to be read, by tid modulo the size; the tree is cold by the next tick. */
    struct thread *lately_read[LATELY_READ];
    size_t in_state[THREAD_STATES];
    struct process_list processes;
    struct id_list newly_watched, ran;                          /* tids */
    const struct thread_listener *listeners[LISTENERS_MAX + 1]; /* ends with NULL */
    struct frame next, finished;
    struct ended ended[ENDED_SETS][ENDED_WAYS]; /* the latest, by tid modulo the sets */
};

#define NOTIFY(table, function, ...)                                                               \
    for (const struct thread_listener *const *each = (table)->listeners; *each; each++)            \
        if ((*each)->function)                                                                     \
    (*each)->function((*each)->context, __VA_ARGS__)

static inline int listener_index(const struct thread_table *table,
                                 const struct thread_listener *listener)
{
    int index = 0;

    while (table->listeners[index] != listener)
        index++;
    assert(index < LISTENERS_MAX);
    return index;
}

static inline uint64_t time_since_start(const struct thread_table *table, uint64_t clock_ns)
{
    return clock_ns > table->start_ns ? clock_ns - table->start_ns : 1;
}

static inline struct slot *slot_of(const struct thread *thread)
{
    return &thread->table->slots.items[thread->slot];
}

static inline void add_news(struct thread *thread, enum news news)
{
    thread->news |= news;
    slot_of(thread)->due = true;
}

static inline void set_flag(struct thread *thread, enum task_flag flag, bool on)
{
    if (on != ((thread->info.flags & flag) != 0)) {
        thread->info.flags ^= flag;
        add_news(thread, NEWS_INFO);
    }
}

static inline bool open_counters(struct thread *thread, unsigned flags, struct error *error)
{
    return counter_set_open(&thread->set, thread->table->chain, thread->process->pid, thread->tid,
                            flags, error);
}

static inline bool is_deferred(const struct thread *thread)
{
    return thread->state == THREAD_WAITING && thread->table->defers_counters;
}

#endif
