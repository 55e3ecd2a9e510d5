#include "collect/threads/inherited_totals.h"

#include "collect/launch/command_scan.h"
#include "core/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct backend *backend_of(const struct totals *totals)
{
    return totals->inherited->plan->backend;
}

bool totals_open(struct totals *totals, const struct backend_chain *chain,
                 const struct launch *launch, bool threads_followed, struct error *error)
{
    const struct plan *plan = chain_plan_with(chain, CAN_INHERIT);
    unsigned flags = OPEN_INHERIT | OPEN_ON_EXEC | (threads_followed ? OPEN_NO_HARDWARE : 0);
    int pid = launch->pid;

    totals->launch = launch;
    totals->pid = pid;
    totals->has_hardware = !threads_followed;
    accounts_read(&totals->before, pid, pid,
                  accounts_wanted(chain->schema) | ACCOUNT_BIT(ACCOUNT_CPU_TIME));
    if (plan)
        totals->inherited = plan->backend->open(plan, pid, pid, flags, error);
    if (plan && totals->inherited && !threads_followed)
        totals->spawns = plan->backend->spawns->open(pid);
    return !plan || totals->inherited;
}

void totals_stop_hardware(struct totals *totals)
{
    if (totals->inherited)
        backend_of(totals)->stop_hardware(totals->inherited);
}

static void check_program(struct totals *totals, int pid, const char *collectors)
{
    char link[64], path[PATH_MAX] = "";

    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    if (*totals->missed_program || readlink(link, path, sizeof path - 1) <= 0 ||
        !command_needs_library((char *[]){path, NULL}, collectors))
        return;
    text_copy(totals->missed_program, sizeof totals->missed_program, basename(path));
    text_clean(totals->missed_program);
}

static bool has_collector(struct totals *totals, int pid, const char *collectors, int depth)
{
    enum { DEPTH_MAX = 32 };
    struct id_list tids = {0}, children = {0};
    bool found = false;
    char text[TASK_NAME_MAX];

    procfs_threads(pid, &tids);
    if (tids.count > 0)
        check_program(totals, pid, collectors);
    for (size_t i = 0; i < tids.count && !found; i++) {
        found = procfs_read(text, sizeof text, "/proc/%d/task/%d/comm", pid, tids.items[i]) &&
                thread_name_is_collector(collectors, text);
        procfs_children(pid, tids.items[i], &children);
        for (size_t child = 0; child < children.count && !found && depth < DEPTH_MAX; child++)
            found = has_collector(totals, children.items[child], collectors, depth + 1);
    }
    free(children.items);
    free(tids.items);
    return found;
}

bool totals_poll(struct totals *totals, const char *collectors, uint64_t elapsed_ns)
{
    if (totals->spawns && backend_of(totals)->spawns->is_expensive(totals->spawns, elapsed_ns)) {
        backend_of(totals)->spawns->close(totals->spawns);
        totals->spawns = NULL;
    }
    return has_collector(totals, totals->pid, collectors, 0);
}

bool totals_spawned(const struct totals *totals, uint64_t *count)
{
    return totals->inherited && totals->spawns &&
           backend_of(totals)->spawns->read(totals->spawns, count);
}

static void add_usage(struct accounts *accounts, struct accounts *before,
                      const struct launch *launch)
{
    struct child_exit result;

    if (!launch_peek_exit(launch, &result))
        return;
    accounts_from_rusage(accounts, &result.usage);
    uint64_t user_ns = accounts->totals[ACCOUNT_USER_TIME];
    uint64_t cpu_ns = user_ns + accounts->totals[ACCOUNT_SYSTEM_TIME];
    uint64_t held_ns =
        before->totals[ACCOUNT_CPU_TIME] < cpu_ns ? before->totals[ACCOUNT_CPU_TIME] : cpu_ns;
    accounts_set(accounts, ACCOUNT_CPU_TIME, cpu_ns);
    /* Only the sum of the held child's times is precise, so it is split like the rest. */
    before->totals[ACCOUNT_USER_TIME] =
        cpu_ns ? (uint64_t)((double)held_ns * (double)user_ns / (double)cpu_ns) : 0;
    before->totals[ACCOUNT_SYSTEM_TIME] = held_ns - before->totals[ACCOUNT_USER_TIME];
}

/* With room for the time that a hypervisor takes, which only task-clock includes. */
static bool falls_short(uint64_t part_ns, uint64_t whole_ns)
{
    return part_ns + part_ns / 2 + 20 * NS_PER_MS < whole_ns;
}

static uint64_t less(uint64_t total, uint64_t part)
{
    return total > part ? total - part : 0;
}

static uint64_t sum_of_threads(const struct frame *frame, size_t event)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < frame->count; i++)
        if (frame->items[i].info.kind == TASK_THREAD && frame->items[i].has_readings)
            sum += frame_readings(frame, i)[event].value;
    return sum;
}

void totals_report(const struct totals *totals, struct unattributed *unattributed,
                   bool threads_followed)
{
    const struct schema *schema = thread_table_chain(unattributed->table)->schema;
    const struct frame *frame = thread_table_frame(unattributed->table);
    struct reading readings[schema->count];
    struct accounts before = totals->before, after = {0};
    uint64_t spawned = 0;

    memset(readings, 0, sizeof readings);
    if (!threads_followed && *totals->missed_program)
        notices_add(thread_table_chain(unattributed->table)->notices,
                    "%s ran without libpptop, so its regions and collections, if it has any, are "
                    "not shown; add --per-thread to load the library",
                    totals->missed_program);
    if (!threads_followed)
        accounts_read(&after, totals->pid, totals->pid,
                      (accounts_wanted(schema) & ACCOUNTS_ONLY_IN_PROC) |
                          ACCOUNT_BIT(ACCOUNT_CPU_TIME));
    uint64_t first_thread_ns = after.totals[ACCOUNT_CPU_TIME];
    add_usage(&after, &before, totals->launch);
    if (totals->inherited)
        backend_of(totals)->read(totals->inherited, readings);
    bool all_ended = totals_spawned(totals, &spawned);
    /* The usage leaves out children that still run, and those that nobody waited for. */
    bool all_reaped =
        (all_ended || !totals->spawns) &&
        !falls_short(after.totals[ACCOUNT_CPU_TIME], readings[EVENT_TASK_CLOCK].value);
    /* /proc has kept only the first thread's figures. No other can run for less than this. */
    bool was_alone = all_ended
                         ? spawned == 0
                         : all_reaped && after.totals[ACCOUNT_CPU_TIME] < first_thread_ns + 5000;
    for (size_t i = 0; i < schema->count; i++) {
        const struct event *event = &schema->events[i];
        const struct event_plan *planned = &schema->plans[i];
        enum account account = event_account(event);
        bool is_inherited = source_can(planned->source, CAN_INHERIT);
        bool has_total = is_inherited && planned->group == 0;
        if (source_can(planned->source, CAN_READ_ACCOUNTS) &&
            (after.known & ACCOUNT_BIT(account))) {
            readings[i] =
                (struct reading){.value = less(after.totals[account], before.totals[account])};
            if (!(ACCOUNT_BIT(account) & ACCOUNTS_ONLY_IN_PROC ? was_alone : all_reaped))
                readings[i].state = VALUE_PARTIAL;
            has_total = true;
        } else if (event_is_of(event, GENERIC_HEAP) && sum_of_threads(frame, i) > 0) {
            readings[i] = (struct reading){0};
        } else if (!has_total && !(is_inherited && totals->has_hardware)) {
            readings[i] = chain_blank_reading(schema, i);
        }
        if (has_total)
            readings[i].value = less(readings[i].value, sum_of_threads(frame, i));
    }
    unattributed_report(unattributed, readings);
}

void totals_close(struct totals *totals)
{
    if (totals->spawns)
        backend_of(totals)->spawns->close(totals->spawns);
    if (totals->inherited)
        backend_of(totals)->close(totals->inherited);
}
