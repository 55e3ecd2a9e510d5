#include "collect/threads/thread_table.h"

#include "collect/clock.h"
#include "collect/threads/counter_set.h"
#include "core/memory.h"

#include <assert.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

enum { LISTENERS_MAX = 8, ENDED_SETS = 4096, ENDED_WAYS = 4 };

/* What the next frame has yet to be told. */
enum news { NEWS_FIRST = 1, NEWS_INFO = 2, NEWS_READINGS = 4, NEWS_STALE_NAME = 8 };

struct thread {
    int tid; /* first, as the key of the index */
    enum thread_state state;
    unsigned news;
    int watch_fd; /* in the epoll set, or -1 */
    struct thread_table *table;
    struct process *process;
    size_t slot;
    uint64_t found_ns, last_run_ns;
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
    uint64_t exit_ns;
};

struct thread_table {
    const struct backend_chain *chain;
    const char *collectors;
    int epoll_fd;
    uint64_t start_ns, last_id, spawned;
    struct {
        struct slot *items;
        size_t count, capacity;
    } slots;
    void *by_tid;
    size_t in_state[THREAD_STATES];
    struct process_list processes;
    struct id_list newly_watched;
    const struct thread_listener *listeners[LISTENERS_MAX + 1]; /* ends with NULL */
    struct frame next, finished;
    struct ended ended[ENDED_SETS][ENDED_WAYS]; /* the latest, by tid modulo the sets */
};

#define NOTIFY(table, function, ...)                                                               \
    for (const struct thread_listener *const *each = (table)->listeners; *each; each++)            \
        if ((*each)->function)                                                                     \
    (*each)->function((*each)->context, __VA_ARGS__)

#define TO(state) (1U << THREAD_##state)

static void set_state(struct thread *thread, enum thread_state state)
{
    static const unsigned transitions[THREAD_STATES] = {
        [THREAD_NEW] = TO(NEW) | TO(COUNTED) | TO(WAITING) | TO(DENIED) | TO(GONE),
        [THREAD_CLOSED] = TO(CLOSED) | TO(COUNTED) | TO(WAITING) | TO(DENIED) | TO(GONE),
        [THREAD_COUNTED] = TO(CLOSED) | TO(LENT),
        [THREAD_LENT] = TO(CLOSED),
        [THREAD_WAITING] = TO(CLOSED),
        [THREAD_GONE] = TO(CLOSED),
        [THREAD_DENIED] = TO(DENIED),
    };

    assert(transitions[thread->state] >> state & 1);
    thread->table->in_state[thread->state]--;
    thread->table->in_state[state]++;
    thread->state = state;
}

static struct slot *slot_of(const struct thread *thread)
{
    return &thread->table->slots.items[thread->slot];
}

static void add_news(struct thread *thread, enum news news)
{
    thread->news |= news;
    slot_of(thread)->due = true;
}

static void set_flag(struct thread *thread, enum task_flag flag, bool on)
{
    if (on != ((thread->info.flags & flag) != 0)) {
        thread->info.flags ^= flag;
        add_news(thread, NEWS_INFO);
    }
}

struct thread_table *thread_table_create(const struct backend_chain *chain, int epoll_fd,
                                         const char *collectors)
{
    struct thread_table *table = mem_alloc(1, sizeof *table);

    table->chain = chain;
    table->epoll_fd = epoll_fd;
    table->collectors = collectors;
    frame_reset(&table->next, chain->schema->count);
    return table;
}

void thread_table_free(struct thread_table *table)
{
    while (table->slots.count > 0)
        thread_remove(table->slots.items[table->slots.count - 1].thread);
    process_list_free(&table->processes);
    frame_free(&table->next);
    frame_free(&table->finished);
    free(table->newly_watched.items);
    free(table->slots.items);
    free(table);
}

static int index_of(const struct thread_table *table, const struct thread_listener *listener)
{
    int index = 0;

    while (table->listeners[index] != listener)
        index++;
    assert(index < LISTENERS_MAX);
    return index;
}

void thread_table_listen(struct thread_table *table, const struct thread_listener *listener)
{
    int index = index_of(table, NULL);

    table->listeners[index] = listener;
    if (listener->readable)
        epoll_ctl(table->epoll_fd, EPOLL_CTL_ADD, listener->fd,
                  &(struct epoll_event){EPOLLIN, {.fd = ~index}});
    for (size_t i = 0; listener->added && i < table->slots.count; i++)
        listener->added(listener->context, table->slots.items[i].thread);
}

void thread_table_serve_listener(const struct thread_table *table, int key)
{
    table->listeners[~key]->readable(table->listeners[~key]->context);
}

const struct backend_chain *thread_table_chain(const struct thread_table *table)
{
    return table->chain;
}

struct process_list *thread_table_processes(struct thread_table *table)
{
    return &table->processes;
}

void thread_table_start(struct thread_table *table)
{
    table->start_ns = clock_now();
    for (size_t i = 0; i < table->slots.count; i++)
        thread_skip_to_now(table->slots.items[i].thread);
    process_list_start(&table->processes);
}

uint64_t thread_table_time(const struct thread_table *table, uint64_t clock_ns)
{
    return clock_ns > table->start_ns ? clock_ns - table->start_ns : 1;
}

uint64_t thread_table_clock(const struct thread_table *table, uint64_t time_ns)
{
    return table->start_ns + time_ns;
}

uint64_t thread_table_now(const struct thread_table *table)
{
    return thread_table_time(table, clock_now());
}

size_t thread_table_count(const struct thread_table *table)
{
    return table->slots.count;
}

struct thread *thread_table_at(const struct thread_table *table, size_t index)
{
    return table->slots.items[index].thread;
}

size_t thread_table_count_in(const struct thread_table *table, enum thread_state state)
{
    return table->in_state[state];
}

size_t thread_table_next_due(const struct thread_table *table, size_t from)
{
    for (; from < table->slots.count; from++) {
        const struct slot *slot = &table->slots.items[from];
        /* Each word is on a page of its own, and cold by the next tick. */
        if (from + 16 < table->slots.count)
            __builtin_prefetch((const void *)slot[16].run_word);
        if (!slot->run_word || *slot->run_word != slot->seen || slot->due)
            break;
    }
    return from;
}

struct thread *thread_table_find(const struct thread_table *table, int tid)
{
    return id_index_find(&table->by_tid, tid);
}

struct thread *thread_table_find_born(struct thread_table *table, int tid, uint64_t born_ns)
{
    struct thread *thread = thread_table_find(table, tid);

    if (!thread || thread->found_ns >= born_ns || born_ns == 1)
        return thread;
    thread->info.exit_ns = born_ns - 1;
    thread_end(thread, END_REPLACED);
    return NULL;
}

bool thread_table_has_ended(const struct thread_table *table, int tid, uint64_t born_ns)
{
    const struct ended *set = table->ended[tid % ENDED_SETS];

    for (size_t way = 0; way < ENDED_WAYS; way++)
        if (set[way].tid == tid)
            return set[way].exit_ns >= born_ns;
    return false;
}

struct thread *thread_table_take_newly_watched(struct thread_table *table)
{
    struct id_list *tids = &table->newly_watched;

    while (tids->count > 0) {
        struct thread *thread = thread_table_find(table, tids->items[--tids->count]);
        if (thread && thread_is_watched(thread))
            return thread;
    }
    return NULL;
}

uint64_t thread_table_spawned(const struct thread_table *table)
{
    return table->spawned;
}

struct frame *thread_table_frame(struct thread_table *table)
{
    return &table->next;
}

uint64_t thread_table_new_id(struct thread_table *table)
{
    return ++table->last_id;
}

void thread_table_report(struct thread_table *table)
{
    NOTIFY(table, report, thread_table_frame(table));
}

struct frame *thread_table_finish_frame(struct thread_table *table)
{
    struct frame spare = table->finished;

    table->finished = *thread_table_frame(table);
    table->next = spare;
    frame_reset(&table->next, table->finished.event_count);
    return &table->finished;
}

struct thread *thread_add(struct thread_table *table, struct process *process, int tid,
                          const char *name, uint64_t born_ns)
{
    struct thread *thread = mem_alloc(1, sizeof *thread);

    thread->tid = tid;
    thread->news = NEWS_FIRST | NEWS_INFO;
    thread->watch_fd = -1;
    thread->table = table;
    thread->process = process;
    thread->slot = table->slots.count;
    thread->info = (struct task_info){
        .id = ++table->last_id, .pid = process->pid, .tid = tid, .ppid = process->ppid};
    if (table->processes.started) {
        thread->found_ns = thread->last_run_ns = thread_table_now(table);
        thread->info.born_ns = born_ns ? born_ns : thread->found_ns;
        if (!source_can(table->chain->schema->plans[EVENT_TASK_CLOCK].source, CAN_READ_ACCOUNTS))
            thread->info.flags |= TASK_PARTIAL;
        process->balance.may_have_gap = true;
    }
    *LIST_PUSH(&table->slots) = (struct slot){.due = true, .thread = thread};
    thread_rename(thread, name);
    id_index_add(&table->by_tid, thread);
    table->in_state[THREAD_NEW]++;
    process->live++;
    process->unwatched++;
    return thread;
}

const struct task_info *thread_info(const struct thread *thread)
{
    return &thread->info;
}

struct process *thread_process(const struct thread *thread)
{
    return thread->process;
}

enum thread_state thread_state(const struct thread *thread)
{
    return thread->state;
}

void *thread_data(struct thread *thread, const struct thread_listener *listener)
{
    void **data = &thread->data[index_of(thread->table, listener)];

    if (!*data)
        *data = mem_alloc(1, listener->data_size);
    return *data;
}

struct counters *thread_counters(const struct thread *thread, enum capability capability)
{
    return counter_set_find(&thread->set, capability);
}

bool thread_is_watched(const struct thread *thread)
{
    return thread->watch_fd >= 0;
}

bool thread_is_reported(const struct thread *thread)
{
    return !(thread->news & NEWS_FIRST);
}

uint64_t thread_found_ns(const struct thread *thread)
{
    return thread->found_ns;
}

uint64_t thread_last_run_ns(const struct thread *thread)
{
    return thread->last_run_ns;
}

const struct reading *thread_readings(const struct thread *thread)
{
    return thread->set.readings;
}

struct reading thread_counter_reading(const struct thread *thread, size_t event)
{
    const struct reading *row = &thread->set.readings[event], *offset = &thread->set.offsets[event];

    return (struct reading){row->value - offset->value, row->enabled - offset->enabled,
                            row->running - offset->running, row->state};
}

static void watch(struct thread *thread)
{
    const struct counters *ring = thread_counters(thread, CAN_WATCH);

    if (!ring || ring->watch_fd < 0 ||
        epoll_ctl(thread->table->epoll_fd, EPOLL_CTL_ADD, ring->watch_fd,
                  &(struct epoll_event){EPOLLIN, {.fd = thread->tid}}) != 0)
        return;
    thread->watch_fd = ring->watch_fd;
    thread->process->unwatched--;
    slot_of(thread)->run_word = ring->run_word;
    *LIST_PUSH(&thread->table->newly_watched) = thread->tid;
}

static bool open_counters(struct thread *thread, unsigned flags, struct error *error)
{
    return counter_set_open(&thread->set, thread->table->chain, thread->process->pid, thread->tid,
                            flags, error);
}

static enum thread_state explain_failure(const struct thread *thread, const struct error *error)
{
    struct notices *notices = thread->table->chain->notices;

    /* Some kernels refuse a zombie with EACCES. */
    if (error->code == ESRCH || procfs_has_ended(thread->process->pid, thread->tid))
        return THREAD_GONE;
    if (error->code == EMFILE) {
        notices_add(notices, "not every thread has counters; the busiest come first: %s",
                    error->text);
        return THREAD_WAITING;
    }
    notices_add(notices, "%s is not measurable, and has only the figures of /proc: %s",
                thread->info.name, error->text);
    return THREAD_DENIED;
}

static void enter_open_state(struct thread *thread, enum thread_state state)
{
    bool is_new = thread->state == THREAD_NEW;

    set_state(thread, state);
    set_flag(thread, TASK_UNCOUNTED, state != THREAD_COUNTED);
    slot_of(thread)->due = true;
    watch(thread);
    if (is_new && state != THREAD_GONE)
        NOTIFY(thread->table, added, thread);
}

enum thread_state thread_open(struct thread *thread, unsigned open_flags, struct error *error)
{
    if (thread->state == THREAD_DENIED)
        open_counters(thread, OPEN_FALLBACK, error);
    else if (open_counters(thread, open_flags | OPEN_WATCH, error))
        enter_open_state(thread, THREAD_COUNTED);
    else
        enter_open_state(thread, explain_failure(thread, error));
    return thread->state;
}

void thread_count_from_birth(struct thread *thread, const struct accounts *before)
{
    counter_set_start_at_birth(&thread->set, thread->table->chain->schema, thread->process->pid,
                               thread->tid, before);
}

void thread_set_complete(struct thread *thread)
{
    thread->info.flags &= ~TASK_PARTIAL;
    counter_set_complete(&thread->set);
}

void thread_set_inherited(struct thread *thread)
{
    thread->info.born_ns = 0;
    thread_set_complete(thread);
}

void thread_skip_to_now(struct thread *thread)
{
    counter_set_start_now(&thread->set, thread->table->chain->schema, 0);
}

void thread_close(struct thread *thread)
{
    /* Closing is not enough while the thread holds a copy of the descriptor. */
    if (thread_is_watched(thread)) {
        epoll_ctl(thread->table->epoll_fd, EPOLL_CTL_DEL, thread->watch_fd, NULL);
        thread->process->unwatched++;
    }
    thread->watch_fd = -1;
    slot_of(thread)->run_word = NULL;
    counter_set_close(&thread->set, 0, 0);
    if (thread->state != THREAD_NEW && thread->state != THREAD_DENIED)
        set_state(thread, THREAD_CLOSED);
}

/* While it was not watched, it may have taken a name or started other threads. */
static void resume(struct thread *thread)
{
    thread_skip_to_now(thread);
    process_list_rescan(&thread->table->processes, thread->process);
    thread_refresh_name(thread);
}

void thread_reopen(struct thread *thread)
{
    struct error error;

    thread_close(thread);
    thread_open(thread, 0, &error);
    resume(thread);
}

void thread_fall_back(struct thread *thread, enum thread_state state)
{
    struct error error;

    thread_close(thread);
    open_counters(thread, OPEN_FALLBACK, &error);
    enter_open_state(thread, state);
    resume(thread);
}

size_t thread_lend(struct thread *thread, int *fds)
{
    struct counters *counters = thread_counters(thread, CAN_LEND);

    if (counters && thread->state == THREAD_COUNTED)
        set_state(thread, THREAD_LENT);
    return counters ? counters->plan->backend->lend(counters, fds) : 0;
}

bool thread_name_is_collector(const char *collectors, const char *name)
{
    for (const char *pattern = collectors; pattern && *pattern; pattern += strlen(pattern) + 1)
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

void thread_close_extra(struct thread *thread)
{
    counter_set_close(&thread->set, SOURCES, 0);
}

void thread_open_extra(struct thread *thread)
{
    bool is_counted = thread->state == THREAD_COUNTED || thread->state == THREAD_LENT;
    struct error error;

    if (!open_counters(thread, is_counted ? 0 : OPEN_FALLBACK, &error) && error.code != ESRCH)
        notices_add(thread->table->chain->notices, "not every thread has the added events: %s",
                    error.text);
    counter_set_start_now(&thread->set, thread->table->chain->schema, SOURCES);
}

void thread_rename(struct thread *thread, const char *name)
{
    char clean[TASK_NAME_MAX];

    text_copy(clean, sizeof clean, name);
    text_clean(clean);
    if (strcmp(clean, thread->info.name) == 0)
        return;
    text_copy(thread->info.name, sizeof thread->info.name, clean);
    set_flag(thread, TASK_COLLECTOR, thread_name_is_collector(thread->table->collectors, clean));
    add_news(thread, NEWS_INFO);
}

void thread_refresh_name(struct thread *thread)
{
    char name[TASK_NAME_MAX];

    thread->news &= ~NEWS_STALE_NAME;
    if (procfs_read(name, sizeof name, "/proc/%d/task/%d/comm", thread->process->pid, thread->tid))
        thread_rename(thread, name);
}

void thread_refresh_name_later(struct thread *thread)
{
    thread->news |= NEWS_STALE_NAME;
}

void thread_executed(struct thread *thread)
{
    NOTIFY(thread->table, executed, thread);
}

void thread_set_exit(struct thread *thread, uint64_t exit_ns, const char *name)
{
    thread->info.exit_ns = exit_ns;
    thread->news &= ~NEWS_STALE_NAME;
    thread_rename(thread, name);
}

static bool read_counters(struct thread *thread, bool ended)
{
    struct accounts known = {0}, gained = {0};

    NOTIFY(thread->table, before_read, thread, &known);
    if (thread->news & NEWS_STALE_NAME)
        thread_refresh_name(thread);
    if (!counter_set_read(&thread->set, thread->table->chain->schema, &known, ended, &gained))
        return false;
    balance_credit_row(&thread->process->balance, &gained);
    thread->news |= NEWS_READINGS;
    NOTIFY(thread->table, ran, thread);
    return true;
}

bool thread_read(struct thread *thread, uint64_t now_ns)
{
    struct slot *slot = slot_of(thread);
    /* Loaded before the read, so that a switch in between is seen next time. */
    uint32_t word = slot->run_word ? *slot->run_word : 0;
    bool ran = read_counters(thread, false);

    /* A thread that keeps its processor never changes the word. */
    slot->due = ran || word != slot->seen;
    slot->seen = word;
    if (ran)
        thread->last_run_ns = now_ns;
    return thread->news & (NEWS_INFO | NEWS_READINGS);
}

void thread_report(struct thread *thread)
{
    if (!(thread->news & (NEWS_INFO | NEWS_READINGS)))
        return;
    thread->table->spawned += !thread_is_reported(thread) && thread->info.born_ns > 0;
    frame_add(thread_table_frame(thread->table), &thread->info,
              thread->news & NEWS_READINGS ? thread->set.readings : NULL);
    thread->news &= NEWS_STALE_NAME;
}

static void record_exit(struct thread *thread)
{
    struct task_info *info = &thread->info;
    struct ended *set = thread->table->ended[thread->tid % ENDED_SETS];
    uint64_t now_ns = thread_table_now(thread->table);
    /* The time that a thread gives for its exit is a little early. */
    uint64_t least_ns = info->born_ns + thread->set.readings[EVENT_TASK_CLOCK].value;

    if (info->exit_ns && info->exit_ns < least_ns)
        info->exit_ns = least_ns;
    if (!info->exit_ns || info->exit_ns > now_ns)
        info->exit_ns = now_ns;
    set_flag(thread, TASK_EXITED, true);
    memmove(set + 1, set, (ENDED_WAYS - 1) * sizeof *set);
    *set = (struct ended){thread->tid, info->exit_ns};
}

void thread_end(struct thread *thread, enum thread_end how)
{
    struct error error;

    /* A zombie's files may still tell what it did. */
    if (thread->state == THREAD_NEW)
        open_counters(thread, OPEN_FALLBACK, &error);
    if (how == END_REPLACED) {
        thread->news &= ~NEWS_STALE_NAME;
        counter_set_close(&thread->set, 0, CAN_READ_ACCOUNTS);
    }
    if (how != END_AS_READ)
        read_counters(thread, true);
    record_exit(thread);
    balance_end_row(&thread->process->balance, thread->table->chain->schema, thread->set.readings);
    thread_report(thread);
    thread_remove(thread);
}

void thread_remove(struct thread *thread)
{
    struct thread_table *table = thread->table;
    struct slot *slot = slot_of(thread);

    NOTIFY(table, removed, thread);
    thread_close(thread);
    *slot = table->slots.items[--table->slots.count];
    slot->thread->slot = thread->slot;
    id_index_remove(&table->by_tid, thread);
    table->in_state[thread->state]--;
    thread->process->live--;
    thread->process->unwatched--;
    counter_set_free(&thread->set);
    for (size_t i = 0; i < LISTENERS_MAX; i++)
        free(thread->data[i]);
    free(thread);
}
