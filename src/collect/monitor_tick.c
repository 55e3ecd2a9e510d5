/* A tick: reads the threads that ran, and makes the frame. */
#include "collect/monitor_state.h"

/* Without a ring, only /proc tells what a thread that ran has done. False if it has ended. */
static bool poll_unwatched(struct monitor *monitor, struct thread *thread)
{
    struct procfs_stat stat;
    bool exists = procfs_stat(thread->process->pid, thread->tid, &stat);

    thread->process->unsure = monitor->discovery.unsure_of_children = true;
    if (exists)
        thread_table_rename_thread(&monitor->table, thread, stat.name);
    return exists && !stat.ended;
}

/* After an exec by another thread, the first one's files show that thread's past. */
static void notice_takeover(struct monitor *monitor, struct thread *leader)
{
    struct process *process = leader->process;
    struct procfs_stat stat;

    if (!procfs_stat(process->pid, process->pid, &stat) || stat.ended)
        return;
    if (process->stack_base && process->stack_base != stat.stack_base && process->had_several)
        counter_set_start_now(&leader->set, monitor->chain);
    process->stack_base = stat.stack_base;
    process->had_several = stat.threads > 1;
}

/* False if the thread has left the thread table. */
static bool sample_thread(struct monitor *monitor, struct thread *thread, uint64_t now_ns)
{
    struct thread_table *table = &monitor->table;

    struct pulse *pulse = &table->pulses.items[thread->pulse];
    /* Loaded before the read, so that a switch in between is seen next time. */
    uint32_t word = pulse->run_word ? *pulse->run_word : 0;
    if (thread->tid == thread->process->pid && !thread->set.counters[SOURCE_PERF])
        notice_takeover(monitor, thread);
    bool ran = thread_table_read_thread(table, thread, false);

    if (!thread->watched && (ran || thread->changed) && !poll_unwatched(monitor, thread)) {
        thread_table_retire_thread(table, thread);
        return false;
    }
    /* A thread that keeps its processor never changes the word. */
    pulse->due = ran || word != pulse->seen;
    pulse->seen = word;
    if (ran)
        thread->last_run_ns = now_ns;
    thread_table_report_thread(table, thread);
    return true;
}

static void sample_threads(struct monitor *monitor, size_t first, uint64_t now_ns)
{
    struct thread_table *table = &monitor->table;

    for (size_t i = first; i < table->pulses.count;) {
        struct pulse *pulse = &table->pulses.items[i];
        /* Each word is on a page of its own, and cold by the next tick. */
        if (i + 16 < table->pulses.count)
            __builtin_prefetch((const void *)pulse[16].run_word);
        bool idle = pulse->run_word && *pulse->run_word == pulse->seen && !pulse->due;
        /* Another thread takes the place of one that leaves. */
        i += idle || sample_thread(monitor, pulse->thread, now_ns);
    }
}

static struct thread *longest_idle(const struct thread_table *table, uint64_t now_ns)
{
    struct thread *idlest = NULL;

    for (size_t i = 0; i < table->pulses.count; i++) {
        struct thread *thread = table->pulses.items[i].thread;
        if (!thread->set.short_of_counters && !thread->has_lent &&
            thread->last_run_ns < (idlest ? idlest->last_run_ns : now_ns))
            idlest = thread;
    }
    return idlest;
}

/* Moves counters from idle threads to those that ran without any. */
static void rebalance(struct monitor *monitor, uint64_t now_ns)
{
    enum { MOVES_MAX = 16 };
    struct thread_table *table = &monitor->table;

    for (size_t i = 0, moves = 0; i < table->pulses.count && moves < MOVES_MAX; i++) {
        struct thread *thread = table->pulses.items[i].thread;
        if (!thread->set.short_of_counters || thread->barred || thread->last_run_ns != now_ns)
            continue;
        moves++;
        discover_reopen(&monitor->discovery, thread, 0);
        struct thread *idlest = thread->set.short_of_counters ? longest_idle(table, now_ns) : NULL;
        if (idlest) {
            discover_reopen(&monitor->discovery, idlest, OPEN_STAND_IN);
            discover_reopen(&monitor->discovery, thread, 0);
        }
    }
}

struct frame *monitor_tick(struct monitor *monitor)
{
    struct thread_table *table = &monitor->table;
    struct frame *frame = table->frame;

    unattributed_begin(&monitor->unattributed, monitor_now(monitor));
    monitor_serve(monitor);
    monitor_stop_expecting(monitor);
    frame->time_ns = monitor_now(monitor);
    sample_threads(monitor, 0, frame->time_ns);
    size_t known = table->pulses.count;
    discover_missing(&monitor->discovery);
    sample_threads(monitor, known, frame->time_ns);
    regions_report(&monitor->regions, table);
    if (monitor->totals.pid)
        totals_report(&monitor->totals, table, monitor->follows_threads);
    else
        unattributed_finish(&monitor->unattributed);
    if (table->short_of_counters > 0)
        rebalance(monitor, frame->time_ns);
    table->frame = &monitor->frames[frame == &monitor->frames[0]];
    frame_reset(table->frame, frame->event_count);
    return frame;
}
