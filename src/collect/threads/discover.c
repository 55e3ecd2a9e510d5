#include "collect/threads/discover.h"

#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_ended(int pid, int tid)
{
    struct procfs_stat stat;

    return !procfs_stat(pid, tid, &stat) || stat.ended;
}

enum outcome { OPENED, SHORT_OF_COUNTERS, GONE };

static enum outcome open_thread(struct thread_table *table, struct thread *thread, unsigned flags,
                                struct error *error)
{
    if (thread_table_open_thread(table, thread, flags, error))
        return OPENED;
    if (flags & OPEN_STAND_IN)
        return SHORT_OF_COUNTERS;
    /* Some kernels refuse a zombie with EACCES. */
    if (error->code == ESRCH || has_ended(thread->process->pid, thread->tid))
        return GONE;
    thread->barred = error->code != EMFILE;
    if (thread->barred)
        notices_add(table->chain->notices,
                    "%s is not measurable, and has only the figures of /proc: %s",
                    thread->info.name, error->text);
    else
        notices_add(table->chain->notices,
                    "not every thread has counters; the busiest come first: %s", error->text);
    return SHORT_OF_COUNTERS;
}

/* Before it was watched, it may have taken a name or started others. */
static void catch_up(struct discovery *discovery, struct thread *thread)
{
    thread->process->unsure = thread->process->suspect = discovery->unsure_of_children = true;
    thread_table_refresh_name(discovery->table, thread);
}

void discover_open(struct thread_table *table, struct thread *thread)
{
    struct error error;

    open_thread(table, thread, 0, &error);
}

void discover_reopen(struct discovery *discovery, struct thread *thread, unsigned open_flags)
{
    struct error error;

    thread_table_close_thread(discovery->table, thread);
    open_thread(discovery->table, thread, open_flags, &error);
    counter_set_start_now(&thread->set, discovery->table->chain);
    catch_up(discovery, thread);
}

static struct process *adopt_descendant(struct discovery *discovery, int pid, int depth);
static bool scan_threads(struct discovery *discovery, struct process *process, unsigned flags,
                         struct error *error);

/* At once, since one that is about to exit leaves no trace of whose they were. */
static void adopt_children(struct discovery *discovery, int pid)
{
    char text[1024], *at = text;

    if (procfs_read(text, sizeof text, "/proc/%d/task/%d/children", pid, pid))
        for (long child; (child = strtol(at, &at, 10)) > 0 && *at == ' ';)
            adopt_descendant(discovery, (int)child, 0);
}

static struct thread *add_newborn(struct thread_table *table, struct process *process, int tid,
                                  const char *name, uint64_t born_ns)
{
    struct thread *thread = thread_table_add_thread(table, process, tid, name);

    if (born_ns)
        thread->info.born_ns = born_ns;
    if (table->chain->plans[SOURCE_PERF])
        thread->info.flags |= TASK_PARTIAL;
    return thread;
}

struct thread *discover_newborn(struct discovery *discovery, struct process *process, int tid,
                                const char *name, uint64_t born_ns)
{
    struct thread_table *table = discovery->table;
    struct thread *thread = add_newborn(table, process, tid, name, born_ns);
    struct error error;

    if (open_thread(table, thread, 0, &error) == GONE) {
        thread_table_remove_thread(table, thread);
        return NULL;
    }
    counter_set_start_at_birth(&thread->set, table->chain, process->pid, tid, NULL);
    /* No ring has told of the threads that a new process started first, and they may be brief. */
    if (tid == process->pid && procfs_thread_count(tid) > process->live)
        scan_threads(discovery, process, 0, &error);
    catch_up(discovery, thread);
    if (tid == process->pid && discovery->children)
        adopt_children(discovery, tid);
    return thread;
}

void discover_missed(struct discovery *discovery, struct process *process, int tid,
                     const char *name, uint64_t born_ns)
{
    struct thread_table *table = discovery->table;
    struct thread *thread = add_newborn(table, process, tid, name, born_ns);
    struct error error;

    if (tid == process->pid)
        notices_add(table->chain->notices,
                    "a child process ended before it could be watched, so that any "
                    "daemon it started is not followed; name that with -p too");
    /* A zombie, or its farewell, may still tell what it did. */
    counter_set_open(&thread->set, table->chain, process->pid, tid, OPEN_STAND_IN, &error);
    thread->set.short_of_counters = false;
    catch_up(discovery, thread);
    thread_table_end_thread(table, thread);
}

/* False if it is there and may not be counted. */
static bool follow_existing(struct thread_table *table, struct process *process, int tid,
                            unsigned flags, struct error *error)
{
    struct procfs_stat stat;

    if (!procfs_stat(process->pid, tid, &stat) || stat.ended)
        return true;
    struct thread *thread = thread_table_add_thread(table, process, tid, stat.name);
    if (open_thread(table, thread, flags, error) != GONE)
        return !thread->barred;
    thread_table_remove_thread(table, thread);
    return true;
}

struct ranked {
    int tid;
    uint64_t cpu_ns;
};

static int compare_ranks(const void *a, const void *b)
{
    const struct ranked *first = a, *second = b;

    return (first->cpu_ns < second->cpu_ns) - (first->cpu_ns > second->cpu_ns);
}

/* Where the descriptors may not last for all, the busiest should get theirs. */
static void put_busiest_first(const struct thread_table *table, int pid, struct id_list *tids)
{
    const struct plan *plan = table->chain->plans[SOURCE_PERF];

    if (!plan || procfs_may_keep((int)(plan->claimed * (table->pulses.count + tids->count))))
        return;
    struct ranked *ranked = mem_alloc(tids->count, sizeof *ranked);
    for (size_t i = 0; i < tids->count; i++) {
        struct accounts accounts = {0};
        accounts_read(&accounts, pid, tids->items[i], ACCOUNT_BIT(ACCOUNT_CPU_TIME));
        ranked[i] = (struct ranked){tids->items[i], accounts.totals[ACCOUNT_CPU_TIME]};
    }
    qsort(ranked, tids->count, sizeof *ranked, compare_ranks);
    for (size_t i = 0; i < tids->count; i++)
        tids->items[i] = ranked[i].tid;
    free(ranked);
}

static bool scan_threads(struct discovery *discovery, struct process *process, unsigned flags,
                         struct error *error)
{
    struct thread_table *table = discovery->table;
    struct id_list tids = {0};
    struct procfs_stat stat;
    bool allowed = true;

    process->unsure = false;
    procfs_threads(process->pid, &tids);
    if (!table->started)
        put_busiest_first(table, process->pid, &tids);
    for (size_t i = 0; i < tids.count && (allowed || !process->is_target); i++) {
        int tid = tids.items[i];
        if (thread_table_find_thread(table, tid))
            continue;
        if (!table->started)
            allowed = follow_existing(table, process, tid, flags, error);
        else if (procfs_stat(process->pid, tid, &stat) && !stat.ended)
            discover_newborn(discovery, process, tid, stat.name, 0);
    }
    free(tids.items);
    return allowed;
}

static bool check_target(int id, int pid, const char *what, struct procfs_stat *stat,
                         struct error *error)
{
    if (!pid || !procfs_stat(pid, id, stat))
        return error_set(error, ERROR_USAGE, "there is no %s %d; 'pptop' alone lists the processes",
                         what, id);
    if (pid == getpid())
        return error_set(error, ERROR_USAGE, "%s %d is this pptop itself; name another", what, id);
    return true;
}

bool discover_process(struct discovery *discovery, int pid, unsigned open_flags,
                      struct error *error)
{
    int owner = procfs_process_of(pid);
    struct procfs_stat stat = {0};

    if (!check_target(pid, owner, "process", &stat, error))
        return false;
    if (owner != pid)
        return error_set(error, ERROR_USAGE, "%d is a thread of process %d; use '-t %d' or '-p %d'",
                         pid, owner, pid, owner);
    if (thread_table_find_process(discovery->table, pid))
        return true;
    struct process *process = thread_table_add_process(discovery->table, pid, stat.ppid);
    process->is_target = true;
    if (!scan_threads(discovery, process, open_flags, error))
        return error_prefix(error, "cannot observe process %d (%s): ", pid, stat.name);
    process->unsure = discovery->unsure_of_children = !(open_flags & OPEN_ON_EXEC);
    return process->live > 0 ||
           error_set(error, ERROR_USAGE, "process %d (%s) has already exited", pid, stat.name);
}

bool discover_single_thread(struct discovery *discovery, int tid, struct error *error)
{
    struct thread_table *table = discovery->table;
    int pid = procfs_process_of(tid);
    struct procfs_stat stat = {0};

    if (!check_target(tid, pid, "thread", &stat, error))
        return false;
    if (thread_table_find_thread(table, tid))
        return true;
    struct process *process = thread_table_find_process(table, pid);
    if (!process) {
        process = thread_table_add_process(table, pid, stat.ppid);
        process->is_target = true;
        process->whole = false;
    }
    if (!follow_existing(table, process, tid, 0, error))
        return error_prefix(error, "cannot observe thread %d (%s): ", tid, stat.name);
    return thread_table_find_thread(table, tid) ||
           error_set(error, ERROR_USAGE, "thread %d (%s) has already exited", tid, stat.name);
}

static int compare_pids(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static bool is_stranger(const struct discovery *discovery, int pid)
{
    const struct id_list *strangers = &discovery->strangers;

    return strangers->count > 0 &&
           bsearch(&pid, strangers->items, strangers->count, sizeof pid, compare_pids);
}

/* Follows `pid` if it descends from a followed process, and its ancestors before it. */
static struct process *adopt_descendant(struct discovery *discovery, int pid, int depth)
{
    enum { DEPTH_MAX = 1000 };
    struct process *process = thread_table_find_process(discovery->table, pid);
    struct procfs_stat stat;
    struct error error;

    if (process && process->live > 0)
        return process->whole ? process : NULL;
    if (pid == getpid() || depth == DEPTH_MAX || is_stranger(discovery, pid) ||
        !procfs_stat(pid, pid, &stat))
        return NULL;
    /* A zombie on the thread table; if it runs, its pid has been reused. */
    if (process && stat.ended)
        return process;
    if (!adopt_descendant(discovery, stat.ppid, depth + 1))
        return NULL;
    process = thread_table_add_process(discovery->table, pid, stat.ppid);
    scan_threads(discovery, process, 0, &error);
    return process;
}

static void scan_children(struct discovery *discovery)
{
    struct id_list pids = {0};
    size_t strangers = 0;

    discovery->unsure_of_children = false;
    procfs_processes(&pids);
    for (size_t i = 0; i < pids.count; i++)
        if (!adopt_descendant(discovery, pids.items[i], 0))
            pids.items[strangers++] = pids.items[i];
    pids.count = strangers;
    free(discovery->strangers.items);
    discovery->strangers = pids;
}

void discover_missing(struct discovery *discovery)
{
    struct thread_table *table = discovery->table;
    struct error error;

    for (size_t i = 0; i < table->processes.count; i++) {
        struct process *process = table->processes.items[i];
        if (!process->whole || !process->unsure || !process->balance.pid)
            continue;
        /* An unwatched thread that has ended is still on the thread table, and may hide a new one.
         */
        if (process->unwatched > 0 || procfs_thread_count(process->pid) != process->live ||
            !thread_table_find_thread(table, process->pid))
            scan_threads(discovery, process, 0, &error);
        else
            process->unsure = false;
    }
    if (discovery->children && discovery->unsure_of_children)
        scan_children(discovery);
}

void discover_free(struct discovery *discovery)
{
    free(discovery->strangers.items);
    free(discovery->expected.items);
}
