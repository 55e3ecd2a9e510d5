#include "collect/threads/unattributed.h"

#include "collect/clock.h"

#include <errno.h>
#include <signal.h>

/* For a process whose threads are not followed. */
static void check_clock(struct process *process)
{
    struct balance *balance = &process->balance;
    uint64_t cpu_ns = 0;

    if (balance->pid && !clock_read(balance->clock, &cpu_ns))
        balance->pid = 0;
    balance->may_have_gap |= cpu_ns > balance->own.charged[ACCOUNT_CPU_TIME];
    if (process->role == PROCESS_OUTSIDE && balance->may_have_gap) {
        balance_skip_to_now(balance, ~0U);
        balance->may_have_gap = false;
    }
}

void unattributed_begin(const struct unattributed *unattributed)
{
    const struct process_list *processes = thread_table_processes(unattributed->table);
    unsigned accounts = balance_accounts(thread_table_chain(unattributed->table)->schema);
    uint64_t now_ns = thread_table_now(unattributed->table);

    for (size_t i = 0; i < processes->count; i++) {
        struct process *process = processes->items[i];
        /* A check would find the work of threads that this tick is not going to read. */
        if (process->unwatched > 0)
            process->balance.checked_ns = now_ns;
        if (!process_has_threads(process))
            check_clock(process);
        if (process->role != PROCESS_SOME_THREADS)
            balance_check(&process->balance, accounts, now_ns);
    }
}

void unattributed_replan(const struct unattributed *unattributed, bool keeps_first)
{
    const struct process_list *processes = thread_table_processes(unattributed->table);
    const struct schema *schema = thread_table_chain(unattributed->table)->schema;
    unsigned kept = ACCOUNT_BIT(ACCOUNT_CPU_TIME);

    for (size_t i = 0; keeps_first && i < schema->count; i++)
        if (!schema->plans[i].is_extra)
            kept |= ACCOUNT_BIT(event_account(&schema->events[i]));
    for (size_t i = 0; i < processes->count; i++)
        balance_skip_to_now(&processes->items[i]->balance, ~kept);
}

static bool is_reaped(const struct process *process)
{
    return !process->balance.pid ||
           (process_has_threads(process) && kill(process->pid, 0) != 0 && errno == ESRCH);
}

/* An orphan's time will be charged to whoever adopts it, which may be a followed ancestor. */
static void follow_reparenting(const struct process_list *processes, struct process *process)
{
    const struct process *parent = process->parent;
    struct procfs_stat stat;

    if (parent && parent->live == 0 && (process_has_threads(parent) || !parent->balance.pid) &&
        procfs_stat(process->pid, process->pid, &stat))
        process->parent = process_list_find(processes, stat.ppid);
}

/*
 * Children come first, so that a parent is credited with them before it is settled. Returns the
 * ACCOUNT_BITs that rows lack.
 */
static unsigned settle_processes(struct unattributed *unattributed, struct accounts *found)
{
    struct process_list *processes = thread_table_processes(unattributed->table);
    const struct schema *schema = thread_table_chain(unattributed->table)->schema;
    unsigned all_lacking = 0;

    for (size_t i = processes->count; i-- > 0;) {
        struct process *process = processes->items[i];
        struct balance *balance = &process->balance;
        bool is_denied = process->role == PROCESS_DENIED;
        unsigned lacking = balance_settle(balance, schema, unattributed->children,
                                          is_denied ? unattributed->denied.totals : found->totals);
        all_lacking |= is_denied ? 0 : lacking;
        if (is_denied && !unattributed->denied.id)
            unattributed->denied.id = thread_table_new_id(unattributed->table);
        follow_reparenting(processes, process);
        /* What a child lacks comes to light in its parent's figures. */
        bool has_parent = process->parent && unattributed->children;
        if (!has_parent && balance->check != CHECK_GAP && !is_denied)
            found->known &= balance->check == CHECK_FAILED ? 0 : ~lacking;
        if (process->live > 0 || !is_reaped(process))
            continue;
        process->role = PROCESS_REAPED;
        if (has_parent)
            balance_credit_child(&process->parent->balance, balance);
    }
    process_list_remove_reaped(processes);
    return all_lacking;
}

/* The row has its times; its other events are denied, unless none of its processes ran. */
static void report_denied(const struct unattributed *unattributed, bool ran)
{
    const struct schema *schema = thread_table_chain(unattributed->table)->schema;
    struct reading readings[schema->count];

    for (size_t i = 0; i < schema->count; i++) {
        enum account account = event_account(&schema->events[i]);
        bool is_time = account == ACCOUNT_CPU_TIME || account == ACCOUNT_USER_TIME ||
                       account == ACCOUNT_SYSTEM_TIME;
        readings[i] = chain_blank_reading(schema, i);
        if (readings[i].state == VALUE_NOT_COUNTED)
            readings[i] = is_time ? (struct reading){.value = unattributed->denied.totals[account]}
                                  : (struct reading){.state = ran ? VALUE_DENIED : VALUE_EXACT};
    }
    frame_add(thread_table_frame(unattributed->table),
              &(struct task_info){.id = unattributed->denied.id,
                                  .kind = TASK_UNATTRIBUTED,
                                  .name = TASK_NOT_PERMITTED},
              readings);
}

void unattributed_finish(struct unattributed *unattributed)
{
    const struct schema *schema = thread_table_chain(unattributed->table)->schema;
    struct reading readings[schema->count];
    struct accounts found = {.known = balance_accounts(schema)};
    uint64_t denied_ns = unattributed->denied.totals[ACCOUNT_CPU_TIME];
    unsigned lacking = settle_processes(unattributed, &found);
    bool has_news = lacking & found.known;

    if (unattributed->denied.id)
        report_denied(unattributed, unattributed->denied.totals[ACCOUNT_CPU_TIME] > denied_ns);
    for (size_t i = 0; i < ACCOUNTS; i++) {
        unattributed->rest.totals[i] += found.totals[i];
        has_news |= found.totals[i] > 0;
    }
    if (!has_news)
        return;
    found.known = (procfs_problem() ? 0 : found.known) | ACCOUNT_BIT(ACCOUNT_CPU_TIME);
    for (size_t i = 0; i < schema->count; i++) {
        enum account account = event_account(&schema->events[i]);
        readings[i] = chain_blank_reading(schema, i);
        readings[i].value = unattributed->rest.totals[account];
        if (schema->plans[i].source != SOURCE_NONE && (found.known & ACCOUNT_BIT(account)))
            readings[i].state = VALUE_EXACT;
    }
    unattributed_report(unattributed, readings);
}

void unattributed_report(struct unattributed *unattributed, const struct reading *readings)
{
    if (!unattributed->rest.id)
        unattributed->rest.id = thread_table_new_id(unattributed->table);
    frame_add(thread_table_frame(unattributed->table),
              &(struct task_info){
                  .id = unattributed->rest.id, .kind = TASK_UNATTRIBUTED, .name = "(unattributed)"},
              readings);
}
