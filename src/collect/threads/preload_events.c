#include "collect/threads/preload_events.h"

#include "collect/launch/marker_plan.h"

#include <errno.h>
#include <signal.h>

/* A thread's thread_data. */
struct preloaded_thread {
    unsigned execs;
    struct accounts last; /* as it exited */
};

/* NULL unless the ids that the message claims are those of a live thread of the launch. */
static struct process *sender_process(const struct preload_events *events,
                                      const struct message *message)
{
    if (syscall(SYS_tgkill, message->pid, message->tid, 0) != 0 && errno != EPERM)
        return NULL;
    struct process *process = discover_descendant(events->discovery, message->pid);
    if (process)
        process->preloaded = true;
    return process;
}

/* The sender is asleep, so the usage that it sent is all that its counters miss. */
static struct thread *add_sender(const struct preload_events *events, struct process *process,
                                 const struct message *message, uint64_t born_ns)
{
    const struct accounts before = accounts_from_target(&message->report.usage);
    struct thread_table *table = events->discovery->table;
    struct thread *thread = thread_add(table, process, message->tid, message->report.name, born_ns);
    struct error error;

    if (thread_open(thread, 0, &error) == THREAD_GONE) {
        thread_remove(thread);
        return NULL;
    }
    thread_count_from_birth(thread, channel_sender_waits(events->channel) ? &before : NULL);
    return thread;
}

static void take_start(const struct preload_events *events, const struct message *message)
{
    struct thread_table *table = events->discovery->table;
    /* One that has given up is left to its creator's ring. */
    struct process *process =
        channel_sender_waits(events->channel) ? sender_process(events, message) : NULL;

    if (!process)
        return;
    uint64_t born_ns = thread_table_time(table, message->report.born_ns);
    if (!message->report.born_ns || born_ns > thread_table_now(table))
        born_ns = 0;
    struct thread *thread = thread_table_find_born(table, message->tid, born_ns);
    if (!thread)
        thread = add_sender(events, process, message, born_ns);
    else
        thread_rename(thread, message->report.name);
    if (thread && message->kind == MESSAGE_EXEC)
        thread_loaded(thread);
    /* An exec in mid-life does not make up for what was missed before. */
    if (thread && channel_sender_waits(events->channel) &&
        !(message->kind == MESSAGE_EXEC && thread_is_reported(thread)))
        thread_set_complete(thread);
}

static struct accounts *last_accounts(const struct preload_events *events, struct thread *thread)
{
    return &((struct preloaded_thread *)thread_data(thread, &events->listener))->last;
}

static void take_exit(const struct preload_events *events, const struct message *message)
{
    struct thread_table *table = events->discovery->table;
    struct thread *sender = thread_table_find(table, message->tid);
    unsigned wanted = accounts_wanted(thread_table_chain(table)->schema);

    if (!sender || thread_info(sender)->pid != message->pid)
        return;
    *last_accounts(events, sender) = accounts_from_target(&message->report.usage);
    accounts_read(last_accounts(events, sender), message->pid, message->tid, wanted);
    thread_set_exit(sender, thread_table_now(table), message->report.name);
    for (size_t i = 0; message->kind == MESSAGE_PROCESS_EXIT && i < thread_table_count(table);
         i++) {
        struct thread *thread = thread_table_at(table, i);
        if (thread_info(thread)->pid != message->pid || last_accounts(events, thread)->known)
            continue;
        accounts_read(last_accounts(events, thread), message->pid, thread_info(thread)->tid,
                      wanted);
        thread_refresh_name(thread);
    }
}

static void take_marker_request(const struct preload_events *events, const struct message *message)
{
    events->needs_threads(events->context);
    struct process *process = sender_process(events, message);
    struct thread *thread =
        process ? thread_table_find(events->discovery->table, message->tid) : NULL;

    if (process && !thread)
        thread = discover_newborn(events->discovery, process, message->tid, "", 0);
    regions_serve(&events->regions, thread, message);
}

static void take_message(void *context, const struct message *message)
{
    if (message->kind <= MESSAGE_EXEC)
        take_start(context, message);
    else if (message->kind <= MESSAGE_PROCESS_EXIT)
        take_exit(context, message);
    else if (message->kind <= MESSAGE_READ)
        take_marker_request(context, message);
}

void preload_events_serve(struct preload_events *events)
{
    if (events->channel)
        channel_serve(events->channel, take_message, events);
}

static void on_readable(void *context)
{
    struct preload_events *events = context;

    preload_events_serve(events);
    events->poll(events->context);
}

static struct heap *find_heap(const struct preload_events *events, int tid)
{
    return events->injection == INJECT_WITH_ALLOC && channel_is_intact(events->channel)
               ? heap_find(events->channel->whole->heaps, tid)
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
    struct exit_record record;

    if (channel_take_exit_record(events->channel, info->tid, found_ns, &record) &&
        thread_table_time(table, record.exit_ns) >= info->born_ns) {
        data->last = accounts_from_target(&record.report.usage);
        thread_set_exit(thread, thread_table_time(table, record.exit_ns), record.report.name);
    }
    *known = data->last;
    add_heap(events, thread, data->execs, known);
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
    struct heap *heap = info->flags & TASK_EXITED ? find_heap(events, info->tid) : NULL;

    if (heap)
        heap->released = 1;
}

/* A shell exits with 128 plus the signal that killed its command. */
static bool died_of_seccomp(const struct launch *launch)
{
    struct child_exit result;

    return launch_peek_exit(launch, &result) && result.status == 128 + SIGSYS;
}

static void on_report(void *context, struct frame *frame)
{
    struct preload_events *events = context;

    regions_report(&events->regions, frame);
    if (events->injection != INJECT_PATH_ONLY && died_of_seccomp(events->launch))
        notices_add(thread_table_chain(events->discovery->table)->notices,
                    "the program died of SIGSYS: its seccomp filter may forbid a system call of "
                    "libpptop; try --no-preload");
}

void preload_events_open(struct preload_events *events, enum injection injection,
                         struct environment *environment)
{
    struct thread_table *table = events->discovery->table;
    struct error error;

    if (inject_library(environment, injection, &error))
        events->channel = channel_create(environment, &error);
    if (!events->channel && injection != INJECT_PATH_ONLY)
        notices_add(thread_table_chain(table)->notices,
                    "running without libpptop, so that new threads are counted late: %s",
                    error.text);
    if (!events->channel)
        return;
    events->injection = injection;
    events->channel->segment->counts_heaps = injection == INJECT_WITH_ALLOC;
    events->channel->segment->follows_children = events->discovery->children;
    channel_publish(events->channel, thread_table_chain(table));
    events->regions = (struct regions){.table = table, .channel = events->channel};
    events->listener = (struct thread_listener){.context = events,
                                                .data_size = sizeof(struct preloaded_thread),
                                                .executed = on_exec,
                                                .before_read = on_read,
                                                .removed = on_removed,
                                                .report = on_report,
                                                .readable = on_readable,
                                                .fd = events->channel->event_fd};
    thread_table_listen(table, &events->listener);
}

void preload_events_set_root(struct preload_events *events, const struct launch *launch,
                             bool every_exit)
{
    /* A thread that lives for less would spend most of its life waiting for pptop to read /proc. */
    enum { BRIEF_NS = 500000 };

    if (!events->channel)
        return;
    events->launch = launch;
    events->channel->segment->root = launch->pid;
    events->channel->segment->brief_ns = every_exit ? 0 : BRIEF_NS;
}

void preload_events_follow_threads(struct preload_events *events)
{
    if (events->channel)
        __atomic_store_n(&events->channel->segment->follows_threads, 1, __ATOMIC_SEQ_CST);
}

void preload_events_free(struct preload_events *events)
{
    regions_free(&events->regions);
    channel_free(events->channel);
}
