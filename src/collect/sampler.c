#include "collect/sampler.h"

#include "collect/arrivals.h"
#include "collect/audit.h"
#include "collect/clock.h"
#include "collect/regions.h"
#include "collect/totals.h"
#include "collect/tracker.h"
#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { BURST_GAP_NS = 500000 };

struct sampler {
    struct setup *setup;
    struct roster roster;
    struct discovery discovery;
    struct audit audit;
    struct frame frames[2]; /* the one handed out, and the next */
    struct regions regions;
    struct totals totals; /* its pid is 0 unless exact totals are wanted */
    bool follows_threads;
    bool has_callers_fd;
    bool in_burst; /* threads are being made in quick succession */
    uint64_t last_birth_ns;
};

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
    bool has_papi = setup->plans[SOURCE_PAPI] && setup->plans[SOURCE_PAPI]->claimed > 0;

    if (!sampler)
        return NULL;
    sampler->follows_threads = !exact_totals || follow->per_thread || follow->alloc || has_papi;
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

static uint64_t now(const struct sampler *sampler)
{
    return roster_time(&sampler->roster, clock_now());
}

/* A program turns out to have regions or a collector, which inherited counters cannot split out. */
static void follow_threads(struct sampler *sampler)
{
    struct roster *roster = &sampler->roster;
    struct process *root = roster_add_process(roster, sampler->totals.pid, getpid());

    sampler->follows_threads = true;
    totals_stop_hardware(&sampler->totals);
    __atomic_store_n(&roster->channel->shared->follows_threads, 1, __ATOMIC_SEQ_CST);
    root->is_target = root->preloaded = true;
    discover_reopen(&sampler->discovery, roster_add_thread(roster, root, root->pid, ""), 0);
    discover_missing(&sampler->discovery);
    /* Their births, and what they lack, are in the inherited counts. */
    for (size_t i = 0; i < roster->pulses.count; i++) {
        roster->pulses.items[i].thread->info.born_ns = 0;
        gauge_vouch(&roster->pulses.items[i].thread->gauge);
    }
}

static void serve_message(struct sampler *sampler, struct delivery *delivery)
{
    const struct message *message = &delivery->message;

    if (!sampler->follows_threads)
        follow_threads(sampler);
    if (message->kind == MESSAGE_COUNTERS) {
        regions_lend(&sampler->regions, &sampler->roster,
                     arrivals_find(&sampler->discovery, message), delivery);
        return;
    }
    arrivals_take(&sampler->discovery, delivery);
    channel_answer(delivery, NULL, 0);
}

static void serve_channel(struct sampler *sampler)
{
    enum { MESSAGES_MAX = 1024 };
    struct channel *channel = sampler->roster.channel;
    struct delivery delivery;

    for (int i = 0; channel && i < MESSAGES_MAX && channel_receive(channel, &delivery); i++) {
        const struct message *message = &delivery.message;
        sampler->in_burst = message->kind == MESSAGE_THREAD && !message->waits &&
                            message->born_ns - sampler->last_birth_ns < BURST_GAP_NS;
        sampler->last_birth_ns = message->born_ns;
        serve_message(sampler, &delivery);
    }
}

static void stop_expecting(struct sampler *sampler, uint64_t now_ns)
{
    serve_channel(sampler);
    tracker_stop_expecting(&sampler->discovery, now_ns);
    serve_channel(sampler);
}

/* Starting to watch a ring consumes the wake-up of any record that was there by then. */
static void serve_newly_watched(struct sampler *sampler)
{
    struct id_list *tids = &sampler->roster.newly_watched;

    while (tids->count > 0) {
        struct thread *thread = roster_find_thread(&sampler->roster, tids->items[--tids->count]);
        if (thread && thread->watched)
            tracker_serve(&sampler->discovery, thread, false);
    }
}

enum served { SERVED_NOTHING, SERVED_TARGET, SERVED_CALLER };

/* One event at a time, since serving one may remove the thread of another. */
static enum served serve_one(struct sampler *sampler, int timeout_ms)
{
    struct epoll_event event;

    if (sampler->discovery.expected.count > 0 &&
        tracker_is_overdue(&sampler->discovery, now(sampler)))
        stop_expecting(sampler, now(sampler));
    serve_newly_watched(sampler);
    if (timeout_ms != 0 && sampler->discovery.expected.count > 0)
        timeout_ms = TRACKER_GRACE_MS;
    if (epoll_wait(sampler->roster.epoll_fd, &event, 1, timeout_ms) != 1)
        return SERVED_NOTHING;
    if (!event.data.ptr)
        return SERVED_CALLER;
    if (event.data.ptr == sampler->roster.channel)
        serve_channel(sampler);
    else
        tracker_serve(&sampler->discovery, event.data.ptr, event.events & EPOLLHUP);
    return SERVED_TARGET;
}

bool sampler_wait(struct sampler *sampler, int fd)
{
    if (!sampler->has_callers_fd)
        epoll_ctl(sampler->roster.epoll_fd, EPOLL_CTL_ADD, fd,
                  &(struct epoll_event){EPOLLIN, {NULL}});
    sampler->has_callers_fd = true;
    enum served served = serve_one(sampler, sampler->in_burst ? 0 : -1);
    /* Waking pptop costs the target more than its counters do, so a burst is served in batches. */
    if (served == SERVED_NOTHING && sampler->in_burst) {
        sampler->in_burst = false;
        nanosleep(&(struct timespec){.tv_nsec = 2 * BURST_GAP_NS}, NULL);
    }
    return served == SERVED_CALLER;
}

void sampler_serve(struct sampler *sampler)
{
    /* Bounded, as a target may make threads without pause. */
    size_t most = sampler->roster.pulses.count + 64;

    /* Ready descriptors come in turn, so that all have come when the caller's comes again. */
    for (int callers_turns = 0; callers_turns < 2 && most > 0; most--) {
        enum served served = serve_one(sampler, 0);
        if (served == SERVED_NOTHING)
            return;
        callers_turns += served == SERVED_CALLER;
    }
}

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

/* False if the thread has left the roster. */
static bool sample_thread(struct sampler *sampler, struct thread *thread, uint64_t now_ns)
{
    struct roster *roster = &sampler->roster;

    struct pulse *pulse = &roster->pulses.items[thread->pulse];
    /* Loaded before the read, so that a switch in between is seen next time. */
    uint32_t word = pulse->run_word ? *pulse->run_word : 0;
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
        if (!thread->gauge.short_of_counters &&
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

    audit_begin(&sampler->audit, now(sampler));
    sampler_serve(sampler);
    stop_expecting(sampler, UINT64_MAX);
    frame->time_ns = now(sampler);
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

size_t sampler_live(const struct sampler *sampler)
{
    return sampler->roster.pulses.count;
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
