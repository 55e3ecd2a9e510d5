#include "collect/arrivals.h"

#include "backends/perf.h"
#include "collect/recipe.h"
#include "core/memory.h"

#include <errno.h>
#include <signal.h>

static struct process *process_of(struct roster *roster, const struct message *message)
{
    struct process *process = roster_find_process(roster, message->pid);

    /* One without threads has ended, and its pid has been reused. */
    if (!process || (process->live == 0 && message->kind != MESSAGE_THREAD))
        process = roster_add_process(roster, message->pid, message->ppid);
    process->preloaded = true;
    return process;
}

static bool has_usable_counters(const struct roster *roster, const struct delivery *delivery)
{
    const struct perf_plan *plan = (const struct perf_plan *)roster->setup->plans[SOURCE_PERF];

    return plan && delivery->message.generation == roster->channel->generation &&
           delivery->fd_count == plan->count && procfs_may_keep(delivery->fds[plan->count - 1]);
}

/* Mapping a ring is most of what a thread costs pptop, and is futile for one that `is_gone`. */
static void adopt(struct discovery *discovery, struct thread *thread, struct delivery *delivery,
                  bool is_gone)
{
    struct roster *roster = discovery->roster;
    const struct accounts before = recipe_accounts(&delivery->message.before);

    roster_close_thread(roster, thread);
    if (delivery->fd_count > 0)
        thread->gauge.counters[SOURCE_PERF] =
            perf_adopt(roster->setup->plans[SOURCE_PERF], delivery->fds, is_gone ? 0 : OPEN_WATCH);
    delivery->fd_count = 0;
    discover_open(roster, thread);
    gauge_start_at_birth(&thread->gauge, roster->setup, thread->process->pid, thread->tid, &before);
    /* Its ring is mapped only now. Most such threads leave their name before the next tick. */
    thread->name_unsure = thread->process->unsure = discovery->unsure_of_children = true;
}

static void take_greeting(struct discovery *discovery, struct delivery *delivery)
{
    struct roster *roster = discovery->roster;
    const struct message *message = &delivery->message;
    struct process *process = process_of(roster, message);
    uint64_t born_ns = roster_time(roster, message->born_ns);
    /* The first thread of a process only estimates its birth, and may have been found before. */
    struct thread *thread = message->kind == MESSAGE_THREAD
                                ? roster_find_born(roster, message->tid, born_ns)
                                : roster_find_thread(roster, message->tid);
    bool has_counters = has_usable_counters(roster, delivery) ||
                        (!roster->setup->plans[SOURCE_PERF] && delivery->fd_count == 0);
    bool is_gone = false;
    bool in_time = has_counters || message->waits || (thread && message->was_counted);

    if (!thread && roster_has_retired(roster, message->tid, born_ns))
        return;
    /* An exec in mid-life: the thread has had its counters all along. */
    if (thread && (!(thread->info.flags & TASK_PARTIAL) ||
                   (message->kind == MESSAGE_EXEC && thread->reported))) {
        thread->name_unsure = true;
        return;
    }
    if (has_counters) {
        if (!thread) {
            thread = roster_add_thread(roster, process, message->tid, message->name);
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
        gauge_vouch(&thread->gauge);
    }
    if (is_gone)
        roster_end_thread(roster, thread);
}

static void keep_last_accounts(struct roster *roster, const struct message *message)
{
    unsigned wanted = accounts_wanted(roster->setup->schema);

    for (size_t i = 0; i < roster->pulses.count; i++) {
        struct thread *thread = roster->pulses.items[i].thread;
        if (thread->process->pid != message->pid || thread->tid == message->tid || thread->last)
            continue;
        thread->last = mem_alloc(1, sizeof *thread->last);
        accounts_read(thread->last, message->pid, thread->tid, wanted);
        roster_refresh_name(roster, thread);
    }
}

void arrivals_take(struct discovery *discovery, struct delivery *delivery)
{
    if (delivery->message.kind <= MESSAGE_EXEC)
        take_greeting(discovery, delivery);
    else if (delivery->message.kind == MESSAGE_EXITING)
        keep_last_accounts(discovery->roster, &delivery->message);
}

struct thread *arrivals_find(struct discovery *discovery, const struct message *message)
{
    struct thread *thread = roster_find_thread(discovery->roster, message->tid);

    return thread ? thread
                  : discover_newborn(discovery, process_of(discovery->roster, message),
                                     message->tid, message->name, 0);
}
