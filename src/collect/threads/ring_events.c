#include "collect/threads/ring_events.h"

#include "core/memory.h"
#include "core/text.h"

/* Whether something else has found the thread first. */
static bool is_old_news(struct thread_table *table, int tid, uint64_t born_ns)
{
    return thread_table_find_born(table, tid, born_ns) ||
           thread_table_has_retired(table, tid, born_ns);
}

/* Unless it has counters of its own, in which case its greeting is on the way. */
static void follow_newborn(struct discovery *discovery, struct process *process,
                           const struct expected *birth)
{
    const struct channel *channel = discovery->table->channel;

    if (!channel_is_counted(channel, birth->tid) &&
        !discover_newborn(discovery, process, birth->tid, birth->name, birth->born_ns) &&
        !channel_is_counted(channel, birth->tid))
        discover_missed(discovery, process, birth->tid, birth->name, birth->born_ns);
}

static void take_birth(struct discovery *discovery, const struct thread *creator,
                       const struct record *record)
{
    struct thread_table *table = discovery->table;
    struct process *process = creator->process;
    struct expected birth = {record->pid, record->tid, thread_table_time(table, record->clock_ns),
                             ""};

    text_copy(birth.name, sizeof birth.name, creator->info.name);
    if (!process->whole || (birth.pid != process->pid && !discovery->children) ||
        is_old_news(table, birth.tid, birth.born_ns))
        return;
    if (birth.pid != process->pid)
        process = thread_table_add_process(table, birth.pid, process->pid);
    if (process->preloaded)
        *LIST_PUSH(&discovery->expected) = birth;
    else
        follow_newborn(discovery, process, &birth);
}

bool ring_events_is_overdue(const struct discovery *discovery, uint64_t now_ns)
{
    return discovery->expected.count > 0 &&
           discovery->expected.items[0].born_ns + RING_EVENTS_GRACE_MS * NS_PER_MS <= now_ns;
}

void ring_events_stop_expecting(struct discovery *discovery, uint64_t now_ns)
{
    struct thread_table *table = discovery->table;
    size_t kept = 0;

    for (size_t i = 0; i < discovery->expected.count; i++) {
        const struct expected *birth = &discovery->expected.items[i];
        struct process *process = thread_table_find_process(table, birth->pid);
        if (!process || is_old_news(table, birth->tid, birth->born_ns))
            continue;
        if (birth->born_ns + RING_EVENTS_GRACE_MS * NS_PER_MS <= now_ns)
            follow_newborn(discovery, process, birth);
        else
            discovery->expected.items[kept++] = *birth;
    }
    discovery->expected.count = kept;
}

/* A thread other than the first that execs takes the first one's tid, and so starts a new row. */
static void take_over_leader(struct discovery *discovery, struct thread *thread, const char *name)
{
    struct thread_table *table = discovery->table;
    struct process *process = thread->process;
    struct thread *leader = thread_table_find_thread(table, process->pid);

    if (leader)
        thread_table_end_replaced(table, leader);
    thread_table_end_thread(table, thread);
    discover_reopen(discovery, thread_table_add_thread(table, process, process->pid, name), 0);
}

/* False if the thread has left the thread table. */
static bool take_record(struct discovery *discovery, struct thread *thread,
                        const struct record *record)
{
    struct thread_table *table = discovery->table;

    if (record->after_loss)
        thread->process->unsure = thread->process->suspect = discovery->unsure_of_children = true;
    thread->execs += record->kind == RECORD_EXEC;
    if (record->kind == RECORD_BIRTH) {
        take_birth(discovery, thread, record);
    } else if (record->kind == RECORD_EXEC && record->tid != thread->tid) {
        take_over_leader(discovery, thread, record->name);
        return false;
    } else if (record->kind != RECORD_OTHER) {
        /* A thread may name any other of its process. */
        struct thread *named = thread_table_find_thread(table, record->tid);
        if (named)
            thread_table_rename_thread(table, named, record->name);
    }
    return true;
}

/* The kernel detaches counters at an exec that gains privileges, as if the thread had exited. */
static void go_on_detached(struct discovery *discovery, struct thread *thread, const char *name)
{
    struct thread_table *table = discovery->table;

    notices_add(table->chain->notices,
                "%s is not measurable: it is setuid or has file capabilities, so that the kernel "
                "detached its counters; it has only the figures of /proc",
                name);
    thread_table_read_thread(table, thread, false);
    discover_reopen(discovery, thread, OPEN_STAND_IN);
    thread->barred = true;
}

static void take_hang_up(struct discovery *discovery, struct thread *thread)
{
    struct procfs_stat stat;
    bool lives_on = thread->tid == thread->process->pid && !thread->last &&
                    procfs_stat(thread->tid, thread->tid, &stat) && !stat.ended;

    if (!lives_on)
        thread_table_end_thread(discovery->table, thread);
    else if (thread->process->live > 1 || stat.ppid != thread->info.ppid)
        thread_table_end_replaced(discovery->table, thread);
    else
        go_on_detached(discovery, thread, stat.name);
}

/* Its greeting, which would complete its row, may be in the queue. The hang-up will come again. */
static bool put_off_hang_up(const struct thread_table *table, struct thread *thread)
{
    enum { TURNS = 64 }; /* enough for a full queue */

    return (thread->info.flags & TASK_PARTIAL) && table->channel && table->channel->streak > 0 &&
           thread->hang_ups++ < TURNS;
}

void ring_events_serve(struct discovery *discovery, struct thread *thread, bool hung_up)
{
    struct counters *counters = thread->set.counters[SOURCE_PERF];
    struct record record;

    while (counters->plan->backend->next_record(counters, &record))
        if (!take_record(discovery, thread, &record))
            return;
    if (hung_up && !put_off_hang_up(discovery->table, thread))
        take_hang_up(discovery, thread);
}
