#include "collect/roster.h"

#include "collect/clock.h"
#include "collect/recipe.h"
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

uint64_t roster_time(const struct roster *roster, uint64_t clock_ns)
{
    return clock_ns > roster->start_ns ? clock_ns - roster->start_ns : 1;
}

struct process *roster_find_process(const struct roster *roster, int pid)
{
    return find(&roster->processes_by_pid, pid);
}

struct process *roster_add_process(struct roster *roster, int pid, int ppid)
{
    struct process *process = mem_alloc(1, sizeof *process);
    struct process *namesake = roster_find_process(roster, pid);

    if (namesake) {
        namesake->ledger.pid = 0;
        tdelete(namesake, &roster->processes_by_pid, compare_ids);
    }
    *process = (struct process){.pid = pid,
                                .ppid = ppid,
                                .parent = roster_find_process(roster, ppid),
                                .whole = true,
                                .suspect = roster->started};
    ledger_init(&process->ledger, pid, roster->started);
    insert(&roster->processes_by_pid, process);
    *LIST_PUSH(&roster->processes) = process;
    return process;
}

void roster_sweep_processes(struct roster *roster)
{
    struct process **processes = roster->processes.items;
    size_t kept = 0;

    for (size_t i = 0; i < roster->processes.count; i++)
        if (processes[i]->parent && processes[i]->parent->gone)
            processes[i]->parent = NULL;
    for (size_t i = 0; i < roster->processes.count; i++) {
        if (!processes[i]->gone) {
            processes[kept++] = processes[i];
            continue;
        }
        if (roster_find_process(roster, processes[i]->pid) == processes[i])
            tdelete(processes[i], &roster->processes_by_pid, compare_ids);
        free(processes[i]);
    }
    roster->processes.count = kept;
}

struct thread *roster_find_thread(const struct roster *roster, int tid)
{
    return find(&roster->threads_by_tid, tid);
}

struct thread *roster_add_thread(struct roster *roster, struct process *process, int tid,
                                 const char *name)
{
    struct thread *thread = mem_alloc(1, sizeof *thread);

    thread->tid = tid;
    thread->process = process;
    thread->pulse = roster->pulses.count;
    thread->changed = true;
    thread->info = (struct task_info){
        .id = ++roster->last_id, .pid = process->pid, .tid = tid, .ppid = process->ppid};
    if (roster->started) {
        thread->found_ns = roster_time(roster, clock_now());
        thread->info.born_ns = thread->last_run_ns = thread->found_ns;
        process->suspect = true;
    }
    *LIST_PUSH(&roster->pulses) = (struct pulse){.due = true, .thread = thread};
    roster_rename_thread(roster, thread, name);
    insert(&roster->threads_by_tid, thread);
    process->live++;
    process->unwatched++;
    return thread;
}

static void mark_changed(struct roster *roster, struct thread *thread)
{
    thread->changed = roster->pulses.items[thread->pulse].due = true;
}

void roster_rename_thread(struct roster *roster, struct thread *thread, const char *name)
{
    char clean[TASK_NAME_MAX];

    text_copy(clean, sizeof clean, name);
    text_clean(clean);
    if (strcmp(clean, thread->info.name) == 0)
        return;
    text_copy(thread->info.name, sizeof thread->info.name, clean);
    thread->info.flags &= ~TASK_COLLECTOR;
    for (const char *pattern = roster->collectors; pattern && *pattern;
         pattern += strlen(pattern) + 1)
        if (fnmatch(pattern, clean, 0) == 0)
            thread->info.flags |= TASK_COLLECTOR;
    mark_changed(roster, thread);
}

void roster_refresh_name(struct roster *roster, struct thread *thread)
{
    char name[TASK_NAME_MAX];

    thread->name_unsure = false;
    if (procfs_read(name, sizeof name, "/proc/%d/task/%d/comm", thread->process->pid, thread->tid))
        roster_rename_thread(roster, thread, name);
}

bool roster_open_thread(struct roster *roster, struct thread *thread, unsigned flags,
                        struct error *error)
{
    bool whole = gauge_open(&thread->gauge, roster->setup, thread->process->pid, thread->tid,
                            flags | OPEN_WATCH, error);
    const struct counters *perf = thread->gauge.counters[SOURCE_PERF];
    struct epoll_event entry = {.events = EPOLLIN, .data.ptr = thread};
    struct pulse *pulse = &roster->pulses.items[thread->pulse];

    thread->watched = perf && perf->watch_fd >= 0 &&
                      epoll_ctl(roster->epoll_fd, EPOLL_CTL_ADD, perf->watch_fd, &entry) == 0;
    thread->process->unwatched -= thread->watched;
    if (thread->watched)
        *LIST_PUSH(&roster->newly_watched) = thread->tid;
    pulse->run_word = perf ? perf->run_word : NULL;
    pulse->due = true;
    roster->short_of_counters += !whole;
    if (whole || error->code == EMFILE)
        channel_set_counted(roster->channel, thread->tid, true);
    if (whole == ((thread->info.flags & TASK_UNCOUNTED) != 0)) {
        thread->info.flags ^= TASK_UNCOUNTED;
        mark_changed(roster, thread);
    }
    return whole;
}

void roster_close_thread(struct roster *roster, struct thread *thread)
{
    /* Closing is not enough while the thread holds a copy of the descriptor. */
    if (thread->watched)
        epoll_ctl(roster->epoll_fd, EPOLL_CTL_DEL, thread->gauge.counters[SOURCE_PERF]->watch_fd,
                  NULL);
    thread->process->unwatched += thread->watched;
    thread->watched = false;
    roster->pulses.items[thread->pulse].run_word = NULL;
    roster->short_of_counters -= thread->gauge.short_of_counters;
    thread->gauge.short_of_counters = false;
    gauge_close(&thread->gauge);
}

static void take_farewell(struct roster *roster, struct thread *thread)
{
    struct farewell farewell;

    if (!channel_take_farewell(roster->channel, thread->tid, roster->start_ns + thread->found_ns,
                               &farewell) ||
        roster_time(roster, farewell.exit_ns) < thread->info.born_ns)
        return;
    thread->last = mem_resize(thread->last, 1, sizeof *thread->last);
    *thread->last = recipe_accounts(&farewell.tallies);
    thread->info.exit_ns = roster_time(roster, farewell.exit_ns);
    thread->name_unsure = false;
    roster_rename_thread(roster, thread, farewell.name);
}

static struct heap *find_heap(const struct roster *roster, int tid)
{
    return roster->counts_heaps && channel_is_intact(roster->channel)
               ? shared_heap(roster->channel->shared, tid)
               : NULL;
}

/* A thread without figures has allocated nothing, if its process has any. */
static void add_heap(const struct roster *roster, struct thread *thread, struct accounts *accounts)
{
    const struct heap *heap = find_heap(roster, thread->tid);

    thread->process->has_heaps |= heap || find_heap(roster, thread->process->pid);
    /* An exec into a program without the library ends the counting. */
    if (!thread->process->has_heaps || (heap && heap->images < thread->execs) ||
        !channel_is_intact(roster->channel))
        return;
    accounts_set(accounts, ACCOUNT_ALLOCATIONS, heap ? heap->allocations : 0);
    accounts_set(accounts, ACCOUNT_ALLOCATED, heap ? heap->bytes : 0);
    accounts_set(accounts, ACCOUNT_PEAK_LIVE, heap ? heap->peak_bytes : 0);
}

bool roster_read_thread(struct roster *roster, struct thread *thread, bool ended)
{
    uint64_t before = thread->gauge.readings[EVENT_TASK_CLOCK].value;

    take_farewell(roster, thread);
    if (thread->name_unsure)
        roster_refresh_name(roster, thread);
    struct accounts known = thread->last ? *thread->last : (struct accounts){0};
    add_heap(roster, thread, &known);
    bool ran = gauge_read(&thread->gauge, roster->setup, &known, ended);
    ledger_credit_row(&thread->process->ledger,
                      thread->gauge.readings[EVENT_TASK_CLOCK].value - before);
    thread->process->active += ran;
    thread->unreported |= ran;
    return ran;
}

void roster_report_thread(struct roster *roster, struct thread *thread)
{
    if (!thread->changed && !thread->unreported)
        return;
    roster->spawned += !thread->reported && thread->info.born_ns > 0;
    thread->reported = true;
    frame_add(roster->frame, &thread->info, thread->unreported ? thread->gauge.readings : NULL);
    thread->changed = thread->unreported = false;
}

void roster_retire_thread(struct roster *roster, struct thread *thread)
{
    uint64_t now_ns = roster_time(roster, clock_now());

    thread->changed = true;
    thread->info.flags |= TASK_EXITED;
    /* A farewell is written a little before the end. */
    uint64_t least_ns = thread->info.born_ns + thread->gauge.readings[EVENT_TASK_CLOCK].value;
    if (thread->info.exit_ns && thread->info.exit_ns < least_ns)
        thread->info.exit_ns = least_ns;
    if (!thread->info.exit_ns || thread->info.exit_ns > now_ns)
        thread->info.exit_ns = now_ns;
    struct retired *set = roster->retired[thread->tid % RETIRED_SETS];
    memmove(set + 1, set, (RETIRED_WAYS - 1) * sizeof *set);
    *set = (struct retired){thread->tid, thread->info.exit_ns};
    thread->process->suspect = true;
    channel_set_counted(roster->channel, thread->tid, false);
    struct heap *heap = find_heap(roster, thread->tid);
    if (heap)
        heap->released = 1;
    roster_report_thread(roster, thread);
    roster_remove_thread(roster, thread);
}

void roster_end_thread(struct roster *roster, struct thread *thread)
{
    roster_read_thread(roster, thread, true);
    roster_retire_thread(roster, thread);
}

void roster_end_replaced(struct roster *roster, struct thread *thread)
{
    gauge_close_source(&thread->gauge, SOURCE_PROC);
    roster_end_thread(roster, thread);
}

struct thread *roster_find_born(struct roster *roster, int tid, uint64_t born_ns)
{
    struct thread *thread = roster_find_thread(roster, tid);

    if (!thread || thread->found_ns >= born_ns || born_ns == 1)
        return thread;
    thread->info.exit_ns = born_ns - 1;
    thread->name_unsure = false;
    roster_end_replaced(roster, thread);
    return NULL;
}

bool roster_has_retired(const struct roster *roster, int tid, uint64_t born_ns)
{
    const struct retired *set = roster->retired[tid % RETIRED_SETS];

    for (size_t way = 0; way < RETIRED_WAYS; way++)
        if (set[way].tid == tid)
            return set[way].exit_ns >= born_ns;
    return false;
}

void roster_remove_thread(struct roster *roster, struct thread *thread)
{
    roster_close_thread(roster, thread);
    struct pulse *pulse = &roster->pulses.items[thread->pulse];
    *pulse = roster->pulses.items[--roster->pulses.count];
    pulse->thread->pulse = thread->pulse;
    tdelete(thread, &roster->threads_by_tid, compare_ids);
    thread->process->live--;
    thread->process->unwatched--;
    gauge_free(&thread->gauge);
    free(thread->last);
    free(thread);
}

void roster_free(struct roster *roster)
{
    while (roster->pulses.count > 0)
        roster_remove_thread(roster, roster->pulses.items[roster->pulses.count - 1].thread);
    for (size_t i = 0; i < roster->processes.count; i++)
        roster->processes.items[i]->gone = true;
    roster_sweep_processes(roster);
    free(roster->newly_watched.items);
    free(roster->pulses.items);
    free(roster->processes.items);
}
