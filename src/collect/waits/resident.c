#include "collect/waits/resident.h"

#include "backends/proc/procfs.h"
#include "core/memory.h"

#include <stdlib.h>
#include <unistd.h>

/* 0 for a process that has ended. */
static uint64_t resident_bytes(int pid)
{
    char text[128], *at;

    if (!procfs_read(text, sizeof text, "/proc/%d/statm", pid))
        return 0;
    strtoull(text, &at, 10);
    return strtoull(at, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static void report(void *context, struct frame *frame)
{
    struct resident_sizes *sizes = context;
    const struct process_list *processes = thread_table_processes(sizes->table);

    if (!schema_counts_kind(thread_table_chain(sizes->table)->schema, GENERIC_LEVEL))
        return;
    for (size_t i = 0; i < processes->count; i++) {
        struct thread *first = thread_table_find(sizes->table, processes->items[i]->pid);
        if (!first || thread_process(first) != processes->items[i])
            continue;
        uint64_t *reported = thread_data(first, &sizes->listener);
        uint64_t bytes = resident_bytes(processes->items[i]->pid);
        if (bytes && bytes != *reported) {
            *LIST_PUSH(&frame->residents) = (struct resident){thread_info(first)->id, bytes};
            *reported = bytes;
        }
    }
}

void resident_listen(struct resident_sizes *sizes, struct thread_table *table)
{
    *sizes = (struct resident_sizes){
        table, {.context = sizes, .data_size = sizeof(uint64_t), .report = report}};
    thread_table_listen(table, &sizes->listener);
}
