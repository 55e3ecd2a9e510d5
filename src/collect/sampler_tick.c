/* A tick: reads the threads that ran, and makes the frame. */
#include "collect/sampler_state.h"

/* Without a ring, only /proc tells what a thread that ran has done. False if it has ended. */
static bool poll_unwatched(struct sampler *sampler, struct thread *thread)
{
    struct procfs_stat stat;
    bool exists = procfs_stat(thread->process->pid, thread->tid, &stat);

    thread->process->unsure = sampler->discovery.unsure_of_children = true;
    if (exists)
        roster_rename_thread(&sampler->roster, thread, stat.name);
    return exists && !stat.ended;
}

/* After an exec by another thread, the first one's files show that thread's past. */
static void notice_takeover(struct sampler *sampler, struct thread *leader)
{
    struct process *process = leader->process;
    struct procfs_stat stat;

    if (!procfs_stat(process->pid, process->pid, &stat) || stat.ended)
        return;
    if (process->stack_base && process->stack_base != stat.stack_base && process->had_several)
        gauge_start_now(&leader->gauge, sampler->setup);
    process->stack_base = stat.stack_base;
    process->had_several = stat.threads > 1;
}

/* False if the thread has left the roster. */
static bool sample_thread(struct sampler *sampler, struct thread *thread, uint64_t now_ns)
{
    struct roster *roster = &sampler->roster;

    struct pulse *pulse = &roster->pulses.items[thread->pulse];
    /* Loaded before the read, so that a switch in between is seen next time. */
    uint32_t word = pulse->run_word ? *pulse->run_word : 0;
    if (thread->tid == thread->process->pid && !thread->gauge.counters[SOURCE_PERF])
        notice_takeover(sampler, thread);
    bool ran = roster_read_thread(roster, thread, false);

    if (!thread->watched && (ran || thread->changed) && !poll_unwatched(sampler, thread)) {
        roster_retire_thread(roster, thread);
        return false;
    }
    /* A thread that keeps its processor never changes the word. */
    pulse->due = ran || word != pulse->seen;
    pulse->seen = word;
    if (ran)
        thread->last_run_ns = now_ns;
    roster_report_thread(roster, thread);
    return true;
}

static void sample_threads(struct sampler *sampler, size_t first, uint64_t now_ns)
{
    struct roster *roster = &sampler->roster;

    for (size_t i = first; i < roster->pulses.count;) {
        struct pulse *pulse = &roster->pulses.items[i];
        /* Each word is on a page of its own, and cold by the next tick. */
        if (i + 16 < roster->pulses.count)
            __builtin_prefetch((const void *)pulse[16].run_word);
        bool idle = pulse->run_word && *pulse->run_word == pulse->seen && !pulse->due;
        /* Another thread takes the place of one that leaves. */
        i += idle || sample_thread(sampler, pulse->thread, now_ns);
    }
}

static struct thread *longest_idle(const struct roster *roster, uint64_t now_ns)
{
    struct thread *idlest = NULL;

    for (size_t i = 0; i < roster->pulses.count; i++) {
        struct thread *thread = roster->pulses.items[i].thread;
        if (!thread->gauge.short_of_counters && !thread->has_lent &&
            thread->last_run_ns < (idlest ? idlest->last_run_ns : now_ns))
            idlest = thread;
    }
    return idlest;
}

/* Moves counters from idle threads to those that ran without any. */
static void rebalance(struct sampler *sampler, uint64_t now_ns)
{
    enum { MOVES_MAX = 16 };
    struct roster *roster = &sampler->roster;

    for (size_t i = 0, moves = 0; i < roster->pulses.count && moves < MOVES_MAX; i++) {
        struct thread *thread = roster->pulses.items[i].thread;
        if (!thread->gauge.short_of_counters || thread->barred || thread->last_run_ns != now_ns)
            continue;
        moves++;
        discover_reopen(&sampler->discovery, thread, 0);
        struct thread *idlest =
            thread->gauge.short_of_counters ? longest_idle(roster, now_ns) : NULL;
        if (idlest) {
            discover_reopen(&sampler->discovery, idlest, OPEN_STAND_IN);
            discover_reopen(&sampler->discovery, thread, 0);
        }
    }
}

struct frame *sampler_tick(struct sampler *sampler)
{
    struct roster *roster = &sampler->roster;
    struct frame *frame = roster->frame;

    audit_begin(&sampler->audit, sampler_now(sampler));
    sampler_serve(sampler);
    sampler_stop_expecting(sampler);
    frame->time_ns = sampler_now(sampler);
    sample_threads(sampler, 0, frame->time_ns);
    size_t known = roster->pulses.count;
    discover_missing(&sampler->discovery);
    sample_threads(sampler, known, frame->time_ns);
    regions_report(&sampler->regions, roster);
    if (sampler->totals.pid)
        totals_report(&sampler->totals, roster, sampler->follows_threads);
    else
        audit_finish(&sampler->audit);
    if (roster->short_of_counters > 0)
        rebalance(sampler, frame->time_ns);
    roster->frame = &sampler->frames[frame == &sampler->frames[0]];
    frame_reset(roster->frame, frame->event_count);
    return frame;
}
