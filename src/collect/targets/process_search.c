#include "collect/targets/process_search.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define SEARCH_NS (100 * NS_PER_MS)
/* A new process usually execs and enters its cgroup within this time. */
#define YOUNG_NS NS_PER_S
/* Older ones are examined this often. */
#define REVIEW_NS NS_PER_S
/* A restored checkpoint takes its old pids, which only a listing of /proc finds. */
#define RELIST_NS (30 * NS_PER_S)

struct candidate {
    int pid;
    uint64_t listed_ns, examined_ns; /* first and last; 0 is before measuring began, or never */
    uint64_t start_ticks;            /* as last read */
    bool is_settled;                 /* it is followed or has ended; until /proc is next listed */
};

struct candidates {
    struct candidate *items; /* by rising pid */
    size_t count, capacity;
};

struct process_search {
    struct discovery *discovery;
    struct process_list *processes;
    struct process_filter filter;
    struct thread_listener timer;
    struct candidates candidates;
    int own_pid;
    char own_name[16];
    struct new_pids new_pids;
    size_t added; /* since the listing, which alone drops those that have ended */
    uint64_t now_ns, listed_ns;
    uint64_t opened_ticks; /* on the clock of a process's `start_ticks` */
    bool is_between_ticks;
};

static struct candidate *find_candidate(const struct candidates *list, int pid)
{
    return list->count ? bsearch(&pid, list->items, list->count, sizeof *list->items, id_compare)
                       : NULL;
}

static void add_new_candidates(struct process_search *search)
{
    struct candidates *list = &search->candidates;

    for (int pid = search->new_pids.oldest + 1; pid <= search->new_pids.last; pid++) {
        if (find_candidate(list, pid) || !pid_is_process(pid))
            continue;
        size_t at = list->count;
        while (at > 0 && list->items[at - 1].pid > pid)
            at--;
        *LIST_INSERT(list, at) = (struct candidate){pid, .listed_ns = search->now_ns};
        search->added++;
    }
}

static void list_candidates(struct process_search *search)
{
    struct candidates now = {0};
    struct id_list pids = {0};

    procfs_processes(&pids);
    for (size_t i = 0; i < pids.count; i++) {
        const struct candidate *known = find_candidate(&search->candidates, pids.items[i]);
        *LIST_PUSH(&now) =
            known
                ? *known
                : (struct candidate){pids.items[i],
                                     .listed_ns = search->processes->started ? search->now_ns : 0};
    }
    for (size_t i = 0; i < now.count; i++)
        now.items[i].is_settled = false;
    free(pids.items);
    free(search->candidates.items);
    search->candidates = now;
    search->listed_ns = search->now_ns;
    search->added = 0;
}

static void end_threads(struct thread_table *table, const struct process *process)
{
    for (size_t i = thread_table_count(table); i-- > 0 && process->live > 0;)
        if (thread_process(thread_table_at(table, i)) == process)
            thread_end(thread_table_at(table, i), END_EXITED);
}

static void examine(struct process_search *search, struct candidate *candidate);

/* The parent goes into the list first. NULL if it is not one of the targets. */
static const struct process *examine_parent(struct process_search *search, int ppid)
{
    struct candidate *candidate = find_candidate(&search->candidates, ppid);

    if (candidate && !process_list_find(search->processes, ppid))
        examine(search, candidate);
    const struct process *parent = process_list_find(search->processes, ppid);
    return parent && parent->role != PROCESS_OUTSIDE ? parent : NULL;
}

/* Anyone may read /proc, so only counters need a permission. */
static bool may_watch(const struct process_search *search, int pid)
{
    return !chain_plan_with(thread_table_chain(search->discovery->table), CAN_WATCH) ||
           process_is_permitted(pid);
}

/* Not every child is one: pptop keeps those of a shell that execs it, and as pid 1 gets orphans. */
static bool is_own_helper(const struct process_search *search, const struct procfs_stat *stat)
{
    return stat->ppid == search->own_pid &&
           (strcmp(stat->name, search->own_name) == 0 || strncmp(stat->name, "pptop-", 6) == 0);
}

/* `process` is NULL, or has no thread in the table. */
static void consider(struct process_search *search, struct candidate *candidate,
                     struct process *process)
{
    int pid = candidate->pid;
    struct procfs_stat stat;

    if (pid == search->own_pid || !procfs_stat(pid, pid, &stat) || is_own_helper(search, &stat))
        return;
    if (stat.start_ticks != candidate->start_ticks && search->processes->started)
        candidate->listed_ns = search->now_ns;
    candidate->start_ticks = stat.start_ticks;
    if (process && process_is_replaced(process, &stat))
        process = NULL;
    if (process && process_has_threads(process))
        return;
    const struct process *parent = examine_parent(search, stat.ppid);
    bool is_wanted = ((parent && search->discovery->children) ||
                      process_filter_takes_name(&search->filter, pid, stat.name)) &&
                     process_filter_takes_cgroup(&search->filter, pid);
    enum process_role role = !is_wanted               ? PROCESS_OUTSIDE
                             : may_watch(search, pid) ? PROCESS_DESCENDANT
                                                      : PROCESS_DENIED;
    if (process ? process->role == role : !is_wanted && !parent)
        return;
    /* One that was examined before has worked elsewhere until now; an old one was hidden. */
    bool is_newborn = candidate->listed_ns == search->now_ns && !process &&
                      stat.start_ticks >= search->opened_ticks;
    if (!process)
        process = process_list_add(search->processes, pid, stat.ppid);
    process->role = role;
    process->start_ticks = stat.start_ticks;
    discover_whole_process(search->discovery, process, is_newborn);
}

static void examine(struct process_search *search, struct candidate *candidate)
{
    struct process *process = process_list_find(search->processes, candidate->pid);

    if (candidate->examined_ns == search->now_ns)
        return;
    candidate->examined_ns = search->now_ns;
    if (!process || process->live == 0) {
        candidate->is_settled = !pid_is_process(candidate->pid);
        if (!candidate->is_settled)
            consider(search, candidate, process);
    } else if (process_filter_takes_cgroup(&search->filter, process->pid) ||
               procfs_has_ended(process->pid, process->pid)) {
        return;
    } else if (search->is_between_ticks) {
        end_threads(search->discovery->table, process);
        process->role = PROCESS_OUTSIDE;
    } else {
        /* A tick has reported its threads already, and a frame may hold each only once. */
        candidate->examined_ns = 0;
    }
}

static bool is_due(const struct process_search *search, struct candidate *candidate)
{
    if (pid_is_between(candidate->pid, search->new_pids.oldest, search->new_pids.last)) {
        /* It may be another process by now. */
        candidate->is_settled = false;
        return true;
    }
    if (candidate->is_settled)
        return false;
    if (!candidate->examined_ns ||
        (candidate->listed_ns && search->now_ns - candidate->listed_ns < YOUNG_NS))
        return true;
    if (search->now_ns - candidate->examined_ns < REVIEW_NS)
        return false;
    const struct process *process = process_list_find(search->processes, candidate->pid);
    candidate->is_settled = process && process->live > 0 && !*search->filter.cgroup;
    /* Its user can change only while it runs; anyone may move it to another cgroup. */
    return !process || *search->filter.cgroup || process->role == PROCESS_OUTSIDE ||
           (process->role == PROCESS_DENIED &&
            process->balance.checked_ns > candidate->examined_ns);
}

void process_search_run(struct process_search *search)
{
    search->now_ns = search->processes->started ? thread_table_now(search->discovery->table) : 1;
    if (!new_pids_look(&search->new_pids) || !search->processes->started ||
        search->added > NEW_PIDS_MAX || search->now_ns - search->listed_ns >= RELIST_NS)
        list_candidates(search);
    else
        add_new_candidates(search);
    for (size_t i = 0; i < search->candidates.count; i++)
        if (is_due(search, &search->candidates.items[i]))
            examine(search, &search->candidates.items[i]);
}

static void on_timer(void *context)
{
    struct process_search *search = context;
    uint64_t expirations;

    if (read(search->timer.fd, &expirations, sizeof expirations) <= 0)
        return;
    search->is_between_ticks = true;
    process_search_run(search);
    search->is_between_ticks = false;
}

static bool check_found(const struct process_search *search, bool is_all, struct error *error)
{
    struct notices *notices = thread_table_chain(search->discovery->table)->notices;
    size_t denied = 0, threads = thread_table_count(search->discovery->table);

    for (size_t i = 0; i < search->processes->count; i++)
        denied += search->processes->items[i]->role == PROCESS_DENIED;
    if (denied > 0 && threads == 0 && !is_all)
        return error_set(
            error, ERROR_SYSTEM,
            "this user may not watch %s; use sudo, or '--backend proc' for what /proc shows",
            denied == 1 ? "the process that matches" : "the processes that match");
    if (denied > 0)
        notices_add(notices,
                    "this user may not watch %zu of the processes; their CPU time is the row "
                    "\"(not permitted)\". With sudo each has its own",
                    denied);
    if (!find_candidate(&search->candidates, 1))
        notices_add(notices, "/proc hides other users' processes (hidepid), so no row has them");
    if (threads == 0 && search->filter.pattern)
        return process_filter_explain(&search->filter, error);
    if (threads == 0 && !is_all)
        notices_add(notices, "that cgroup has no process yet; waiting for one");
    return true;
}

bool process_search_open(struct process_search **opened, struct discovery *discovery,
                         const struct process_query *query, struct error *error)
{
    const struct timespec period = {.tv_nsec = SEARCH_NS};
    struct process_search *search = *opened = mem_alloc(1, sizeof *search);

    discovery->has_search = true;
    search->discovery = discovery;
    search->processes = thread_table_processes(discovery->table);
    search->own_pid = getpid();
    prctl(PR_GET_NAME, search->own_name);
    clock_read(CLOCK_BOOTTIME, &search->opened_ticks);
    search->opened_ticks /= NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    search->timer = (struct thread_listener){.context = search, .readable = on_timer, .fd = -1};
    if (procfs_problem())
        return error_set(error, ERROR_SYSTEM, "cannot attach: %s", procfs_problem());
    if (!process_filter_open(&search->filter, query, error))
        return false;
    bool is_all = !search->filter.pattern && !*search->filter.cgroup;
    if (!is_all) {
        search->timer.fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
        timerfd_settime(search->timer.fd, 0, &(struct itimerspec){period, period}, NULL);
        thread_table_listen(discovery->table, &search->timer);
    }
    process_search_run(search);
    return check_found(search, is_all, error);
}

void process_search_free(struct process_search *search)
{
    if (!search)
        return;
    if (search->timer.fd >= 0)
        close(search->timer.fd);
    process_filter_close(&search->filter);
    free(search->candidates.items);
    free(search);
}
