#include "collect/threads/preload_events.h"

#include "backends/perf/perf.h"
#include "collect/launch/recipe.h"
#include "core/memory.h"

#include <errno.h>
#include <signal.h>

static struct process *process_of(struct thread_table *table, const struct message *message)
{
    struct process *process = thread_table_find_process(table, message->pid);

    /* One without threads has ended, and its pid has been reused. */
    if (!process || (process->live == 0 && message->kind != MESSAGE_THREAD))
        process = thread_table_add_process(table, message->pid, message->ppid);
    process->preloaded = true;
    return process;
}

static bool has_usable_counters(const struct thread_table *table, const struct delivery *delivery)
{
    const struct perf_plan *plan = (const struct perf_plan *)table->chain->plans[SOURCE_PERF];

    return plan && delivery->message.generation == table->channel->generation &&
           delivery->fd_count == plan->count && procfs_may_keep(delivery->fds[plan->count - 1]);
}

/* Mapping a ring is most of what a thread costs pptop, and is futile for one that `is_gone`. */
static void adopt(struct discovery *discovery, struct thread *thread, struct delivery *delivery,
                  bool is_gone)
{
    struct thread_table *table = discovery->table;
    const struct accounts before = recipe_accounts(&delivery->message.before);

    thread_table_close_thread(table, thread);
    if (delivery->fd_count > 0)
        thread->set.counters[SOURCE_PERF] =
            perf_adopt(table->chain->plans[SOURCE_PERF], delivery->fds, is_gone ? 0 : OPEN_WATCH);
    delivery->fd_count = 0;
    discover_open(table, thread);
    counter_set_start_at_birth(&thread->set, table->chain, thread->process->pid, thread->tid,
                               &before);
    /* Its ring is mapped only now. Most such threads leave their name before the next tick. */
    thread->name_unsure = thread->process->unsure = discovery->unsure_of_children = true;
}

static void take_greeting(struct discovery *discovery, struct delivery *delivery)
{
    struct thread_table *table = discovery->table;
    const struct message *message = &delivery->message;
    struct process *process = process_of(table, message);
    uint64_t born_ns = thread_table_time(table, message->born_ns);
    /* The first thread of a process only estimates its birth, and may have been found before. */
    struct thread *thread = message->kind == MESSAGE_THREAD
                                ? thread_table_find_born(table, message->tid, born_ns)
                                : thread_table_find_thread(table, message->tid);
    bool has_counters = has_usable_counters(table, delivery) ||
                        (!table->chain->plans[SOURCE_PERF] && delivery->fd_count == 0);
    bool is_gone = false;
    bool in_time = has_counters || message->waits || (thread && message->was_counted);

    if (!thread && thread_table_has_retired(table, message->tid, born_ns))
        return;
    /* An exec in mid-life: the thread has had its counters all along. */
    if (thread && (!(thread->info.flags & TASK_PARTIAL) ||
                   (message->kind == MESSAGE_EXEC && thread->reported))) {
        thread->name_unsure = true;
        return;
    }
    if (has_counters) {
        if (!thread) {
            thread = thread_table_add_thread(table, process, message->tid, message->name);
            thread->info.born_ns = born_ns;
        }
        is_gone = tgkill(message->pid, message->tid, 0) != 0 && errno == ESRCH;
        adopt(discovery, thread, delivery, is_gone);
    } else if (!thread) {
        thread = discover_newborn(discovery, process, message->tid, message->name, born_ns);
        if (!thread)
            discover_missed(discovery, process, message->tid, message->name, born_ns);
    }
    if (thread && in_time) {
        thread->info.flags &= ~TASK_PARTIAL;
        counter_set_vouch(&thread->set);
    }
    if (is_gone)
        thread_table_end_thread(table, thread);
}

static void keep_last_accounts(struct thread_table *table, const struct message *message)
{
    unsigned wanted = accounts_wanted(table->chain->schema);

    for (size_t i = 0; i < table->pulses.count; i++) {
        struct thread *thread = table->pulses.items[i].thread;
        if (thread->process->pid != message->pid || thread->tid == message->tid || thread->last)
            continue;
        thread->last = mem_alloc(1, sizeof *thread->last);
        accounts_read(thread->last, message->pid, thread->tid, wanted);
        thread_table_refresh_name(table, thread);
    }
}

void preload_events_take(struct discovery *discovery, struct delivery *delivery)
{
    if (delivery->message.kind <= MESSAGE_EXEC)
        take_greeting(discovery, delivery);
    else if (delivery->message.kind == MESSAGE_EXITING)
        keep_last_accounts(discovery->table, &delivery->message);
}

struct thread *preload_events_find(struct discovery *discovery, const struct message *message)
{
    struct thread *thread = thread_table_find_thread(discovery->table, message->tid);

    return thread ? thread
                  : discover_newborn(discovery, process_of(discovery->table, message), message->tid,
                                     message->name, 0);
}
