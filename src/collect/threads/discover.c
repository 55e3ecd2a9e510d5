#include "collect/threads/discover.h"

#include "core/memory.h"

#include <stdlib.h>
#include <unistd.h>

static struct process *follow_descendant(struct discovery *discovery, int pid, int depth);
static bool scan_threads(struct discovery *discovery, struct process *process, struct error *error);

/* Before it was watched, it may have taken a name or started others. */
static void catch_up(struct discovery *discovery, struct thread *thread)
{
    process_list_rescan(thread_table_processes(discovery->table), thread_process(thread));
    thread_refresh_name(thread);
}

/* At once, since a parent that is about to exit leaves no trace of whose they were. */
static void follow_children(struct discovery *discovery, int pid)
{
    struct id_list pids = {0};

    procfs_children(pid, pid, &pids);
    for (size_t i = 0; i < pids.count; i++)
        follow_descendant(discovery, pids.items[i], 0);
    free(pids.items);
}

struct thread *discover_newborn(struct discovery *discovery, struct process *process, int tid,
                                const char *name, uint64_t born_ns)
{
    struct thread *thread = thread_add(discovery->table, process, tid, name, born_ns);
    struct error error;

    if (thread_open(thread, 0, &error) == THREAD_GONE) {
        thread_remove(thread);
        return NULL;
    }
    thread_count_from_birth(thread, NULL);
    /* No ring has told of the threads that a new process started first, and they may be brief. */
    if (tid == process->pid && procfs_thread_count(tid) > process->live)
        scan_threads(discovery, process, &error);
    catch_up(discovery, thread);
    if (tid == process->pid && discovery->children)
        follow_children(discovery, tid);
    return thread;
}

void discover_missed(struct discovery *discovery, struct process *process, int tid,
                     const char *name, uint64_t born_ns)
{
    struct thread *thread = thread_add(discovery->table, process, tid, name, born_ns);

    if (tid == process->pid)
        notices_add(thread_table_chain(discovery->table)->notices,
                    "a child process ended before it could be watched, so that any "
                    "daemon it started is not followed; name that with -p too");
    catch_up(discovery, thread);
    thread_end(thread, END_EXITED);
}

/* Once descriptors have run out, only a process's first thread tries, in case it is refused. */
static bool is_left_waiting(const struct thread_table *table, const struct process *process,
                            int tid, const struct procfs_stat *stat)
{
    if (thread_table_defers_counters(table))
        return !stat->is_running;
    return thread_table_count_in(table, THREAD_WAITING) > 0 && tid != process->pid &&
           process->role != PROCESS_SOME_THREADS;
}

/* False if it is there and may not be counted. */
static bool follow_existing(struct thread_table *table, struct process *process, int tid,
                            struct error *error)
{
    struct procfs_stat stat;

    if (!procfs_stat(process->pid, tid, &stat) || stat.ended)
        return true;
    struct thread *thread = thread_add(table, process, tid, stat.name, 0);
    enum thread_state state = is_left_waiting(table, process, tid, &stat)
                                  ? thread_open_later(thread)
                                  : thread_open(thread, 0, error);
    if (state == THREAD_GONE)
        thread_remove(thread);
    else if (thread_table_processes(table)->started)
        thread_skip_to_now(thread);
    return state != THREAD_DENIED;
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
static void put_busiest_first(struct discovery *discovery, int pid, struct id_list *tids)
{
    const struct thread_table *table = discovery->table;
    size_t each = chain_claimed_without(thread_table_chain(table), CAN_READ_ACCOUNTS);

    if (thread_table_defers_counters(table) ||
        procfs_may_keep((int)(each * (thread_table_count(table) + tids->count))))
        return;
    struct ranked *ranked = mem_alloc(tids->count, sizeof *ranked);
    for (size_t i = 0;
         i < tids->count && attach_progress_step(&discovery->progress, "ranking", i, tids->count);
         i++) {
        struct accounts accounts = {0};
        accounts_read(&accounts, pid, tids->items[i], ACCOUNT_BIT(ACCOUNT_CPU_TIME));
        ranked[i] = (struct ranked){tids->items[i], accounts.totals[ACCOUNT_CPU_TIME]};
    }
    qsort(ranked, tids->count, sizeof *ranked, compare_ranks);
    for (size_t i = 0; i < tids->count; i++)
        tids->items[i] = ranked[i].tid;
    free(ranked);
}

static void list_unknown_threads(const struct thread_table *table, int pid, struct id_list *tids)
{
    size_t kept = 0;

    procfs_threads(pid, tids);
    for (size_t i = 0; i < tids->count; i++)
        if (!thread_table_find(table, tids->items[i]))
            tids->items[kept++] = tids->items[i];
    tids->count = kept;
}

static bool scan_threads(struct discovery *discovery, struct process *process, struct error *error)
{
    struct thread_table *table = discovery->table;
    bool started = thread_table_processes(table)->started, allowed = true;
    struct id_list tids = {0};
    struct procfs_stat stat;

    process->needs_scan = false;
    list_unknown_threads(table, process->pid, &tids);
    if (!started)
        put_busiest_first(discovery, process->pid, &tids);
    for (size_t i = 0; i < tids.count && (allowed || process->role != PROCESS_TARGET); i++) {
        int tid = tids.items[i];
        size_t known = thread_table_count(table);
        if (thread_table_find(table, tid))
            continue;
        if (!attach_progress_step(&discovery->progress, "attaching", known, known + tids.count - i))
            break;
        if (!started)
            allowed = follow_existing(table, process, tid, error);
        else if (procfs_stat(process->pid, tid, &stat) && !stat.ended)
            discover_newborn(discovery, process, tid, stat.name, 0);
    }
    free(tids.items);
    return allowed;
}

static bool check_target(int id, int pid, const char *what, struct procfs_stat *stat,
                         struct error *error)
{
    if (procfs_problem())
        return error_set(error, ERROR_SYSTEM, "cannot attach: %s", procfs_problem());
    if (!pid || !procfs_stat(pid, id, stat))
        return error_set(error, ERROR_USAGE, "there is no %s %d; 'pptop' alone lists the processes",
                         what, id);
    if (pid == getpid())
        return error_set(error, ERROR_USAGE, "%s %d is this pptop itself; name another", what, id);
    return true;
}

bool discover_process(struct discovery *discovery, int pid, struct error *error)
{
    struct process_list *processes = thread_table_processes(discovery->table);
    int owner = procfs_process_of(pid);
    struct procfs_stat stat = {0};

    if (!check_target(pid, owner, "process", &stat, error))
        return false;
    if (owner != pid)
        return error_set(error, ERROR_USAGE, "%d is a thread of process %d; use '-t %d' or '-p %d'",
                         pid, owner, pid, owner);
    if (process_list_find(processes, pid))
        return true;
    struct process *process = process_list_add(processes, pid, stat.ppid);
    process->role = PROCESS_TARGET;
    process->start_ticks = stat.start_ticks;
    if (!scan_threads(discovery, process, error))
        return error_prefix(error, "cannot observe process %d (%s): ", pid, stat.name);
    return process->live > 0 || error_set(error, ERROR_USAGE,
                                          "process %d (%s) has already exited; 'pptop -- CMD' "
                                          "watches a program from its start",
                                          pid, stat.name);
}

bool discover_single_thread(struct discovery *discovery, int tid, struct error *error)
{
    struct thread_table *table = discovery->table;
    int pid = procfs_process_of(tid);
    struct procfs_stat stat = {0};

    if (!check_target(tid, pid, "thread", &stat, error))
        return false;
    if (thread_table_find(table, tid))
        return true;
    struct process *process = process_list_find(thread_table_processes(table), pid);
    if (!process) {
        process = process_list_add(thread_table_processes(table), pid, stat.ppid);
        process->role = PROCESS_SOME_THREADS;
    }
    if (!follow_existing(table, process, tid, error))
        return error_prefix(error, "cannot observe thread %d (%s): ", tid, stat.name);
    return thread_table_find(table, tid) ||
           error_set(error, ERROR_USAGE,
                     "thread %d (%s) has already exited; watch its process with -p", tid,
                     stat.name);
}

bool discover_held_child(struct discovery *discovery, int pid, struct error *error)
{
    struct process *process =
        process_list_add(thread_table_processes(discovery->table), pid, getpid());
    struct thread *thread = thread_add(discovery->table, process, pid, "", 0);

    process->role = PROCESS_TARGET;
    thread_refresh_name(thread);
    enum thread_state state = thread_open(thread, OPEN_ON_EXEC, error);
    return (state != THREAD_DENIED && state != THREAD_GONE) ||
           error_prefix(error, "cannot observe process %d: ", pid);
}

void discover_whole_process(struct discovery *discovery, struct process *process, bool is_newborn)
{
    struct process_list *processes = thread_table_processes(discovery->table);
    struct id_list tids = {0};
    struct error error;

    if (processes->started && !is_newborn)
        balance_skip_to_now(&process->balance, ~0U);
    if (!process_has_threads(process))
        return;
    if (is_newborn || !processes->started) {
        scan_threads(discovery, process, &error);
        return;
    }
    list_unknown_threads(discovery->table, process->pid, &tids);
    for (size_t i = 0; i < tids.count; i++)
        follow_existing(discovery->table, process, tids.items[i], &error);
    free(tids.items);
    process_list_rescan(processes, process);
}

static bool is_unrelated(const struct discovery *discovery, int pid)
{
    const struct id_list *pids = &discovery->unrelated;

    return pids->count > 0 && bsearch(&pid, pids->items, pids->count, sizeof pid, id_compare);
}

static void add_unrelated(struct discovery *discovery, int pid)
{
    struct id_list *pids = &discovery->unrelated;
    size_t at = pids->count;

    while (at > 0 && pids->items[at - 1] > pid)
        at--;
    *LIST_INSERT(pids, at) = pid;
}

/* Follows `pid` if it descends from a followed process, and its ancestors before it. */
static struct process *follow_descendant(struct discovery *discovery, int pid, int depth)
{
    enum { DEPTH_MAX = 1000 };
    struct process_list *processes = thread_table_processes(discovery->table);
    struct process *process = process_list_find(processes, pid);
    struct procfs_stat stat;
    struct error error;

    if (process && !process_has_threads(process))
        return NULL;
    if (process && process->live > 0)
        return process->role == PROCESS_SOME_THREADS ? NULL : process;
    if (pid == 0 || is_unrelated(discovery, pid) || pid == getpid() || depth == DEPTH_MAX ||
        !procfs_stat(pid, pid, &stat))
        return NULL;
    /* A zombie in the list; if it runs, its pid has been reused. */
    if (process && stat.ended)
        return process;
    if (!follow_descendant(discovery, stat.ppid, depth + 1))
        return NULL;
    process = process_list_add(processes, pid, stat.ppid);
    process->start_ticks = stat.start_ticks;
    scan_threads(discovery, process, &error);
    return process;
}

struct process *discover_descendant(struct discovery *discovery, int pid)
{
    return follow_descendant(discovery, pid, 0);
}

static void scan_processes(struct discovery *discovery)
{
    struct id_list pids = {0};
    size_t unrelated = 0;

    thread_table_processes(discovery->table)->needs_scan = false;
    if (!discovery->new_pids.last)
        new_pids_look(&discovery->new_pids);
    procfs_processes(&pids);
    for (size_t i = 0; i < pids.count; i++) {
        int pid = pids.items[i];
        if (follow_descendant(discovery, pid, 0))
            continue;
        /* At once, so that its children need not read its ancestors again. */
        if (!is_unrelated(discovery, pid))
            add_unrelated(discovery, pid);
        pids.items[unrelated++] = pid;
    }
    pids.count = unrelated;
    free(discovery->unrelated.items);
    discovery->unrelated = pids;
    discovery->tried_unrelated = 0;
}

static void forget_reused_pids(struct id_list *pids, int after, int last)
{
    size_t kept = 0;

    for (size_t i = 0; i < pids->count; i++)
        if (!pid_is_between(pids->items[i], after, last))
            pids->items[kept++] = pids->items[i];
    pids->count = kept;
}

static void try_new_pids(struct discovery *discovery)
{
    struct process_list *processes = thread_table_processes(discovery->table);
    struct new_pids *pids = &discovery->new_pids;

    processes->may_have_forked = false;
    /* Only a listing drops the unrelated processes that have ended. */
    processes->needs_scan |= !new_pids_look(pids) || discovery->tried_unrelated > NEW_PIDS_MAX;
    forget_reused_pids(&discovery->unrelated, pids->previous, pids->last);
    for (int pid = pids->oldest + 1; pid <= pids->last && !processes->needs_scan; pid++) {
        if (is_unrelated(discovery, pid) || !pid_is_process(pid) ||
            follow_descendant(discovery, pid, 0))
            continue;
        add_unrelated(discovery, pid);
        discovery->tried_unrelated++;
    }
}

void discover_missing(struct discovery *discovery)
{
    const struct process_list *processes = thread_table_processes(discovery->table);
    struct error error;

    for (size_t i = 0; i < processes->count; i++) {
        struct process *process = processes->items[i];
        if (!process->needs_scan || process->role == PROCESS_SOME_THREADS ||
            !process_has_threads(process) || !process->balance.pid)
            continue;
        /* Until a tick has read it, an unwatched thread that has ended may hide a new one. */
        if ((process->unwatched > 0 && !processes->started) ||
            procfs_thread_count(process->pid) != process->live ||
            !thread_table_find(discovery->table, process->pid))
            scan_threads(discovery, process, &error);
        else
            process->needs_scan = false;
    }
    if (!discovery->children || discovery->has_search)
        return;
    if (processes->may_have_forked)
        try_new_pids(discovery);
    if (processes->needs_scan)
        scan_processes(discovery);
}

void discover_free(struct discovery *discovery)
{
    free(discovery->unrelated.items);
    free(discovery->expected.items);
}
