#include "collect/threads/thread.h"

#include "collect/threads/thread_private.h"
#include "core/memory.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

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
        thread->found_ns = thread->last_run_ns = time_since_start(table, clock_now());
        thread->info.born_ns = born_ns ? born_ns : thread->found_ns;
        if (!source_can(table->chain->schema->plans[EVENT_TASK_CLOCK].source, CAN_READ_ACCOUNTS))
            thread->info.flags |= TASK_PARTIAL;
        process->balance.may_have_gap = true;
    }
    *LIST_PUSH(&table->slots) =
        (struct slot){&process->run_check.mismatches, .due = true, .thread = thread};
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
    void **data = &thread->data[listener_index(thread->table, listener)];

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

uint64_t thread_cpu_ns(const struct thread *thread)
{
    return thread->set.readings ? thread->set.readings[EVENT_TASK_CLOCK].value : 0;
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

static enum thread_state explain_failure(const struct thread *thread, const struct error *error)
{
    struct notices *notices = thread->table->chain->notices;

    /* Some kernels refuse a zombie with EACCES. */
    if (error->code == ESRCH || procfs_has_ended(thread->process->pid, thread->tid))
        return THREAD_GONE;
    if (error->code == EMFILE) {
        if (!thread->table->defers_counters)
            notices_add(notices, "not every thread has counters; the busiest come first: %s",
                        error->text);
        return THREAD_WAITING;
    }
    /* A target that was named by its id is refused with this error instead. */
    if (thread->table->processes.started || thread->process->role == PROCESS_DESCENDANT)
        notices_add(notices, "%s is not measurable, and has only the figures of /proc: %s",
                    thread->info.name, error->text);
    return THREAD_DENIED;
}

static void enter_open_state(struct thread *thread, enum thread_state state)
{
    bool is_new = thread->state == THREAD_NEW;

    set_state(thread, state);
    set_flag(thread, TASK_UNCOUNTED, state != THREAD_COUNTED && !is_deferred(thread));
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

enum thread_state thread_open_later(struct thread *thread)
{
    struct error error;

    open_counters(thread, OPEN_FALLBACK, &error);
    enter_open_state(thread, THREAD_WAITING);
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
    slot_of(thread)->run_word = &thread->process->run_check.mismatches;
    counter_set_close(&thread->set, 0, 0);
    if (thread->state != THREAD_NEW && thread->state != THREAD_DENIED)
        set_state(thread, THREAD_CLOSED);
}

/* While it was not watched, it may have taken a name or started other threads. */
static void resume(struct thread *thread)
{
    process_list_rescan(&thread->table->processes, thread->process);
    thread_refresh_name(thread);
}

void thread_reopen(struct thread *thread)
{
    bool had_only_accounts = thread->state == THREAD_WAITING && !thread_counters(thread, CAN_WATCH);
    struct error error;

    thread_close(thread);
    thread_open(thread, 0, &error);
    if (had_only_accounts)
        counter_set_start_from_accounts(&thread->set, thread->table->chain->schema,
                                        thread->process->pid, thread->tid);
    else
        thread_skip_to_now(thread);
    resume(thread);
}

void thread_fall_back(struct thread *thread, enum thread_state state)
{
    struct error error;

    thread_close(thread);
    open_counters(thread, OPEN_FALLBACK, &error);
    enter_open_state(thread, state);
    thread_skip_to_now(thread);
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

    if (procfs_read(name, sizeof name, "/proc/%d/task/%d/comm", thread->process->pid, thread->tid))
        thread_rename(thread, name);
}

void thread_executed(struct thread *thread)
{
    NOTIFY(thread->table, executed, thread);
}

void thread_loaded(struct thread *thread)
{
    NOTIFY(thread->table, loaded, thread);
}

void thread_set_exit(struct thread *thread, uint64_t exit_ns, const char *name)
{
    thread->info.exit_ns = exit_ns;
    thread_rename(thread, name);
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
    table->lately_read[thread->tid % LATELY_READ] = NULL;
    table->in_state[thread->state]--;
    thread->process->live--;
    thread->process->unwatched--;
    counter_set_free(&thread->set);
    for (size_t i = 0; i < LISTENERS_MAX; i++)
        free(thread->data[i]);
    free(thread);
}
