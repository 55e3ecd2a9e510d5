#include "collect/threads/polling.h"

#include "collect/threads/run_check.h"

#include <stdlib.h>

/* Without a ring, only /proc tells what a thread that ran has done. False if it has ended. */
static bool poll_unwatched(struct thread *thread, uint64_t now_ns)
{
    const struct task_info *info = thread_info(thread);
    const struct counters *accounts = thread_counters(thread, CAN_READ_ACCOUNTS);
    struct procfs_stat stat;

    if (thread_last_run_ns(thread) == now_ns && accounts && accounts->stat)
        stat = *accounts->stat;
    else if (!procfs_stat(info->pid, info->tid, &stat))
        return !procfs_has_ended(info->pid, info->tid);
    thread_rename(thread, stat.name);
    return !stat.ended;
}

/*
 * False if its pid is another process's by now. After an exec by another thread, the first one's
 * files show that thread's past.
 */
static bool check_leader(struct thread *leader)
{
    struct process *process = thread_process(leader);
    struct procfs_stat stat;

    if (!procfs_stat(process->pid, process->pid, &stat))
        return true;
    if (process_is_replaced(process, &stat))
        return false;
    if (stat.ended)
        return true;
    if (process->stack_base && process->stack_base != stat.stack_base && process->threads > 1)
        thread_skip_to_now(leader);
    process->stack_base = stat.stack_base;
    process->threads = stat.threads;
    return true;
}

/* False, and nothing is read, if it has ended and its tid has been reused. */
static bool read_thread(struct thread *thread, uint64_t now_ns)
{
    const struct task_info *info = thread_info(thread);
    struct counters *accounts = thread_counters(thread, CAN_READ_ACCOUNTS);

    if (thread_was_read(thread, now_ns))
        return true;
    if (info->tid == info->pid && !thread_counters(thread, CAN_WATCH) && !check_leader(thread))
        return false;
    if (accounts)
        accounts->schedstat = run_check_schedstat(thread);
    thread_read(thread, now_ns);
    if (accounts)
        accounts->schedstat = NULL;
    return true;
}

void polling_read_active(struct thread_table *table, uint64_t now_ns)
{
    struct id_list tids = thread_table_take_ran(table);

    for (size_t i = 0; i < tids.count; i++) {
        struct thread *thread = thread_table_find(table, tids.items[i]);
        if (thread && (!read_thread(thread, now_ns) || thread_has_news(thread)))
            thread_set_due(thread);
    }
    free(tids.items);
}

void polling_read_threads(struct thread_table *table, size_t first, uint64_t now_ns)
{
    for (size_t i = first; (i = thread_table_next_due(table, i)) < thread_table_count(table);) {
        struct thread *thread = thread_table_at(table, i);
        /* When a thread ends, another takes its index. */
        if (!read_thread(thread, now_ns)) {
            thread_end(thread, END_REPLACED);
        } else if (thread_has_news(thread) && !thread_is_watched(thread) &&
                   !poll_unwatched(thread, now_ns)) {
            thread_end(thread, END_AS_READ);
        } else {
            thread_report(thread);
            i++;
        }
    }
}

static struct thread *longest_idle(const struct thread_table *table, uint64_t now_ns)
{
    struct thread *idlest = NULL;

    for (size_t i = 0; i < thread_table_count(table); i++) {
        struct thread *thread = thread_table_at(table, i);
        if (thread_state(thread) == THREAD_COUNTED &&
            thread_last_run_ns(thread) < (idlest ? thread_last_run_ns(idlest) : now_ns))
            idlest = thread;
    }
    return idlest;
}

void polling_move_counters(struct thread_table *table, uint64_t now_ns)
{
    enum { MOVES_MAX = 16 };
    const struct frame *frame = thread_table_frame(table);

    if (thread_table_count_in(table, THREAD_WAITING) == 0)
        return;
    for (size_t i = 0, moves = 0; i < frame->count && moves < MOVES_MAX; i++) {
        struct thread *thread = thread_table_find(table, frame->items[i].info.tid);
        if (!thread || thread_state(thread) != THREAD_WAITING ||
            thread_last_run_ns(thread) != now_ns)
            continue;
        thread_reopen(thread);
        moves += thread_state(thread) == THREAD_WAITING;
        struct thread *idlest =
            thread_state(thread) == THREAD_WAITING ? longest_idle(table, now_ns) : NULL;
        if (idlest) {
            thread_fall_back(idlest, THREAD_WAITING);
            thread_reopen(thread);
        }
    }
}
