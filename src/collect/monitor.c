/* Opens the targets, and closes them. */
#include "collect/monitor_state.h"

#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static bool open_targets(struct monitor *monitor, const struct targets *targets,
                         struct error *error)
{
    for (size_t i = 0; i < targets->pid_count; i++)
        if (!discover_process(&monitor->discovery, targets->pids[i], 0, error))
            return false;
    for (size_t i = 0; i < targets->tid_count; i++)
        if (!discover_single_thread(&monitor->discovery, targets->tids[i], error))
            return false;
    return true;
}

/* Opening takes a while, so all the threads get one starting point afterwards. */
static void start(struct monitor *monitor, bool held)
{
    enum { ROUNDS_MAX = 4 };
    struct thread_table *table = &monitor->table;

    /* Until its creator is watched, a new thread can only be found by looking. */
    for (size_t round = 0, known = 0; !held && round < ROUNDS_MAX && known != table->pulses.count;
         round++) {
        known = table->pulses.count;
        for (size_t i = 0; i < table->processes.count; i++)
            table->processes.items[i]->unsure = true;
        monitor->discovery.unsure_of_children = true;
        discover_missing(&monitor->discovery);
    }
    table->start_ns = clock_now();
    for (size_t i = 0; i < table->pulses.count; i++)
        counter_set_start_now(&table->pulses.items[i].thread->set, monitor->chain);
    for (size_t i = 0; i < table->processes.count; i++)
        cpu_balance_init(&table->processes.items[i]->balance, table->processes.items[i]->pid,
                         false);
    table->started = true;
}

static struct monitor *create(struct backend_chain *chain, const struct follow *follow,
                              struct error *error)
{
    int epoll_fd = epoll_create1(EPOLL_CLOEXEC);

    if (epoll_fd < 0) {
        error_set(error, ERROR_SYSTEM, "epoll_create: %s", strerror(errno));
        return NULL;
    }
    struct monitor *monitor = mem_alloc(1, sizeof *monitor);
    monitor->chain = chain;
    monitor->follows_threads = true;
    monitor->table.chain = chain;
    monitor->table.collectors = follow->collectors;
    monitor->table.epoll_fd = epoll_fd;
    monitor->table.frame = &monitor->frames[0];
    monitor->discovery =
        (struct discovery){.table = &monitor->table, .children = !follow->no_children};
    monitor->unattributed =
        (struct unattributed){.table = &monitor->table, .children = !follow->no_children};
    frame_reset(monitor->table.frame, chain->schema->count);
    return monitor;
}

struct monitor *monitor_attach(struct backend_chain *chain, const struct targets *targets,
                               const struct follow *follow, struct error *error)
{
    struct monitor *monitor = create(chain, follow, error);

    if (!monitor || !open_targets(monitor, targets, error)) {
        monitor_free(monitor);
        return NULL;
    }
    start(monitor, false);
    return monitor;
}

/* Without the library the launch goes on, as it does for a static program. */
static void open_channel(struct monitor *monitor, bool alloc, struct environment *environment)
{
    struct thread_table *table = &monitor->table;
    struct error error;

    if (inject_library(environment, alloc, &error))
        table->channel = channel_create(environment, &error);
    if (!table->channel) {
        notices_add(monitor->chain->notices,
                    "running without libpptop, so that new threads are counted late: %s",
                    error.text);
        return;
    }
    table->counts_heaps = alloc;
    channel_set_collectors(table->channel, table->collectors);
    table->channel->shared->follows_threads = monitor->follows_threads;
    table->channel->shared->follows_children = monitor->discovery.children;
    channel_publish(table->channel, monitor->chain);
    epoll_ctl(table->epoll_fd, EPOLL_CTL_ADD, table->channel->epoll_fd,
              &(struct epoll_event){EPOLLIN, {.ptr = table->channel}});
}

static bool open_held(struct monitor *monitor, int pid, bool exact_totals, struct error *error)
{
    if (monitor->table.channel)
        monitor->table.channel->shared->root = pid;
    return (!exact_totals ||
            totals_open(&monitor->totals, monitor->chain, pid, monitor->follows_threads, error)) &&
           (!monitor->follows_threads ||
            discover_process(&monitor->discovery, pid, OPEN_ON_EXEC, error));
}

struct monitor *monitor_launch(struct backend_chain *chain, struct launch *launch,
                               const struct launch_request *request, const struct follow *follow,
                               struct error *error)
{
    struct monitor *monitor = create(chain, follow, error);
    struct launch_request preloaded = *request;
    struct environment environment = {0};
    /* Inherited counters cannot leave children out, and PAPI's are not inherited. */
    bool exact_totals = follow->exact_totals && !follow->no_children;

    if (!monitor)
        return NULL;
    monitor->follows_threads =
        !exact_totals || follow->per_thread || follow->alloc || chain_uses_papi(chain);
    for (char *const *pair = request->environment; pair && *pair; pair++)
        environment_add(&environment, "%s", *pair);
    if (!follow->no_preload)
        open_channel(monitor, follow->alloc, &environment);
    preloaded.environment = environment.items;
    bool held = launch_hold(launch, &preloaded, error);
    environment_free(&environment);
    if (held && open_held(monitor, launch->pid, exact_totals, error)) {
        start(monitor, true);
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
    regions_free(&monitor->regions);
    discover_free(&monitor->discovery);
    thread_table_free(&monitor->table);
    channel_free(monitor->table.channel);
    close(monitor->table.epoll_fd);
    frame_free(&monitor->frames[0]);
    frame_free(&monitor->frames[1]);
    free(monitor);
}

bool monitor_ended(const struct monitor *monitor)
{
    const struct thread_table *table = &monitor->table;

    for (size_t i = 0; i < table->processes.count; i++) {
        const struct process *process = table->processes.items[i];
        struct procfs_stat stat;
        if (!process->is_target)
            continue;
        /* With none on the thread table, it may still have a thread that is yet to be found. */
        if (process->live > 0 ||
            (process->whole && process->balance.pid &&
             procfs_stat(process->pid, process->pid, &stat) && (!stat.ended || stat.threads > 1)))
            return false;
    }
    return true;
}

bool monitor_spawned(const struct monitor *monitor, uint64_t *count)
{
    const struct channel *channel = monitor->table.channel;

    *count = monitor->table.spawned + (channel ? channel->shared->spawned : 0);
    return (channel && channel->shared->root_attached) ||
           (monitor->follows_threads && monitor->chain->plans[SOURCE_PERF]);
}

void monitor_replan(struct monitor *monitor, const struct columns *const *columns,
                    size_t columns_count)
{
    struct thread_table *table = &monitor->table;

    for (size_t i = 0; i < table->pulses.count; i++)
        thread_table_close_thread(table, table->pulses.items[i].thread);
    chain_plan(monitor->chain, columns, columns_count);
    if (table->channel)
        channel_publish(table->channel, monitor->chain);
    frame_reset(table->frame, monitor->chain->schema->count);
    for (size_t i = 0; i < table->pulses.count; i++) {
        struct thread *thread = table->pulses.items[i].thread;
        discover_reopen(&monitor->discovery, thread, thread->barred ? OPEN_STAND_IN : 0);
    }
}
