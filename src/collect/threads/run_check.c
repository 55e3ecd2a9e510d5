#include "collect/threads/run_check.h"

#include "collect/clock.h"

enum {
    RECENT_TICKS = 32,    /* a thread that has been idle for longer is no longer read */
    ATTEMPTS_MAX = 8,     /* to read the clock and the recent threads while none of them runs */
    COUNTS_PER_TICK = 32, /* of the threads of processes in which only watched threads ran */
};

/*
 * Makes due those that have run or ended, and sets `*ran_unwatched` if one of them has no ring.
 * Returns the sum of their times.
 */
static uint64_t read_recent(struct thread_table *table, struct run_check *check,
                            bool *ran_unwatched)
{
    uint64_t sum_ns = 0;

    for (size_t i = 0; i < check->recent.count; i++) {
        struct recent_thread *recent = &check->recent.items[i];
        uint64_t before_ns = recent->schedstat.cpu_ns;
        bool is_there = account_files_read_schedstat(&recent->files, &recent->schedstat);
        sum_ns += recent->schedstat.cpu_ns;
        if (is_there && recent->schedstat.cpu_ns == before_ns)
            continue;
        recent->idle_ticks = is_there ? 0 : RECENT_TICKS;
        struct thread *thread = thread_table_find(table, recent->files.tid);
        if (thread)
            thread_set_due(thread);
        *ran_unwatched |= !thread || !thread_is_watched(thread);
    }
    return sum_ns;
}

/*
 * The clock is read first, so a recent thread that runs meanwhile makes the others' time too low.
 * That is worth another attempt, while those cost less than reading every thread.
 */
static bool recent_explain_clock(struct thread_table *table, struct process *process,
                                 bool *ran_unwatched)
{
    struct run_check *check = &process->run_check;
    uint64_t expected_ns = check->recent.others_ns;

    for (size_t attempts = 1;; attempts++) {
        check->recent.others_ns = check->clock_ns - read_recent(table, check, ran_unwatched);
        if ((int64_t)(check->recent.others_ns - expected_ns) >= 0 || attempts == ATTEMPTS_MAX ||
            2 * attempts * check->recent.count > process->unwatched ||
            !clock_read(process->balance.clock, &check->clock_ns))
            return check->recent.count > 0 && check->recent.others_ns == expected_ns;
    }
}

/* A thread can exit before the kernel has charged it for its last run. */
static bool has_same_count(struct process *process)
{
    size_t before = process->run_check.thread_count;

    process->run_check.thread_count = procfs_thread_count(process->pid);
    return process->run_check.thread_count == before;
}

/* Returns whether it may have done something that no ring has announced. */
static bool check_process(struct thread_table *table, struct process *process, bool counts_if_idle)
{
    struct run_check *check = &process->run_check;
    uint64_t before_ns = check->clock_ns;

    check->is_crowded = 2 * check->ran > process->unwatched;
    check->ran = 0;
    recent_threads_age(&check->recent, check->is_crowded ? 0 : RECENT_TICKS);
    if (!process->balance.pid || !clock_read(process->balance.clock, &check->clock_ns))
        check->clock_ns = 0;
    bool ran_unwatched = false;
    bool is_idle = before_ns && check->clock_ns == before_ns;
    bool matches = is_idle || recent_explain_clock(table, process, &ran_unwatched);
    /* Unattributed work is what remains when every thread has been read. */
    matches &= !process->balance.may_have_gap;
    if (process->live > 1 && (!matches || ran_unwatched || counts_if_idle))
        matches &= has_same_count(process);
    matches = matches && !(ran_unwatched && balance_has_reaped_more(&process->balance));
    check->has_fresh_recent = matches && !is_idle;
    if (matches)
        return ran_unwatched;
    check->mismatches++;
    process->needs_scan = process->balance.may_have_gap = true;
    return true;
}

static void stop_checking(struct run_check *check)
{
    recent_threads_free(&check->recent);
    check->clock_ns = 0;
}

const struct schedstat *run_check_schedstat(const struct thread *thread)
{
    const struct run_check *check = &thread_process(thread)->run_check;
    const struct recent_thread *recent =
        check->has_fresh_recent ? recent_threads_find(&check->recent, thread_info(thread)->tid)
                                : NULL;

    return recent && recent->idle_ticks == 0 ? &recent->schedstat : NULL;
}

/*
 * The threads of idle processes are counted in turn. Among many processes that goes slowly, until
 * the machine's number of threads is unknown, or changes by other than what the table has seen.
 */
static size_t counts_in_tick(struct thread_table *table)
{
    struct process_list *processes = thread_table_processes(table);

    if (processes->count <= COUNTS_PER_TICK) {
        processes->next_counted = 0;
        return processes->count;
    }
    long all = procfs_machine_threads(), unseen = all - (long)thread_table_count(table);
    if (all == 0 || (processes->unseen_threads && unseen != processes->unseen_threads))
        processes->counts_owed = (long)processes->count + 2L * COUNTS_PER_TICK;
    processes->unseen_threads = unseen;
    processes->counts_owed -= processes->counts_owed > 0 ? COUNTS_PER_TICK : 0;
    return processes->counts_owed > 0 ? COUNTS_PER_TICK : 1;
}

void run_check_processes(struct thread_table *table)
{
    struct process_list *processes = thread_table_processes(table);
    size_t counts = counts_in_tick(table), first = processes->next_counted;

    processes->next_counted = first + counts < processes->count ? first + counts : 0;
    for (size_t i = 0; i < processes->count; i++) {
        struct process *process = processes->items[i];
        if (i + 4 < processes->count) {
            __builtin_prefetch(processes->items[i + 4]);
            __builtin_prefetch(&processes->items[i + 4]->run_check);
            __builtin_prefetch(&processes->items[i + 4]->balance);
        }
        process->run_check.has_fresh_recent = false;
        if (process->role == PROCESS_SOME_THREADS)
            process->run_check.mismatches++;
        else if (process->unwatched > 0)
            processes->may_have_forked |= check_process(table, process, i - first < counts);
        else if (process->run_check.clock_ns)
            stop_checking(&process->run_check);
    }
}
