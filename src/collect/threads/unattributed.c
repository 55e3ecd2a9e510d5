#include "collect/threads/unattributed.h"

#include "core/text.h"

#include <errno.h>
#include <signal.h>

/*
 * The kernel walks every thread to give a process's clock, so that is read at once only where
 * time may be missing. Elsewhere an occasional read discards the drift between the two clocks.
 */
static const uint64_t ROUTINE_NS = 2 * NS_PER_S;

void unattributed_begin(struct unattributed *unattributed, uint64_t now_ns)
{
    const struct thread_table *table = unattributed->table;

    for (size_t i = 0; i < table->processes.count; i++) {
        struct process *process = table->processes.items[i];
        bool suspect = process->suspect || process->unwatched > 0;
        bool routine = process->active > 0 && now_ns - process->audit_ns >= ROUTINE_NS;
        process->audited = process->whole && (suspect || routine);
        process->audited_as_suspect = suspect;
        process->suspect = false;
        process->active = 0;
        if (!process->audited)
            continue;
        process->audit_ns = now_ns;
        cpu_balance_read_own(&process->balance);
        if (unattributed->children)
            cpu_balance_read_children(&process->balance);
    }
}

static bool is_reaped(const struct process *process)
{
    return !process->balance.pid || (kill(process->pid, 0) != 0 && errno == ESRCH);
}

/* An orphan's time will be charged to whoever adopts it, which may be a followed ancestor. */
static void follow_reparenting(const struct thread_table *table, struct process *process)
{
    struct procfs_stat stat;

    if (process->parent && process->parent->live == 0 &&
        procfs_stat(process->pid, process->pid, &stat))
        process->parent = thread_table_find_process(table, stat.ppid);
}

/* Children come first, so that a parent is credited with them before it is settled. */
static uint64_t settle_processes(const struct unattributed *unattributed)
{
    struct thread_table *table = unattributed->table;
    uint64_t unattributed_ns = 0;
    bool any_gone = false;

    for (size_t i = table->processes.count; i-- > 0;) {
        struct process *process = table->processes.items[i];
        uint64_t surplus =
            process->audited ? cpu_balance_settle(&process->balance, process->active) : 0;
        unattributed_ns += process->audited_as_suspect ? surplus : 0;
        process->audited = false;
        follow_reparenting(table, process);
        if (process->live > 0 || !is_reaped(process))
            continue;
        process->gone = any_gone = true;
        if (process->parent && unattributed->children) {
            /* It may have been reaped only after its parent's figures were read. */
            cpu_balance_read_children(&process->parent->balance);
            cpu_balance_credit_child(&process->parent->balance, &process->balance);
            process->parent->suspect = true;
        }
    }
    if (any_gone)
        thread_table_sweep_processes(table);
    return unattributed_ns;
}

void unattributed_finish(struct unattributed *unattributed)
{
    struct thread_table *table = unattributed->table;
    const struct schema *schema = table->chain->schema;
    struct reading readings[EVENTS_MAX];
    uint64_t unattributed_ns = settle_processes(unattributed);

    if (unattributed_ns == 0)
        return;
    unattributed->unattributed_ns += unattributed_ns;
    if (!unattributed->id)
        unattributed->id = ++table->last_id;
    for (size_t i = 0; i < table->frame->event_count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        if (planned->wanted && event_account(event) == ACCOUNT_CPU_TIME)
            readings[i] = (struct reading){.value = unattributed->unattributed_ns};
        else
            readings[i] = counter_set_blank(schema, i);
    }
    frame_add(table->frame,
              &(struct task_info){
                  .id = unattributed->id, .kind = TASK_UNATTRIBUTED, .name = "(unattributed)"},
              readings);
}
