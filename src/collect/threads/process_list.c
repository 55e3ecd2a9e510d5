#include "collect/threads/process_list.h"

#include "core/memory.h"

#include <search.h>
#include <stdlib.h>

int id_compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

void *id_index_find(void *const *index, int id)
{
    void **found = tfind(&id, index, id_compare);

    return found ? *found : NULL;
}

void id_index_add(void **index, void *item)
{
    if (!tsearch(item, index, id_compare))
        abort();
}

void id_index_remove(void **index, const void *item)
{
    if (id_index_find(index, *(const int *)item) == item)
        tdelete(item, index, id_compare);
}

struct process *process_list_find(const struct process_list *list, int pid)
{
    return id_index_find(&list->by_pid, pid);
}

struct process *process_list_add(struct process_list *list, int pid, int ppid)
{
    struct process *process = mem_alloc(1, sizeof *process);
    struct process *earlier = process_list_find(list, pid);

    if (earlier) {
        earlier->balance.pid = 0;
        id_index_remove(&list->by_pid, earlier);
    }
    *process = (struct process){.pid = pid, .ppid = ppid, .parent = process_list_find(list, ppid)};
    balance_init(&process->balance, pid);
    process->balance.may_have_gap = list->started;
    id_index_add(&list->by_pid, process);
    *LIST_PUSH(list) = process;
    return process;
}

void process_list_start(struct process_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        balance_skip_to_now(&list->items[i]->balance, ~0U);
        list->items[i]->balance.may_have_gap = false;
    }
    list->started = true;
}

void process_list_rescan(struct process_list *list, struct process *process)
{
    list->needs_scan = process->needs_scan = process->balance.may_have_gap = true;
}

void process_note_run(struct process *process, int tid)
{
    struct run_check *check = &process->run_check;

    if (!check->clock_ns)
        return;
    check->ran++;
    if (!check->is_crowded && 2 * check->recent.count + 2 <= process->unwatched)
        recent_threads_add(&check->recent, process->pid, tid);
}

bool process_is_replaced(struct process *process, const struct procfs_stat *stat)
{
    if (!process->start_ticks)
        process->start_ticks = stat->start_ticks;
    if (process->start_ticks == stat->start_ticks)
        return false;
    process->balance.pid = 0;
    return true;
}

void process_list_remove_reaped(struct process_list *list)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->parent && list->items[i]->parent->role == PROCESS_REAPED)
            list->items[i]->parent = NULL;
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i]->role != PROCESS_REAPED) {
            list->items[kept++] = list->items[i];
            continue;
        }
        id_index_remove(&list->by_pid, list->items[i]);
        recent_threads_free(&list->items[i]->run_check.recent);
        free(list->items[i]);
    }
    list->count = kept;
}

void process_list_free(struct process_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        list->items[i]->role = PROCESS_REAPED;
    process_list_remove_reaped(list);
    free(list->items);
}
