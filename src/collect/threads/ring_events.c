#include "collect/threads/ring_events.h"

#include "core/memory.h"
#include "core/text.h"

/* Whether something else has found the thread first. */
static bool is_known(struct thread_table *table, const struct birth *birth)
{
    return thread_table_find_born(table, birth->tid, birth->born_ns) ||
           thread_table_has_ended(table, birth->tid, birth->born_ns);
}

static void follow_newborn(struct discovery *discovery, struct process *process,
                           const struct birth *birth)
{
    if (!discover_newborn(discovery, process, birth->tid, birth->name, birth->born_ns))
        discover_missed(discovery, process, birth->tid, birth->name, birth->born_ns);
}

static void take_birth(struct discovery *discovery, const struct thread *creator,
                       const struct record *record)
{
    struct thread_table *table = discovery->table;
    struct process *process = thread_process(creator);
    struct birth birth = {record->pid, record->tid, thread_table_time(table, record->clock_ns), ""};

    text_copy(birth.name, sizeof birth.name, thread_info(creator)->name);
    if (process->role == PROCESS_SOME_THREADS ||
        (birth.pid != process->pid && !discovery->children) || is_known(table, &birth))
        return;
    if (birth.pid != process->pid)
        process = process_list_add(thread_table_processes(table), birth.pid, process->pid);
    if (process->preloaded)
        *LIST_PUSH(&discovery->expected) = birth;
    else
        follow_newborn(discovery, process, &birth);
}

static bool is_overdue(const struct birth *birth, uint64_t now_ns)
{
    return birth->born_ns + RING_EVENTS_GRACE_MS * NS_PER_MS <= now_ns;
}

void ring_events_stop_expecting(struct discovery *discovery, uint64_t now_ns)
{
    struct thread_table *table = discovery->table;
    size_t kept = 0;

    if (discovery->expected.count == 0 || !is_overdue(discovery->expected.items, now_ns))
        return;
    for (size_t i = 0; i < discovery->expected.count; i++) {
        const struct birth *birth = &discovery->expected.items[i];
        struct process *process = process_list_find(thread_table_processes(table), birth->pid);
        if (!process || is_known(table, birth))
            continue;
        if (is_overdue(birth, now_ns))
            follow_newborn(discovery, process, birth);
        else
            discovery->expected.items[kept++] = *birth;
    }
    discovery->expected.count = kept;
}

/* A thread other than the first that execs takes the first one's tid, and so starts a new row. */
static void replace_leader(struct thread_table *table, struct thread *thread, const char *name)
{
    struct process *process = thread_process(thread);
    struct thread *leader = thread_table_find(table, process->pid);

    if (leader)
        thread_end(leader, END_REPLACED);
    thread_end(thread, END_EXITED);
    leader = thread_add(table, process, process->pid, name, 0);
    thread_reopen(leader);
    thread_set_complete(leader);
}

/* False if the thread has left the table. */
static bool take_record(struct discovery *discovery, struct thread *thread,
                        const struct record *record)
{
    struct thread_table *table = discovery->table;

    if (record->after_loss)
        process_list_rescan(thread_table_processes(table), thread_process(thread));
    if (record->kind == RECORD_EXEC)
        thread_executed(thread);
    if (record->kind == RECORD_BIRTH) {
        take_birth(discovery, thread, record);
    } else if (record->kind == RECORD_EXEC && record->tid != thread_info(thread)->tid) {
        replace_leader(table, thread, record->name);
        return false;
    } else if (record->kind != RECORD_OTHER) {
        /* A thread may name any other of its process. */
        struct thread *named = thread_table_find(table, record->tid);
        if (named)
            thread_rename(named, record->name);
    }
    return true;
}

/* The kernel detaches counters at an exec that gains privileges, as if the thread had exited. */
static void take_detachment(const struct thread_table *table, struct thread *thread,
                            const char *name)
{
    notices_add(thread_table_chain(table)->notices,
                "%s is not measurable: it is setuid or has file capabilities, so that the kernel "
                "detached its counters; it has only the figures of /proc",
                name);
    thread_read(thread, thread_table_now(table));
    thread_fall_back(thread, THREAD_DENIED);
}

static void take_hang_up(const struct thread_table *table, struct thread *thread)
{
    const struct task_info *info = thread_info(thread);
    struct procfs_stat stat;
    bool lives_on = info->tid == info->pid && !info->exit_ns &&
                    procfs_stat(info->pid, info->tid, &stat) && !stat.ended;

    if (!lives_on)
        thread_end(thread, END_EXITED);
    else if (process_is_replaced(thread_process(thread), &stat) ||
             thread_process(thread)->live > 1 || stat.ppid != info->ppid)
        thread_end(thread, END_REPLACED);
    else
        take_detachment(table, thread, stat.name);
}

void ring_events_serve(struct discovery *discovery, struct thread *thread, bool hung_up)
{
    struct counters *counters = thread_counters(thread, CAN_WATCH);
    struct record record;

    while (counters->plan->backend->next_record(counters, &record))
        if (!take_record(discovery, thread, &record))
            return;
    if (hung_up)
        take_hang_up(discovery->table, thread);
}
