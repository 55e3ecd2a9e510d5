/* Opens the targets, and closes them. */
#include "collect/sampler_state.h"

#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

static bool open_targets(struct sampler *sampler, const struct targets *targets,
                         struct error *error)
{
    for (size_t i = 0; i < targets->pid_count; i++)
        if (!discover_process(&sampler->discovery, targets->pids[i], 0, error))
            return false;
    for (size_t i = 0; i < targets->tid_count; i++)
        if (!discover_single_thread(&sampler->discovery, targets->tids[i], error))
            return false;
    return true;
}

/* Opening takes a while, so all the threads get one starting point afterwards. */
static void start(struct sampler *sampler, bool held)
{
    enum { ROUNDS_MAX = 4 };
    struct roster *roster = &sampler->roster;

    /* Until its creator is watched, a new thread can only be found by looking. */
    for (size_t round = 0, known = 0; !held && round < ROUNDS_MAX && known != roster->pulses.count;
         round++) {
        known = roster->pulses.count;
        for (size_t i = 0; i < roster->processes.count; i++)
            roster->processes.items[i]->unsure = true;
        sampler->discovery.unsure_of_children = true;
        discover_missing(&sampler->discovery);
    }
    roster->start_ns = clock_now();
    for (size_t i = 0; i < roster->pulses.count; i++)
        gauge_start_now(&roster->pulses.items[i].thread->gauge, sampler->setup);
    for (size_t i = 0; i < roster->processes.count; i++)
        ledger_init(&roster->processes.items[i]->ledger, roster->processes.items[i]->pid, false);
    roster->started = true;
}

static struct sampler *create(struct setup *setup, const struct follow *follow, struct error *error)
{
    int epoll_fd = epoll_create1(EPOLL_CLOEXEC);

    if (epoll_fd < 0) {
        error_set(error, ERROR_SYSTEM, "epoll_create: %s", strerror(errno));
        return NULL;
    }
    struct sampler *sampler = mem_alloc(1, sizeof *sampler);
    sampler->setup = setup;
    sampler->follows_threads = true;
    sampler->roster.setup = setup;
    sampler->roster.collectors = follow->collectors;
    sampler->roster.epoll_fd = epoll_fd;
    sampler->roster.frame = &sampler->frames[0];
    sampler->discovery =
        (struct discovery){.roster = &sampler->roster, .children = !follow->no_children};
    sampler->audit = (struct audit){.roster = &sampler->roster, .children = !follow->no_children};
    frame_reset(sampler->roster.frame, setup->schema->count);
    return sampler;
}

struct sampler *sampler_attach(struct setup *setup, const struct targets *targets,
                               const struct follow *follow, struct error *error)
{
    struct sampler *sampler = create(setup, follow, error);

    if (!sampler || !open_targets(sampler, targets, error)) {
        sampler_free(sampler);
        return NULL;
    }
    start(sampler, false);
    return sampler;
}

/* Without the library the launch goes on, as it does for a static program. */
static void open_channel(struct sampler *sampler, bool alloc, struct environment *environment)
{
    struct roster *roster = &sampler->roster;
    struct error error;

    if (inject_library(environment, alloc, &error))
        roster->channel = channel_create(environment, &error);
    if (!roster->channel) {
        notices_add(sampler->setup->notices,
                    "running without libpptop, so that new threads are counted late: %s",
                    error.text);
        return;
    }
    roster->counts_heaps = alloc;
    channel_set_collectors(roster->channel, roster->collectors);
    roster->channel->shared->follows_threads = sampler->follows_threads;
    roster->channel->shared->follows_children = sampler->discovery.children;
    channel_publish(roster->channel, sampler->setup);
    epoll_ctl(roster->epoll_fd, EPOLL_CTL_ADD, roster->channel->epoll_fd,
              &(struct epoll_event){EPOLLIN, {.ptr = roster->channel}});
}

static bool open_held(struct sampler *sampler, int pid, bool exact_totals, struct error *error)
{
    if (sampler->roster.channel)
        sampler->roster.channel->shared->root = pid;
    return (!exact_totals ||
            totals_open(&sampler->totals, sampler->setup, pid, sampler->follows_threads, error)) &&
           (!sampler->follows_threads ||
            discover_process(&sampler->discovery, pid, OPEN_ON_EXEC, error));
}

struct sampler *sampler_launch(struct setup *setup, struct launch *launch,
                               const struct launch_request *request, const struct follow *follow,
                               struct error *error)
{
    struct sampler *sampler = create(setup, follow, error);
    struct launch_request preloaded = *request;
    struct environment environment = {0};
    /* Inherited counters cannot leave children out, and PAPI's are not inherited. */
    bool exact_totals = follow->exact_totals && !follow->no_children;

    if (!sampler)
        return NULL;
    sampler->follows_threads =
        !exact_totals || follow->per_thread || follow->alloc || setup_uses_papi(setup);
    for (char *const *pair = request->environment; pair && *pair; pair++)
        environment_add(&environment, "%s", *pair);
    if (!follow->no_preload)
        open_channel(sampler, follow->alloc, &environment);
    preloaded.environment = environment.items;
    bool held = launch_hold(launch, &preloaded, error);
    environment_free(&environment);
    if (held && open_held(sampler, launch->pid, exact_totals, error)) {
        start(sampler, true);
        return sampler;
    }
    if (held)
        launch_cancel(launch);
    sampler_free(sampler);
    return NULL;
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    totals_close(&sampler->totals);
    regions_free(&sampler->regions);
    discover_free(&sampler->discovery);
    roster_free(&sampler->roster);
    channel_free(sampler->roster.channel);
    close(sampler->roster.epoll_fd);
    frame_free(&sampler->frames[0]);
    frame_free(&sampler->frames[1]);
    free(sampler);
}

bool sampler_ended(const struct sampler *sampler)
{
    const struct roster *roster = &sampler->roster;

    for (size_t i = 0; i < roster->processes.count; i++) {
        const struct process *process = roster->processes.items[i];
        struct procfs_stat stat;
        if (!process->is_target)
            continue;
        /* With none on the roster, it may still have a thread that is yet to be found. */
        if (process->live > 0 ||
            (process->whole && process->ledger.pid &&
             procfs_stat(process->pid, process->pid, &stat) && (!stat.ended || stat.threads > 1)))
            return false;
    }
    return true;
}

bool sampler_spawned(const struct sampler *sampler, uint64_t *count)
{
    const struct channel *channel = sampler->roster.channel;

    *count = sampler->roster.spawned + (channel ? channel->shared->spawned : 0);
    return (channel && channel->shared->root_attached) ||
           (sampler->follows_threads && sampler->setup->plans[SOURCE_PERF]);
}

void sampler_replan(struct sampler *sampler, const struct columns *const *columns,
                    size_t columns_count)
{
    struct roster *roster = &sampler->roster;

    for (size_t i = 0; i < roster->pulses.count; i++)
        roster_close_thread(roster, roster->pulses.items[i].thread);
    setup_plan(sampler->setup, columns, columns_count);
    if (roster->channel)
        channel_publish(roster->channel, sampler->setup);
    frame_reset(roster->frame, sampler->setup->schema->count);
    for (size_t i = 0; i < roster->pulses.count; i++) {
        struct thread *thread = roster->pulses.items[i].thread;
        discover_reopen(&sampler->discovery, thread, thread->barred ? OPEN_STAND_IN : 0);
    }
}
