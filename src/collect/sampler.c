#include "collect/sampler.h"

#include "collect/audit.h"
#include "collect/clock.h"
#include "collect/tracker.h"
#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

struct sampler {
    struct setup *setup;
    struct roster roster;
    struct discovery discovery;
    struct audit audit;
    struct frame frames[2]; /* the one handed out, and the next */
    bool has_callers_fd;
};

static bool open_targets(struct sampler *sampler, const struct targets *targets, bool held,
                         struct error *error)
{
    for (size_t i = 0; i < targets->pid_count; i++)
        if (!discover_process(&sampler->discovery, targets->pids[i], held ? OPEN_ON_EXEC : 0,
                              error))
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

static struct sampler *create(struct setup *setup, const struct targets *targets, bool held,
                              const struct follow *follow, struct error *error)
{
    int epoll_fd = epoll_create1(EPOLL_CLOEXEC);

    if (epoll_fd < 0) {
        error_set(error, ERROR_SYSTEM, "epoll_create: %s", strerror(errno));
        return NULL;
    }
    struct sampler *sampler = mem_alloc(1, sizeof *sampler);
    sampler->setup = setup;
    sampler->roster =
        (struct roster){.setup = setup, .epoll_fd = epoll_fd, .frame = &sampler->frames[0]};
    sampler->discovery =
        (struct discovery){.roster = &sampler->roster, .children = !follow->no_children};
    sampler->audit = (struct audit){.roster = &sampler->roster, .children = !follow->no_children};
    frame_reset(sampler->roster.frame, setup->schema->count);
    if (!open_targets(sampler, targets, held, error)) {
        sampler_free(sampler);
        return NULL;
    }
    start(sampler, held);
    return sampler;
}

struct sampler *sampler_attach(struct setup *setup, const struct targets *targets,
                               const struct follow *follow, struct error *error)
{
    return create(setup, targets, false, follow, error);
}

struct sampler *sampler_launch(struct setup *setup, struct launch *launch,
                               const struct launch_request *request, const struct follow *follow,
                               struct error *error)
{
    if (!launch_hold(launch, request, error))
        return NULL;
    struct sampler *sampler =
        create(setup, &(struct targets){.pids = &launch->pid, .pid_count = 1}, true, follow, error);
    if (!sampler)
        launch_cancel(launch);
    return sampler;
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    discover_free(&sampler->discovery);
    roster_free(&sampler->roster);
    close(sampler->roster.epoll_fd);
    frame_free(&sampler->frames[0]);
    frame_free(&sampler->frames[1]);
    free(sampler);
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

    serve_newly_watched(sampler);
    if (epoll_wait(sampler->roster.epoll_fd, &event, 1, timeout_ms) != 1)
        return SERVED_NOTHING;
    if (!event.data.ptr)
        return SERVED_CALLER;
    tracker_serve(&sampler->discovery, event.data.ptr, event.events & EPOLLHUP);
    return SERVED_TARGET;
}

bool sampler_wait(struct sampler *sampler, int fd)
{
    if (!sampler->has_callers_fd)
        epoll_ctl(sampler->roster.epoll_fd, EPOLL_CTL_ADD, fd,
                  &(struct epoll_event){EPOLLIN, {NULL}});
    sampler->has_callers_fd = true;
    return serve_one(sampler, -1) == SERVED_CALLER;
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
    bool ran = roster_read_thread(roster, thread);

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

    audit_begin(&sampler->audit, roster_time(roster, clock_now()));
    sampler_serve(sampler);
    frame->time_ns = roster_time(roster, clock_now());
    sample_threads(sampler, 0, frame->time_ns);
    size_t known = roster->pulses.count;
    discover_missing(&sampler->discovery);
    sample_threads(sampler, known, frame->time_ns);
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
    *count = sampler->roster.spawned;
    return sampler->setup->plans[SOURCE_PERF] != NULL;
}

void sampler_replan(struct sampler *sampler, const struct columns *const *columns,
                    size_t columns_count)
{
    struct roster *roster = &sampler->roster;

    for (size_t i = 0; i < roster->pulses.count; i++)
        roster_close_thread(roster, roster->pulses.items[i].thread);
    setup_plan(sampler->setup, columns, columns_count);
    frame_reset(roster->frame, sampler->setup->schema->count);
    for (size_t i = 0; i < roster->pulses.count; i++) {
        struct thread *thread = roster->pulses.items[i].thread;
        discover_reopen(&sampler->discovery, thread, thread->barred ? OPEN_STAND_IN : 0);
    }
}
