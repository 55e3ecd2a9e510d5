#include "collect/threads/preload_events.h"

#include "backends/perf/perf.h"
#include "collect/clock.h"
#include "collect/launch/recipe.h"
#include "core/memory.h"

#include <errno.h>
#include <signal.h>

enum { BURST_GAP_NS = 500000 };
/* If the rings waited for long, the tables by tid would forget the threads that they tell of. */
enum { MESSAGES_IN_A_TURN = 32, MESSAGES_AT_A_TICK = 1024 };

/* A thread's thread_data. */
struct preloaded_thread {
    unsigned execs;
    struct accounts last; /* as it reported them itself on its way out */
};

static struct process *process_of(struct thread_table *table, const struct message *message)
{
    struct process_list *processes = thread_table_processes(table);
    struct process *process = process_list_find(processes, message->pid);

    /* One without threads has ended, and its pid has been reused. */
    if (!process || (process->live == 0 && message->kind != MESSAGE_THREAD))
        process = process_list_add(processes, message->pid, message->ppid);
    process->preloaded = true;
    return process;
}

static const struct plan *lending_plan(const struct preload_events *events)
{
    return chain_plan_with(thread_table_chain(events->discovery->table), CAN_LEND);
}

static bool has_usable_counters(const struct preload_events *events,
                                const struct delivery *delivery)
{
    const struct perf_plan *plan = (const struct perf_plan *)lending_plan(events);

    if (!plan)
        return delivery->fd_count == 0;
    return delivery->message.generation == events->channel->generation &&
           delivery->fd_count == plan->count && procfs_may_keep(delivery->fds[plan->count - 1]);
}

/* Mapping a ring is most of what a thread costs pptop, and is futile for one that `is_gone`. */
static void adopt(const struct preload_events *events, struct thread *thread,
                  struct delivery *delivery, bool is_gone)
{
    const struct accounts before = recipe_accounts(&delivery->message.before);
    struct error error;

    thread_close(thread);
    if (delivery->fd_count > 0)
        thread_adopt(thread,
                     perf_adopt(lending_plan(events), delivery->fds, is_gone ? 0 : OPEN_WATCH));
    delivery->fd_count = 0;
    thread_open(thread, 0, &error);
    thread_count_from_birth(thread, &before);
    /* Its ring is mapped only now. Most such threads leave their name before the next tick. */
    thread_refresh_name_later(thread);
    process_list_rescan(thread_table_processes(events->discovery->table), thread_process(thread));
}

static void take_greeting(const struct preload_events *events, struct delivery *delivery)
{
    struct discovery *discovery = events->discovery;
    struct thread_table *table = discovery->table;
    const struct message *message = &delivery->message;
    struct process *process = process_of(table, message);
    uint64_t born_ns = thread_table_time(table, message->born_ns);
    /* The first thread of a process only estimates its birth, and may have been found before. */
    struct thread *thread = message->kind == MESSAGE_THREAD
                                ? thread_table_find_born(table, message->tid, born_ns)
                                : thread_table_find(table, message->tid);
    bool has_counters = has_usable_counters(events, delivery), is_gone = false;
    bool in_time = has_counters || message->waits || (thread && message->was_counted);

    if (!thread && thread_table_has_ended(table, message->tid, born_ns))
        return;
    /* An exec in mid-life: the thread has had its counters all along. */
    if (thread && (!(thread_info(thread)->flags & TASK_PARTIAL) ||
                   (message->kind == MESSAGE_EXEC && thread_is_reported(thread)))) {
        thread_refresh_name_later(thread);
        return;
    }
    if (has_counters) {
        if (!thread)
            thread = thread_add(table, process, message->tid, message->name, born_ns);
        is_gone = tgkill(message->pid, message->tid, 0) != 0 && errno == ESRCH;
        adopt(events, thread, delivery, is_gone);
    } else if (!thread) {
        thread = discover_newborn(discovery, process, message->tid, message->name, born_ns);
        if (!thread)
            discover_missed(discovery, process, message->tid, message->name, born_ns);
    }
    if (thread && in_time)
        thread_set_complete(thread);
    if (is_gone)
        thread_end(thread, END_EXITED);
}

static void keep_last_accounts(const struct preload_events *events, const struct message *message)
{
    const struct thread_table *table = events->discovery->table;
    unsigned wanted = accounts_wanted(thread_table_chain(table)->schema);

    for (size_t i = 0; i < thread_table_count(table); i++) {
        struct thread *thread = thread_table_at(table, i);
        const struct task_info *info = thread_info(thread);
        if (info->pid != message->pid || info->tid == message->tid)
            continue;
        struct preloaded_thread *data = thread_data(thread, &events->listener);
        if (data->last.known)
            continue;
        accounts_read(&data->last, info->pid, info->tid, wanted);
        thread_refresh_name(thread);
    }
}

static void serve_message(const struct preload_events *events, struct delivery *delivery)
{
    const struct message *message = &delivery->message;
    struct thread_table *table = events->discovery->table;

    events->needs_threads(events->context);
    if (message->kind == MESSAGE_COUNTERS) {
        struct thread *thread = thread_table_find(table, message->tid);
        if (!thread)
            thread = discover_newborn(events->discovery, process_of(table, message), message->tid,
                                      message->name, 0);
        regions_lend(&events->regions, thread, delivery);
        return;
    }
    if (message->kind <= MESSAGE_EXEC)
        take_greeting(events, delivery);
    else if (message->kind == MESSAGE_EXITING)
        keep_last_accounts(events, message);
    channel_answer(delivery, NULL, 0);
}

static void serve(struct preload_events *events, int most)
{
    struct delivery delivery;

    for (int i = 0; i < most && channel_receive(events->channel, &delivery); i++) {
        const struct message *message = &delivery.message;
        events->in_burst = message->kind == MESSAGE_THREAD && !message->waits &&
                           message->born_ns - events->last_birth_ns < BURST_GAP_NS;
        events->last_birth_ns = message->born_ns;
        serve_message(events, &delivery);
    }
}

static void serve_turn(void *context)
{
    serve(context, MESSAGES_IN_A_TURN);
}

void preload_events_serve(struct preload_events *events)
{
    if (events->channel)
        serve(events, MESSAGES_AT_A_TICK);
}

/* Waking pptop costs the target more than its counters do, so a burst is served in batches. */
void preload_events_end_burst(struct preload_events *events)
{
    if (events->in_burst)
        nanosleep(&(struct timespec){.tv_nsec = 2 * BURST_GAP_NS}, NULL);
    events->in_burst = false;
}

static struct heap *find_heap(const struct preload_events *events, int tid)
{
    return events->counts_heaps && channel_is_intact(events->channel)
               ? shared_heap(events->channel->shared, tid)
               : NULL;
}

/* A thread without figures has allocated nothing, if its process has any. */
static void add_heap(const struct preload_events *events, const struct thread *thread,
                     unsigned execs, struct accounts *accounts)
{
    struct process *process = thread_process(thread);
    const struct heap *heap = find_heap(events, thread_info(thread)->tid);

    process->has_heaps |= heap || find_heap(events, process->pid);
    /* An exec into a program without the library ends the counting. */
    if (!process->has_heaps || (heap && heap->images < execs) ||
        !channel_is_intact(events->channel))
        return;
    accounts_set(accounts, ACCOUNT_ALLOCATIONS, heap ? heap->allocations : 0);
    accounts_set(accounts, ACCOUNT_ALLOCATED, heap ? heap->bytes : 0);
    accounts_set(accounts, ACCOUNT_PEAK_LIVE, heap ? heap->peak_bytes : 0);
}

static void on_read(void *context, struct thread *thread, struct accounts *known)
{
    const struct preload_events *events = context;
    const struct thread_table *table = events->discovery->table;
    const struct task_info *info = thread_info(thread);
    struct preloaded_thread *data = thread_data(thread, &events->listener);
    uint64_t found_ns = thread_table_clock(table, thread_found_ns(thread));
    struct farewell farewell;

    if (channel_take_farewell(events->channel, info->tid, found_ns, &farewell) &&
        thread_table_time(table, farewell.exit_ns) >= info->born_ns) {
        data->last = recipe_accounts(&farewell.tallies);
        thread_set_exit(thread, thread_table_time(table, farewell.exit_ns), farewell.name);
    }
    *known = data->last;
    add_heap(events, thread, data->execs, known);
}

static void on_added(void *context, struct thread *thread)
{
    if (thread_state(thread) != THREAD_DENIED)
        channel_set_counted(((struct preload_events *)context)->channel, thread_info(thread)->tid,
                            true);
}

static void on_exec(void *context, struct thread *thread)
{
    const struct preload_events *events = context;
    struct preloaded_thread *data = thread_data(thread, &events->listener);

    data->execs++;
}

static void on_removed(void *context, struct thread *thread)
{
    const struct preload_events *events = context;
    const struct task_info *info = thread_info(thread);

    if (!(info->flags & TASK_EXITED))
        return;
    channel_set_counted(events->channel, info->tid, false);
    struct heap *heap = find_heap(events, info->tid);
    if (heap)
        heap->released = 1;
}

static void on_report(void *context, struct frame *frame)
{
    regions_report(&((struct preload_events *)context)->regions, frame);
}

void preload_events_open(struct preload_events *events, const char *collectors,
                         bool follows_threads, struct environment *environment)
{
    struct thread_table *table = events->discovery->table;
    struct error error;

    if (inject_library(environment, events->counts_heaps, &error))
        events->discovery->channel = events->channel = channel_create(environment, &error);
    if (!events->channel) {
        notices_add(thread_table_chain(table)->notices,
                    "running without libpptop, so that new threads are counted late: %s",
                    error.text);
        return;
    }
    channel_set_collectors(events->channel, collectors);
    events->channel->shared->follows_threads = follows_threads;
    events->channel->shared->follows_children = events->discovery->children;
    channel_publish(events->channel, thread_table_chain(table));
    events->regions = (struct regions){.table = table, .channel = events->channel};
    events->listener = (struct thread_listener){.context = events,
                                                .data_size = sizeof(struct preloaded_thread),
                                                .added = on_added,
                                                .executed = on_exec,
                                                .before_read = on_read,
                                                .removed = on_removed,
                                                .report = on_report,
                                                .readable = serve_turn,
                                                .fd = events->channel->epoll_fd};
    thread_table_listen(table, &events->listener);
}

void preload_events_free(struct preload_events *events)
{
    regions_free(&events->regions);
    channel_free(events->channel);
}
