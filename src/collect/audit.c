#include "collect/audit.h"

#include "core/text.h"

#include <errno.h>
#include <signal.h>

/*
 * The kernel walks every thread to give a process's clock, so that is read at once only where
 * time may be missing. Elsewhere an occasional read discards the drift between the two clocks.
 */
static const uint64_t ROUTINE_NS = 2 * NS_PER_S;

void audit_begin(struct audit *audit, uint64_t now_ns)
{
    const struct roster *roster = audit->roster;

    for (size_t i = 0; i < roster->processes.count; i++) {
        struct process *process = roster->processes.items[i];
        bool suspect = process->suspect || process->unwatched > 0;
        bool routine = process->active > 0 && now_ns - process->audit_ns >= ROUTINE_NS;
        process->audited = process->whole && (suspect || routine);
        process->audited_as_suspect = suspect;
        process->suspect = false;
        process->active = 0;
        if (!process->audited)
            continue;
        process->audit_ns = now_ns;
        ledger_read_own(&process->ledger);
        if (audit->children)
            ledger_read_children(&process->ledger);
    }
}

static bool is_reaped(const struct process *process)
{
    return !process->ledger.pid || (kill(process->pid, 0) != 0 && errno == ESRCH);
}

/* An orphan's time will be charged to whoever adopts it, which may be a followed ancestor. */
static void follow_reparenting(const struct roster *roster, struct process *process)
{
    struct procfs_stat stat;

    if (process->parent && process->parent->live == 0 &&
        procfs_stat(process->pid, process->pid, &stat))
        process->parent = roster_find_process(roster, stat.ppid);
}

/* Children come first, so that a parent is credited with them before it is settled. */
static uint64_t settle_processes(const struct audit *audit)
{
    struct roster *roster = audit->roster;
    uint64_t unattributed_ns = 0;
    bool any_gone = false;

    for (size_t i = roster->processes.count; i-- > 0;) {
        struct process *process = roster->processes.items[i];
        uint64_t surplus = process->audited ? ledger_settle(&process->ledger, process->active) : 0;
        unattributed_ns += process->audited_as_suspect ? surplus : 0;
        process->audited = false;
        follow_reparenting(roster, process);
        if (process->live > 0 || !is_reaped(process))
            continue;
        process->gone = any_gone = true;
        if (process->parent && audit->children) {
            /* It may have been reaped only after its parent's figures were read. */
            ledger_read_children(&process->parent->ledger);
            ledger_credit_child(&process->parent->ledger, &process->ledger);
            process->parent->suspect = true;
        }
    }
    if (any_gone)
        roster_sweep_processes(roster);
    return unattributed_ns;
}

void audit_finish(struct audit *audit)
{
    struct roster *roster = audit->roster;
    const struct schema *schema = roster->setup->schema;
    struct reading readings[EVENTS_MAX];
    uint64_t unattributed_ns = settle_processes(audit);

    if (unattributed_ns == 0)
        return;
    audit->unattributed_ns += unattributed_ns;
    if (!audit->id)
        audit->id = ++roster->last_id;
    for (size_t i = 0; i < roster->frame->event_count; i++) {
        const struct event *event = &schema->events[i];
        if (event->wanted && event_account(event) == ACCOUNT_CPU_TIME)
            readings[i] = (struct reading){.value = audit->unattributed_ns};
        else
            readings[i] = gauge_blank(event);
    }
    frame_add(
        roster->frame,
        &(struct task_info){.id = audit->id, .kind = TASK_UNATTRIBUTED, .name = "(unattributed)"},
        readings);
}
