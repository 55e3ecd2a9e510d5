#include "collect/waits/sampled_threads.h"

#include "core/memory.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct sampled_thread *sampled_thread_add(struct sampled_threads *all, struct thread *thread,
                                          uint64_t start_ns)
{
    const struct task_info *info = thread_info(thread);
    struct sampled_thread *sampled = thread_data(thread, all->listener);
    struct sampled_process *process = id_index_find(&all->processes_by_pid, info->pid);

    if (!process) {
        process = mem_alloc(1, sizeof *process);
        process->pid = info->pid;
        id_index_add(&all->processes_by_pid, process);
        LIST_INSERT_HEAD(&all->processes, process, link);
    }
    *sampled = (struct sampled_thread){
        .thread = thread,
        .process = process,
        .source = {.files = {.pid = info->pid, .tid = info->tid},
                   .waiter = {.pid = info->pid, .tid = info->tid}},
        .tally = {.start_ns = start_ns, .seen_ns = start_ns},
    };
    LIST_INSERT_HEAD(&process->threads, sampled, in_process);
    return sampled;
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;

    return (first > second) - (first < second);
}

static void set_waiting(struct sampled_thread *thread, bool waiting)
{
    if (thread->group)
        thread->group->turns.waiting += (size_t)waiting - thread->waits_in_group;
    thread->waits_in_group = waiting;
}

/* `group` may be NULL. */
static void set_group(struct sampled_threads *all, struct sampled_thread *thread,
                      struct sampled_group *group)
{
    struct sampled_group *old = thread->group;

    set_waiting(thread, false);
    thread->group = group;
    if (group)
        group->turns.members++;
    if (old && --old->turns.members == 0) {
        tdelete(old, &all->groups_by_key, compare_keys);
        LIST_REMOVE(old, link);
        free(old);
    }
}

static void set_owner_address(struct sampled_threads *all, struct sampled_thread *thread,
                              uint64_t address)
{
    if (thread->owner_address && !address)
        LIST_REMOVE(thread, among_lock_waiters);
    else if (address && !thread->owner_address)
        LIST_INSERT_HEAD(&all->lock_waiters, thread, among_lock_waiters);
    thread->owner_address = address;
}

void sampled_thread_remove(struct sampled_threads *all, struct sampled_thread *thread)
{
    struct sampled_process *process = thread->process;

    set_group(all, thread, NULL);
    set_owner_address(all, thread, 0);
    LIST_REMOVE(thread, in_process);
    if (LIST_EMPTY(&process->threads)) {
        id_index_remove(&all->processes_by_pid, process);
        LIST_REMOVE(process, link);
        free(process);
    }
    account_files_close(&thread->source.files);
    wait_tally_free(&thread->tally);
    thread->process = NULL;
}

/* The same for the threads of one process whose names differ only in their last digits. */
static uint64_t pool_key(const struct sampled_thread *thread)
{
    const char *name = thread_info(thread->thread)->name;
    size_t length = strlen(name);

    while (length > 0 && isdigit((unsigned char)name[length - 1]))
        length--;
    return key_of_bytes((uint64_t)thread->process->pid, name, length);
}

static void wait_in_group(struct sampled_threads *all, struct sampled_thread *thread,
                          const struct wait_reading *reading)
{
    bool is_pool = reading->rule->grouping == GROUP_BY_NAME;
    /* A condition variable's waiters use two neighbouring futexes in turn. */
    uint64_t address = reading->address / 8;
    uint64_t key = is_pool ? pool_key(thread)
                           : key_of_bytes((uint64_t)thread->process->pid, &address, sizeof address);
    struct sampled_group **found = tfind(&key, &all->groups_by_key, compare_keys);
    struct sampled_group *group = found ? *found : mem_alloc(1, sizeof *group);

    if (!found) {
        *group = (struct sampled_group){
            key, .process = thread->process, .pool = pool_key(thread),
            .function =
                stack_frame(all->waits->stacks,
                            wait_table_get(all->waits, reading->seen.waits[0])->program_stack)
                    ->function};
        if (!tsearch(group, &all->groups_by_key, compare_keys))
            abort();
        LIST_INSERT_HEAD(&all->groups, group, link);
    }
    /* A holder that always gets the lock back at once is never seen to wait. */
    for (struct sampled_thread *other = LIST_FIRST(&thread->process->threads);
         other && is_pool && !found; other = LIST_NEXT(other, in_process))
        if (other != thread && !other->group && pool_key(other) == key)
            set_group(all, other, group);
    group->turns.is_likely_queue = reading->rule->unsure == WAIT_IDLE;
    group->in_doubt |= is_pool && reading->has_timeout;
    if (thread->group != group)
        set_group(all, thread, group);
    set_waiting(thread, true);
}

/*
 * The same for a semaphore's holder: it is of the waiters' pool, and is blocked under the function
 * in which they wait.
 */
static void join_as_holder(struct sampled_threads *all, struct sampled_thread *thread,
                           uint32_t stack)
{
    uint64_t pool = pool_key(thread);

    for (struct sampled_group *group = LIST_FIRST(&all->groups); group && !thread->group;
         group = LIST_NEXT(group, link))
        if (group->pool == pool && stack_has_function(all->waits->stacks, stack, group->function))
            set_group(all, thread, group);
}

enum wait_verdict sampled_thread_verdict(const struct sampled_thread *thread)
{
    return thread->group ? wait_group_verdict(&thread->group->turns) : VERDICT_QUEUE;
}

static void find_holder(struct sampled_threads *all, struct sampled_thread *thread, uint64_t now_ns)
{
    int tid = wait_reader_holder(all->reader, &thread->source.waiter, thread->owner_address);
    struct thread *found = tid ? thread_table_find(all->table, tid) : NULL;
    const struct sampled_thread *holder = found ? thread_data(found, all->listener) : NULL;

    /* The holder may have got the lock since it was read. */
    if (holder && holder->owner_address == thread->owner_address && holder->process->moved)
        wait_tally_set_holder(&thread->tally, now_ns, tid, WAIT_RUNNING);
    else
        wait_tally_set_holder(&thread->tally, now_ns, tid,
                              holder && holder->process
                                  ? holder->tally.current.waits[sampled_thread_verdict(holder)]
                                  : WAIT_NONE);
}

static void read_wait(struct sampled_threads *all, struct sampled_thread *thread, uint64_t now_ns,
                      bool has_run)
{
    struct wait_reading reading =
        wait_reader_read(all->reader, &thread->source, thread_info(thread->thread)->name,
                         &thread->schedstat, has_run);
    const struct wait_rule *rule = reading.rule;

    thread->may_change = reading.may_change;
    set_owner_address(all, thread,
                      rule && rule->owner_offset >= 0 && reading.address
                          ? reading.address + (uint64_t)rule->owner_offset
                          : 0);
    if (has_run && thread->waits_in_group && thread->group)
        thread->group->woke = true;
    /* A pool whose tasks make more tasks wakes its own threads too. */
    if (!rule && thread->group && thread->group->turns.is_likely_queue)
        thread->group->in_doubt = true;
    thread->reads += rule != NULL;
    if (rule && !rule->grouping && !thread->group && has_run && powerof2(thread->reads))
        join_as_holder(all, thread, wait_table_get(all->waits, reading.seen.waits[0])->stack);
    if (rule && rule->grouping)
        wait_in_group(all, thread, &reading);
    else /* A member that waits for work elsewhere holds no lock that is worth waiting for. */
        set_waiting(thread, rule && rule->kind == WAIT_IDLE);
    if (has_run || thread->tally.current.waits[0] == WAIT_NONE)
        wait_tally_move(&thread->tally, now_ns, &reading.seen);
    else
        thread->tally.current = reading.seen;
}

void sampled_thread_check(struct sampled_threads *all, struct sampled_thread *thread,
                          uint64_t quiet_until_ns, uint64_t now_ns, bool again)
{
    struct waiter *waiter = &thread->source.waiter;
    bool is_first = !thread->round;
    struct schedstat now;

    thread->round = all->round;
    if (!account_files_read_schedstat(&thread->source.files, &now))
        return;
    bool has_run = !is_first && memcmp(&now, &thread->schedstat, sizeof now) != 0;
    thread->process->cpu_ns += now.cpu_ns - thread->schedstat.cpu_ns;
    thread->schedstat = now;
    if (!is_first)
        wait_tally_stay(&thread->tally, has_run ? quiet_until_ns : now_ns);
    if (has_run || is_first) {
        bool was_there = is_first && !thread_info(thread->thread)->born_ns;
        waiter->ran_after_ns =
            was_there ? 0 : thread_table_clock(all->table, thread->tally.seen_ns);
        waiter->ran_before_ns = thread_table_clock(all->table, now_ns);
    }
    if (has_run) {
        /* Opening a file costs more than reading it, so a thread that runs keeps them. */
        thread->source.files.keep = ~0U;
        thread->last_moved_ns = now_ns;
        thread->process->moved++;
        if (thread->group)
            thread->group->moved++;
    }
    if (has_run || is_first || again)
        read_wait(all, thread, now_ns, has_run);
}

void sampled_threads_end_round(struct sampled_threads *all, uint64_t now_ns, uint64_t ns)
{
    bool any_moved = false;

    for (struct sampled_process *process = LIST_FIRST(&all->processes); process;
         process = LIST_NEXT(process, link))
        any_moved |= process->moved > 0;
    for (struct sampled_thread *thread = LIST_FIRST(&all->lock_waiters); thread;
         thread = LIST_NEXT(thread, among_lock_waiters))
        if (any_moved || thread->round == all->round)
            find_holder(all, thread, now_ns);
    for (struct sampled_group *group = LIST_FIRST(&all->groups); group;
         group = LIST_NEXT(group, link)) {
        if (group->turns.members > 1)
            wait_group_sample(&group->turns, ns, group->woke,
                              group->in_doubt || group->process->moved > group->moved);
        group->woke = group->in_doubt = false;
        group->moved = 0;
    }
    for (struct sampled_process *process = LIST_FIRST(&all->processes); process;
         process = LIST_NEXT(process, link))
        process->moved = 0;
}
