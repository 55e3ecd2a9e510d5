#include "collect/threads/thread_table.h"

#include "collect/clock.h"
#include "collect/launch/recipe.h"
#include "core/memory.h"

#include <errno.h>
#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

/* Threads and processes both start with their number. */
static int compare_ids(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void *find(void *const *tree, int id)
{
    void **found = tfind(&id, tree, compare_ids);

    return found ? *found : NULL;
}

static void insert(void **tree, void *item)
{
    if (!tsearch(item, tree, compare_ids))
        abort();
}

uint64_t thread_table_time(const struct thread_table *table, uint64_t clock_ns)
{
    return clock_ns > table->start_ns ? clock_ns - table->start_ns : 1;
}

struct process *thread_table_find_process(const struct thread_table *table, int pid)
{
    return find(&table->processes_by_pid, pid);
}

struct process *thread_table_add_process(struct thread_table *table, int pid, int ppid)
{
    struct process *process = mem_alloc(1, sizeof *process);
    struct process *namesake = thread_table_find_process(table, pid);

    if (namesake) {
        namesake->balance.pid = 0;
        tdelete(namesake, &table->processes_by_pid, compare_ids);
    }
    *process = (struct process){.pid = pid,
                                .ppid = ppid,
                                .parent = thread_table_find_process(table, ppid),
                                .whole = true,
                                .suspect = table->started};
    cpu_balance_init(&process->balance, pid, table->started);
    insert(&table->processes_by_pid, process);
    *LIST_PUSH(&table->processes) = process;
    return process;
}

void thread_table_sweep_processes(struct thread_table *table)
{
    struct process **processes = table->processes.items;
    size_t kept = 0;

    for (size_t i = 0; i < table->processes.count; i++)
        if (processes[i]->parent && processes[i]->parent->gone)
            processes[i]->parent = NULL;
    for (size_t i = 0; i < table->processes.count; i++) {
        if (!processes[i]->gone) {
            processes[kept++] = processes[i];
            continue;
        }
        if (thread_table_find_process(table, processes[i]->pid) == processes[i])
            tdelete(processes[i], &table->processes_by_pid, compare_ids);
        free(processes[i]);
    }
    table->processes.count = kept;
}

struct thread *thread_table_find_thread(const struct thread_table *table, int tid)
{
    return find(&table->threads_by_tid, tid);
}

struct thread *thread_table_add_thread(struct thread_table *table, struct process *process, int tid,
                                       const char *name)
{
    struct thread *thread = mem_alloc(1, sizeof *thread);

    thread->tid = tid;
    thread->process = process;
    thread->pulse = table->pulses.count;
    thread->changed = true;
    thread->info = (struct task_info){
        .id = ++table->last_id, .pid = process->pid, .tid = tid, .ppid = process->ppid};
    if (table->started) {
        thread->found_ns = thread_table_time(table, clock_now());
        thread->info.born_ns = thread->last_run_ns = thread->found_ns;
        process->suspect = true;
    }
    *LIST_PUSH(&table->pulses) = (struct pulse){.due = true, .thread = thread};
    thread_table_rename_thread(table, thread, name);
    insert(&table->threads_by_tid, thread);
    process->live++;
    process->unwatched++;
    return thread;
}

static void mark_changed(struct thread_table *table, struct thread *thread)
{
    thread->changed = table->pulses.items[thread->pulse].due = true;
}

void thread_table_rename_thread(struct thread_table *table, struct thread *thread, const char *name)
{
    char clean[TASK_NAME_MAX];

    text_copy(clean, sizeof clean, name);
    text_clean(clean);
    if (strcmp(clean, thread->info.name) == 0)
        return;
    text_copy(thread->info.name, sizeof thread->info.name, clean);
    thread->info.flags &= ~TASK_COLLECTOR;
    for (const char *pattern = table->collectors; pattern && *pattern;
         pattern += strlen(pattern) + 1)
        if (fnmatch(pattern, clean, 0) == 0)
            thread->info.flags |= TASK_COLLECTOR;
    mark_changed(table, thread);
}

void thread_table_refresh_name(struct thread_table *table, struct thread *thread)
{
    char name[TASK_NAME_MAX];

    thread->name_unsure = false;
    if (procfs_read(name, sizeof name, "/proc/%d/task/%d/comm", thread->process->pid, thread->tid))
        thread_table_rename_thread(table, thread, name);
}

bool thread_table_open_thread(struct thread_table *table, struct thread *thread, unsigned flags,
                              struct error *error)
{
    bool whole = counter_set_open(&thread->set, table->chain, thread->process->pid, thread->tid,
                                  flags | OPEN_WATCH, error);
    const struct counters *perf = thread->set.counters[SOURCE_PERF];
    struct epoll_event entry = {.events = EPOLLIN, .data.ptr = thread};
    struct pulse *pulse = &table->pulses.items[thread->pulse];

    thread->watched = perf && perf->watch_fd >= 0 &&
                      epoll_ctl(table->epoll_fd, EPOLL_CTL_ADD, perf->watch_fd, &entry) == 0;
    thread->process->unwatched -= thread->watched;
    if (thread->watched)
        *LIST_PUSH(&table->newly_watched) = thread->tid;
    pulse->run_word = perf ? perf->run_word : NULL;
    pulse->due = true;
    table->short_of_counters += !whole;
    if (whole || error->code == EMFILE)
        channel_set_counted(table->channel, thread->tid, true);
    if (whole == ((thread->info.flags & TASK_UNCOUNTED) != 0)) {
        thread->info.flags ^= TASK_UNCOUNTED;
        mark_changed(table, thread);
    }
    return whole;
}

void thread_table_close_thread(struct thread_table *table, struct thread *thread)
{
    /* Closing is not enough while the thread holds a copy of the descriptor. */
    if (thread->watched)
        epoll_ctl(table->epoll_fd, EPOLL_CTL_DEL, thread->set.counters[SOURCE_PERF]->watch_fd,
                  NULL);
    thread->process->unwatched += thread->watched;
    thread->watched = false;
    table->pulses.items[thread->pulse].run_word = NULL;
    table->short_of_counters -= thread->set.short_of_counters;
    thread->set.short_of_counters = false;
    counter_set_close(&thread->set);
}

static void take_farewell(struct thread_table *table, struct thread *thread)
{
    struct farewell farewell;

    if (!channel_take_farewell(table->channel, thread->tid, table->start_ns + thread->found_ns,
                               &farewell) ||
        thread_table_time(table, farewell.exit_ns) < thread->info.born_ns)
        return;
    thread->last = mem_resize(thread->last, 1, sizeof *thread->last);
    *thread->last = recipe_accounts(&farewell.tallies);
    thread->info.exit_ns = thread_table_time(table, farewell.exit_ns);
    thread->name_unsure = false;
    thread_table_rename_thread(table, thread, farewell.name);
}

static struct heap *find_heap(const struct thread_table *table, int tid)
{
    return table->counts_heaps && channel_is_intact(table->channel)
               ? shared_heap(table->channel->shared, tid)
               : NULL;
}

/* A thread without figures has allocated nothing, if its process has any. */
static void add_heap(const struct thread_table *table, struct thread *thread,
                     struct accounts *accounts)
{
    const struct heap *heap = find_heap(table, thread->tid);

    thread->process->has_heaps |= heap || find_heap(table, thread->process->pid);
    /* An exec into a program without the library ends the counting. */
    if (!thread->process->has_heaps || (heap && heap->images < thread->execs) ||
        !channel_is_intact(table->channel))
        return;
    accounts_set(accounts, ACCOUNT_ALLOCATIONS, heap ? heap->allocations : 0);
    accounts_set(accounts, ACCOUNT_ALLOCATED, heap ? heap->bytes : 0);
    accounts_set(accounts, ACCOUNT_PEAK_LIVE, heap ? heap->peak_bytes : 0);
}

bool thread_table_read_thread(struct thread_table *table, struct thread *thread, bool ended)
{
    uint64_t before = thread->set.readings[EVENT_TASK_CLOCK].value;

    take_farewell(table, thread);
    if (thread->name_unsure)
        thread_table_refresh_name(table, thread);
    struct accounts known = thread->last ? *thread->last : (struct accounts){0};
    add_heap(table, thread, &known);
    bool ran = counter_set_read(&thread->set, table->chain, &known, ended);
    cpu_balance_credit_row(&thread->process->balance,
                           thread->set.readings[EVENT_TASK_CLOCK].value - before);
    thread->process->active += ran;
    thread->unreported |= ran;
    return ran;
}

void thread_table_report_thread(struct thread_table *table, struct thread *thread)
{
    if (!thread->changed && !thread->unreported)
        return;
    table->spawned += !thread->reported && thread->info.born_ns > 0;
    thread->reported = true;
    frame_add(table->frame, &thread->info, thread->unreported ? thread->set.readings : NULL);
    thread->changed = thread->unreported = false;
}

void thread_table_retire_thread(struct thread_table *table, struct thread *thread)
{
    uint64_t now_ns = thread_table_time(table, clock_now());

    thread->changed = true;
    thread->info.flags |= TASK_EXITED;
    /* A farewell is written a little before the end. */
    uint64_t least_ns = thread->info.born_ns + thread->set.readings[EVENT_TASK_CLOCK].value;
    if (thread->info.exit_ns && thread->info.exit_ns < least_ns)
        thread->info.exit_ns = least_ns;
    if (!thread->info.exit_ns || thread->info.exit_ns > now_ns)
        thread->info.exit_ns = now_ns;
    struct retired *set = table->retired[thread->tid % RETIRED_SETS];
    memmove(set + 1, set, (RETIRED_WAYS - 1) * sizeof *set);
    *set = (struct retired){thread->tid, thread->info.exit_ns};
    thread->process->suspect = true;
    channel_set_counted(table->channel, thread->tid, false);
    struct heap *heap = find_heap(table, thread->tid);
    if (heap)
        heap->released = 1;
    thread_table_report_thread(table, thread);
    thread_table_remove_thread(table, thread);
}

void thread_table_end_thread(struct thread_table *table, struct thread *thread)
{
    thread_table_read_thread(table, thread, true);
    thread_table_retire_thread(table, thread);
}

void thread_table_end_replaced(struct thread_table *table, struct thread *thread)
{
    counter_set_close_source(&thread->set, SOURCE_PROC);
    thread_table_end_thread(table, thread);
}

struct thread *thread_table_find_born(struct thread_table *table, int tid, uint64_t born_ns)
{
    struct thread *thread = thread_table_find_thread(table, tid);

    if (!thread || thread->found_ns >= born_ns || born_ns == 1)
        return thread;
    thread->info.exit_ns = born_ns - 1;
    thread->name_unsure = false;
    thread_table_end_replaced(table, thread);
    return NULL;
}

bool thread_table_has_retired(const struct thread_table *table, int tid, uint64_t born_ns)
{
    const struct retired *set = table->retired[tid % RETIRED_SETS];

    for (size_t way = 0; way < RETIRED_WAYS; way++)
        if (set[way].tid == tid)
            return set[way].exit_ns >= born_ns;
    return false;
}

void thread_table_remove_thread(struct thread_table *table, struct thread *thread)
{
    thread_table_close_thread(table, thread);
    struct pulse *pulse = &table->pulses.items[thread->pulse];
    *pulse = table->pulses.items[--table->pulses.count];
    pulse->thread->pulse = thread->pulse;
    tdelete(thread, &table->threads_by_tid, compare_ids);
    thread->process->live--;
    thread->process->unwatched--;
    counter_set_free(&thread->set);
    free(thread->last);
    free(thread);
}

void thread_table_free(struct thread_table *table)
{
    while (table->pulses.count > 0)
        thread_table_remove_thread(table, table->pulses.items[table->pulses.count - 1].thread);
    for (size_t i = 0; i < table->processes.count; i++)
        table->processes.items[i]->gone = true;
    thread_table_sweep_processes(table);
    free(table->newly_watched.items);
    free(table->pulses.items);
    free(table->processes.items);
}
