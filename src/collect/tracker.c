#include "collect/tracker.h"

static void retire(struct roster *roster, struct thread *thread)
{
    roster_read_thread(roster, thread);
    roster_retire_thread(roster, thread);
}

static void take_birth(struct discovery *discovery, const struct thread *creator,
                       const struct record *record)
{
    struct roster *roster = discovery->roster;
    struct process *process = creator->process;
    uint64_t born_ns = roster_time(roster, record->clock_ns);
    struct thread *known = roster_find_thread(roster, record->tid);

    if (!process->whole || (record->pid != process->pid && !discovery->children))
        return;
    /* A scan has found it first; or else its tid was that of a thread whose exit went unseen. */
    if (known && (known->info.born_ns >= born_ns || born_ns == 1))
        return;
    if (known)
        retire(roster, known);
    if (record->pid != process->pid)
        process = roster_add_process(roster, record->pid, process->pid);
    discover_newborn(discovery, process, record->tid, creator->info.name, born_ns);
}

/* A thread other than the first that execs takes the first one's tid, and so starts a new row. */
static void take_over_leader(struct discovery *discovery, struct thread *thread, const char *name)
{
    struct roster *roster = discovery->roster;
    struct process *process = thread->process;
    struct thread *leader = roster_find_thread(roster, process->pid);

    if (leader)
        retire(roster, leader);
    retire(roster, thread);
    discover_reopen(discovery, roster_add_thread(roster, process, process->pid, name), 0);
}

/* False if the thread has left the roster. */
static bool take_record(struct discovery *discovery, struct thread *thread,
                        const struct record *record)
{
    struct roster *roster = discovery->roster;

    if (record->after_loss)
        thread->process->unsure = thread->process->suspect = discovery->unsure_of_children = true;
    if (record->kind == RECORD_BIRTH) {
        take_birth(discovery, thread, record);
    } else if (record->kind == RECORD_EXEC && record->tid != thread->tid) {
        take_over_leader(discovery, thread, record->name);
        return false;
    } else if (record->kind != RECORD_OTHER) {
        /* A thread may name any other of its process. */
        struct thread *named = roster_find_thread(roster, record->tid);
        if (named)
            roster_rename_thread(roster, named, record->name);
    }
    return true;
}

/* The kernel detaches counters at an exec that gains privileges, as if the thread had exited. */
static bool survives_detached(struct discovery *discovery, struct thread *thread)
{
    struct roster *roster = discovery->roster;
    struct procfs_stat stat;

    if (thread->tid != thread->process->pid || thread->last ||
        !procfs_stat(thread->tid, thread->tid, &stat) || stat.ended ||
        stat.ppid != thread->info.ppid || thread->process->live > 1)
        return false;
    notices_add(roster->setup->notices,
                "%s is not measurable: it is setuid or has file capabilities, so that the kernel "
                "detached its counters; it has only the figures of /proc",
                stat.name);
    roster_read_thread(roster, thread);
    discover_reopen(discovery, thread, OPEN_STAND_IN);
    thread->barred = true;
    return true;
}

void tracker_serve(struct discovery *discovery, struct thread *thread, bool hung_up)
{
    struct counters *counters = thread->gauge.counters[SOURCE_PERF];
    struct record record;

    while (counters->plan->backend->next_record(counters, &record))
        if (!take_record(discovery, thread, &record))
            return;
    if (hung_up && !survives_detached(discovery, thread))
        retire(discovery->roster, thread);
}
