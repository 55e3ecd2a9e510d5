/* Between ticks: serves the threads' rings and the messages of libpptop. */
#include "collect/monitor_state.h"
#include "collect/threads/preload_events.h"
#include "collect/threads/ring_events.h"

#include <sys/epoll.h>
#include <unistd.h>

enum { BURST_GAP_NS = 500000 };
/* If the rings waited for long, the tables by tid would forget the threads that they tell of. */
enum { MESSAGES_IN_A_TURN = 32, MESSAGES_AT_A_TICK = 1024 };

/* A program turns out to have regions or a collector, which inherited counters cannot split out. */
static void follow_threads(struct monitor *monitor)
{
    struct thread_table *table = &monitor->table;
    struct process *root = thread_table_add_process(table, monitor->totals.pid, getpid());

    monitor->follows_threads = true;
    totals_stop_hardware(&monitor->totals);
    __atomic_store_n(&table->channel->shared->follows_threads, 1, __ATOMIC_SEQ_CST);
    root->is_target = root->preloaded = true;
    discover_reopen(&monitor->discovery, thread_table_add_thread(table, root, root->pid, ""), 0);
    discover_missing(&monitor->discovery);
    /* Their births, and what they lack, are in the inherited counts. */
    for (size_t i = 0; i < table->pulses.count; i++) {
        table->pulses.items[i].thread->info.born_ns = 0;
        counter_set_vouch(&table->pulses.items[i].thread->set);
    }
}

static void serve_message(struct monitor *monitor, struct delivery *delivery)
{
    const struct message *message = &delivery->message;

    if (!monitor->follows_threads)
        follow_threads(monitor);
    if (message->kind == MESSAGE_COUNTERS) {
        regions_lend(&monitor->table, preload_events_find(&monitor->discovery, message), delivery);
        return;
    }
    preload_events_take(&monitor->discovery, delivery);
    channel_answer(delivery, NULL, 0);
}

static void serve_channel(struct monitor *monitor, int most)
{
    struct channel *channel = monitor->table.channel;
    struct delivery delivery;

    for (int i = 0; channel && i < most && channel_receive(channel, &delivery); i++) {
        const struct message *message = &delivery.message;
        monitor->in_burst = message->kind == MESSAGE_THREAD && !message->waits &&
                            message->born_ns - monitor->last_birth_ns < BURST_GAP_NS;
        monitor->last_birth_ns = message->born_ns;
        serve_message(monitor, &delivery);
    }
}

void monitor_stop_expecting(struct monitor *monitor)
{
    serve_channel(monitor, MESSAGES_AT_A_TICK);
    ring_events_stop_expecting(&monitor->discovery, UINT64_MAX);
    serve_channel(monitor, MESSAGES_AT_A_TICK);
}

/* Starting to watch a ring consumes the wake-up of any record that was there by then. */
static void serve_newly_watched(struct monitor *monitor)
{
    struct id_list *tids = &monitor->table.newly_watched;

    while (tids->count > 0) {
        struct thread *thread =
            thread_table_find_thread(&monitor->table, tids->items[--tids->count]);
        if (thread && thread->watched)
            ring_events_serve(&monitor->discovery, thread, false);
    }
}

enum served { SERVED_NOTHING, SERVED_TARGET, SERVED_CALLER };

/* One event at a time, since serving one may remove the thread of another. */
static enum served serve_one(struct monitor *monitor, int timeout_ms)
{
    struct epoll_event event;

    if (monitor->discovery.expected.count > 0 &&
        ring_events_is_overdue(&monitor->discovery, monitor_now(monitor)))
        ring_events_stop_expecting(&monitor->discovery, monitor_now(monitor));
    serve_newly_watched(monitor);
    if (timeout_ms != 0 && monitor->discovery.expected.count > 0)
        timeout_ms = RING_EVENTS_GRACE_MS;
    if (epoll_wait(monitor->table.epoll_fd, &event, 1, timeout_ms) != 1)
        return SERVED_NOTHING;
    if (!event.data.ptr)
        return SERVED_CALLER;
    if (event.data.ptr == monitor->table.channel)
        serve_channel(monitor, MESSAGES_IN_A_TURN);
    else
        ring_events_serve(&monitor->discovery, event.data.ptr, event.events & EPOLLHUP);
    return SERVED_TARGET;
}

bool monitor_wait(struct monitor *monitor, int fd)
{
    if (!monitor->has_callers_fd)
        epoll_ctl(monitor->table.epoll_fd, EPOLL_CTL_ADD, fd,
                  &(struct epoll_event){EPOLLIN, {NULL}});
    monitor->has_callers_fd = true;
    enum served served = serve_one(monitor, monitor->in_burst ? 0 : -1);
    /* Waking pptop costs the target more than its counters do, so a burst is served in batches. */
    if (served == SERVED_NOTHING && monitor->in_burst) {
        monitor->in_burst = false;
        nanosleep(&(struct timespec){.tv_nsec = 2 * BURST_GAP_NS}, NULL);
    }
    return served == SERVED_CALLER;
}

void monitor_serve(struct monitor *monitor)
{
    serve_channel(monitor, MESSAGES_AT_A_TICK);
    /* Bounded, as a target may make threads without pause. */
    size_t most = monitor->table.pulses.count + 64;
    /* Ready descriptors come in turn, so that all have come when the caller's comes again. */
    for (int callers_turns = 0; callers_turns < 2 && most > 0; most--) {
        enum served served = serve_one(monitor, 0);
        if (served == SERVED_NOTHING)
            return;
        callers_turns += served == SERVED_CALLER;
    }
}
