#include "collect/monitor.h"

#include "collect/host/host_reader.h"
#include "collect/launch/command_scan.h"
#include "collect/launch/loader.h"
#include "collect/targets/process_search.h"
#include "collect/threads/inherited_totals.h"
#include "collect/threads/polling.h"
#include "collect/threads/preload_events.h"
#include "collect/threads/ring_events.h"
#include "collect/threads/run_check.h"
#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

struct monitor {
    struct backend_chain *chain;
    int epoll_fd; /* the caller's descriptor has the `data.fd` 0 */
    struct thread_table *table;
    struct process_list *processes;
    struct discovery discovery;
    struct process_search *search; /* NULL unless the targets are a query */
    struct preload_events preload;
    struct unattributed unattributed;
    struct totals totals; /* its pid is 0 unless exact totals are wanted */
    struct host_reader *host;
    const char *collectors;
    bool follows_threads;
    bool has_callers_fd;
};

/* A program turns out to have regions or a collector, which inherited counters cannot split out. */
static void follow_threads(void *context)
{
    struct monitor *monitor = context;

    if (monitor->follows_threads)
        return;
    struct process *root = process_list_add(monitor->processes, monitor->totals.pid, getpid());
    monitor->follows_threads = true;
    totals_stop_hardware(&monitor->totals);
    preload_events_follow_threads(&monitor->preload);
    root->role = PROCESS_TARGET;
    thread_reopen(thread_add(monitor->table, root, root->pid, "", 0));
    discover_missing(&monitor->discovery);
    for (size_t i = 0; i < thread_table_count(monitor->table); i++)
        thread_set_inherited(thread_table_at(monitor->table, i));
}

static void poll_totals(void *context)
{
    struct monitor *monitor = context;

    if (!monitor->follows_threads &&
        totals_poll(&monitor->totals, monitor->collectors, thread_table_now(monitor->table)))
        follow_threads(monitor);
}

static struct monitor *create(struct backend_chain *chain, const struct follow *follow,
                              struct error *error)
{
    int epoll_fd = epoll_create1(EPOLL_CLOEXEC);

    if (epoll_fd < 0) {
        error_set(error, ERROR_SYSTEM, "cannot wait for events: %s; see 'ulimit -n'",
                  strerror(errno));
        return NULL;
    }
    struct monitor *monitor = mem_alloc(1, sizeof *monitor);
    struct thread_table *table = thread_table_create(chain, epoll_fd, follow->collectors);
    *monitor = (struct monitor){
        .chain = chain,
        .epoll_fd = epoll_fd,
        .table = table,
        .processes = thread_table_processes(table),
        .discovery = {.table = table, .children = !follow->no_children},
        .preload = {.discovery = &monitor->discovery,
                    .poll = poll_totals,
                    .needs_threads = follow_threads,
                    .context = monitor},
        .unattributed = {.table = table, .children = !follow->no_children},
        .collectors = follow->collectors,
        .follows_threads = true,
    };
    return monitor;
}

static void start(struct monitor *monitor)
{
    monitor->host = host_reader_new(monitor->table);
    thread_table_start(monitor->table, &monitor->discovery.progress);
    monitor->discovery.progress.report = NULL;
}

static void find_missing(struct monitor *monitor)
{
    if (monitor->search)
        process_search_run(monitor->search);
    discover_missing(&monitor->discovery);
}

static bool open_targets(struct monitor *monitor, const struct targets *targets,
                         struct error *error)
{
    enum { SCANS_MAX = 4 };

    if (targets->defers_counters)
        thread_table_defer_counters(monitor->table);
    if (process_query_is_given(&targets->query) &&
        !process_search_open(&monitor->search, &monitor->discovery, &targets->query, error))
        return false;
    for (size_t i = 0; i < targets->pid_count; i++)
        if (!discover_process(&monitor->discovery, targets->pids[i], error))
            return false;
    for (size_t i = 0; i < targets->tid_count; i++)
        if (!discover_single_thread(&monitor->discovery, targets->tids[i], error))
            return false;
    /* Until its creator is watched, a new thread can only be found by looking. */
    for (size_t scan = 0, known = 0;
         scan < SCANS_MAX && known != thread_table_count(monitor->table); scan++) {
        known = thread_table_count(monitor->table);
        for (size_t i = 0; i < monitor->processes->count; i++)
            process_list_rescan(monitor->processes, monitor->processes->items[i]);
        find_missing(monitor);
    }
    return true;
}

struct monitor *monitor_attach(struct backend_chain *chain, const struct targets *targets,
                               const struct follow *follow, struct error *error)
{
    struct monitor *monitor = create(chain, follow, error);

    if (!monitor)
        return NULL;
    monitor->discovery.progress = targets->progress;
    bool is_open = open_targets(monitor, targets, error);
    if (is_open)
        start(monitor);
    if (monitor->discovery.progress.is_given_up)
        error_set(error, ERROR_SYSTEM, "interrupted while attaching; nothing was measured");
    else if (is_open)
        return monitor;
    monitor_free(monitor);
    return NULL;
}

static bool open_held(struct monitor *monitor, const struct launch *launch, bool exact_totals,
                      struct error *error)
{
    preload_events_set_root(&monitor->preload, launch, exact_totals);
    if (monitor->follows_threads)
        preload_events_follow_threads(&monitor->preload);
    return (!exact_totals || totals_open(&monitor->totals, monitor->chain, launch,
                                         monitor->follows_threads, error)) &&
           (!monitor->follows_threads ||
            discover_held_child(&monitor->discovery, launch->pid, error));
}

/* Otherwise inherited counters give the totals, and the library would only add to them. */
static bool needs_each_thread(const struct backend_chain *chain, const struct follow *follow,
                              char *const *argv)
{
    return follow->per_thread || follow->alloc ||
           chain_claimed_without(chain, CAN_INHERIT | CAN_READ_ACCOUNTS) > 0 ||
           (!follow->no_preload &&
            ((accounts_wanted(chain->schema) & ACCOUNT_BIT(ACCOUNT_WAIT_TIME)) ||
             command_needs_library(argv, follow->collectors)));
}

static enum injection choose_injection(const struct monitor *monitor,
                                       const struct backend_chain *chain,
                                       const struct follow *follow, const char *program)
{
    if (!follow->alloc && !monitor->follows_threads)
        return INJECT_PATH_ONLY;
    if (!loader_is_foreign(program))
        return follow->alloc ? INJECT_WITH_ALLOC : INJECT_LIBRARY;
    notices_add(chain->notices,
                "%.200s has a C library of its own, so it runs without libpptop: new threads are "
                "counted late, and allocations not at all",
                program);
    return INJECT_PATH_ONLY;
}

struct monitor *monitor_launch(struct backend_chain *chain, struct launch *launch,
                               const struct launch_request *request, const struct follow *follow,
                               struct error *error)
{
    struct monitor *monitor = create(chain, follow, error);
    struct launch_request preloaded = *request;
    struct environment environment = {0};
    /* Inherited counters cannot leave children out. */
    bool exact_totals = follow->exact_totals && !follow->no_children;

    if (!monitor)
        return NULL;
    monitor->follows_threads = !exact_totals || needs_each_thread(chain, follow, request->argv);
    for (char *const *pair = request->environment; pair && *pair; pair++)
        environment_add(&environment, "%s", *pair);
    if (!follow->no_preload)
        preload_events_open(&monitor->preload,
                            choose_injection(monitor, chain, follow, request->argv[0]),
                            &environment);
    preloaded.environment = environment.items;
    preloaded.is_timed = follow->exact_totals;
    bool held = launch_hold(launch, &preloaded, error);
    environment_free(&environment);
    if (held && open_held(monitor, launch, exact_totals, error)) {
        start(monitor);
        return monitor;
    }
    if (held)
        launch_cancel(launch);
    monitor_free(monitor);
    return NULL;
}

void monitor_free(struct monitor *monitor)
{
    if (!monitor)
        return;
    totals_close(&monitor->totals);
    discover_free(&monitor->discovery);
    thread_table_free(monitor->table);
    process_search_free(monitor->search);
    host_reader_free(monitor->host);
    preload_events_free(&monitor->preload);
    close(monitor->epoll_fd);
    free(monitor);
}

void monitor_add_held(struct monitor *monitor, int pid)
{
    struct error ignored; /* opening its counters has left a notice */

    if (discover_held_child(&monitor->discovery, pid, &ignored))
        thread_set_complete(thread_table_find(monitor->table, pid));
}

struct thread_table *monitor_threads(struct monitor *monitor)
{
    return monitor->table;
}

enum served { SERVED_NOTHING, SERVED_TARGET, SERVED_CALLER };

/* One event at a time, since serving one may remove the thread of another. */
static enum served serve_one(struct monitor *monitor, int timeout_ms)
{
    struct discovery *discovery = &monitor->discovery;
    struct epoll_event event;

    ring_events_stop_expecting(discovery, thread_table_now(monitor->table));
    /* Starting to watch a ring consumes the wake-up of any record that was there by then. */
    for (struct thread *thread; (thread = thread_table_take_newly_watched(monitor->table));)
        ring_events_serve(discovery, thread, false);
    if (timeout_ms != 0 && discovery->expected.count > 0)
        timeout_ms = RING_EVENTS_GRACE_MS;
    if (epoll_wait(monitor->epoll_fd, &event, 1, timeout_ms) != 1)
        return SERVED_NOTHING;
    if (event.data.fd < 0)
        thread_table_serve_listener(monitor->table, event.data.fd);
    else if (event.data.fd > 0)
        ring_events_serve(discovery, thread_table_find(monitor->table, event.data.fd),
                          event.events & EPOLLHUP);
    return event.data.fd ? SERVED_TARGET : SERVED_CALLER;
}

bool monitor_wait(struct monitor *monitor, int fd)
{
    if (!monitor->has_callers_fd)
        epoll_ctl(monitor->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {0}});
    monitor->has_callers_fd = true;
    size_t expected = monitor->discovery.expected.count;
    enum served served = serve_one(monitor, -1);
    if (monitor->discovery.expected.count > expected) {
        channel_expect(monitor->preload.channel);
        preload_events_serve(&monitor->preload);
    }
    return served == SERVED_CALLER;
}

void monitor_serve(struct monitor *monitor)
{
    preload_events_serve(&monitor->preload);
    /* Bounded, as a target may make threads without pause. */
    size_t most = thread_table_count(monitor->table) + 64;
    /* Ready descriptors come in turn, so that all have come when the caller's comes again. */
    for (int callers_turns = 0; callers_turns < 2 && most > 0; most--) {
        enum served served = serve_one(monitor, 0);
        if (served == SERVED_NOTHING)
            return;
        callers_turns += served == SERVED_CALLER;
    }
}

struct frame *monitor_tick(struct monitor *monitor)
{
    struct thread_table *table = monitor->table;

    run_check_processes(table);
    unattributed_begin(&monitor->unattributed);
    monitor_serve(monitor);
    preload_events_serve(&monitor->preload);
    ring_events_stop_expecting(&monitor->discovery, UINT64_MAX);
    uint64_t now_ns = thread_table_frame(table)->time_ns = thread_table_now(table);
    polling_read_active(table, now_ns);
    polling_read_threads(table, 0, now_ns);
    size_t known = thread_table_count(table);
    find_missing(monitor);
    polling_read_threads(table, known, now_ns);
    thread_table_report(table);
    if (monitor->totals.pid)
        totals_report(&monitor->totals, &monitor->unattributed, monitor->follows_threads);
    else
        unattributed_finish(&monitor->unattributed);
    polling_move_counters(table, now_ns);
    return thread_table_finish_frame(table);
}

bool monitor_ended(const struct monitor *monitor)
{
    if (monitor->search)
        return false;
    for (size_t i = 0; i < monitor->processes->count; i++) {
        const struct process *process = monitor->processes->items[i];
        struct procfs_stat stat;
        if (process->role == PROCESS_DESCENDANT)
            continue;
        /* With none in the table, it may still have a thread that is yet to be found. */
        if (process->live > 0 ||
            (process->role == PROCESS_TARGET && process->balance.pid &&
             procfs_stat(process->pid, process->pid, &stat) && (!stat.ended || stat.threads > 1)))
            return false;
    }
    return true;
}

bool monitor_spawned(const struct monitor *monitor, uint64_t *count)
{
    if (totals_spawned(&monitor->totals, count))
        return true;
    *count = thread_table_spawned(monitor->table);
    /* Threads that were followed only from some point on lack those that ended before. */
    return monitor->follows_threads && !monitor->totals.has_hardware &&
           (monitor->preload.channel || chain_plan_with(monitor->chain, CAN_WATCH));
}

void monitor_replan(struct monitor *monitor, const struct columns *const *columns,
                    size_t columns_count)
{
    struct thread_table *table = monitor->table;
    bool keeps_first = columns_count > 1;
    uint64_t now_ns = thread_table_now(table);

    for (size_t i = 0; i < thread_table_count(table); i++)
        (keeps_first ? thread_close_extra : thread_close)(thread_table_at(table, i));
    (keeps_first ? chain_plan_extra : chain_plan)(monitor->chain, columns, columns_count);
    frame_reset(thread_table_frame(table), monitor->chain->schema->count);
    if (monitor->preload.channel)
        channel_publish(monitor->preload.channel, monitor->chain);
    for (size_t i = 0; i < thread_table_count(table); i++) {
        struct thread *thread = thread_table_at(table, i);
        if (keeps_first)
            thread_open_extra(thread);
        else if (thread_table_defers_counters(table) && thread_state(thread) == THREAD_CLOSED &&
                 thread_last_run_ns(thread) + NS_PER_S < now_ns)
            thread_fall_back(thread, THREAD_WAITING);
        else
            thread_reopen(thread);
    }
    unattributed_replan(&monitor->unattributed, keeps_first);
}
