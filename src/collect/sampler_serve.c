/* Between ticks: serves the threads' rings and the messages of libpptop. */
#include "collect/arrivals.h"
#include "collect/sampler_state.h"
#include "collect/tracker.h"

#include <sys/epoll.h>
#include <unistd.h>

enum { BURST_GAP_NS = 500000 };
/* If the rings waited for long, the tables by tid would forget the threads that they tell of. */
enum { MESSAGES_IN_A_TURN = 32, MESSAGES_AT_A_TICK = 1024 };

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
        regions_lend(&sampler->roster, arrivals_find(&sampler->discovery, message), delivery);
        return;
    }
    arrivals_take(&sampler->discovery, delivery);
    channel_answer(delivery, NULL, 0);
}

static void serve_channel(struct sampler *sampler, int most)
{
    struct channel *channel = sampler->roster.channel;
    struct delivery delivery;

    for (int i = 0; channel && i < most && channel_receive(channel, &delivery); i++) {
        const struct message *message = &delivery.message;
        sampler->in_burst = message->kind == MESSAGE_THREAD && !message->waits &&
                            message->born_ns - sampler->last_birth_ns < BURST_GAP_NS;
        sampler->last_birth_ns = message->born_ns;
        serve_message(sampler, &delivery);
    }
}

void sampler_stop_expecting(struct sampler *sampler)
{
    serve_channel(sampler, MESSAGES_AT_A_TICK);
    tracker_stop_expecting(&sampler->discovery, UINT64_MAX);
    serve_channel(sampler, MESSAGES_AT_A_TICK);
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
        tracker_is_overdue(&sampler->discovery, sampler_now(sampler)))
        tracker_stop_expecting(&sampler->discovery, sampler_now(sampler));
    serve_newly_watched(sampler);
    if (timeout_ms != 0 && sampler->discovery.expected.count > 0)
        timeout_ms = TRACKER_GRACE_MS;
    if (epoll_wait(sampler->roster.epoll_fd, &event, 1, timeout_ms) != 1)
        return SERVED_NOTHING;
    if (!event.data.ptr)
        return SERVED_CALLER;
    if (event.data.ptr == sampler->roster.channel)
        serve_channel(sampler, MESSAGES_IN_A_TURN);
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
    serve_channel(sampler, MESSAGES_AT_A_TICK);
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
