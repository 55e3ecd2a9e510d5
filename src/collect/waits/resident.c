#include "collect/waits/resident.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "core/memory.h"

#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { POLL_NS = 10000000 };

/* Kept for the first thread of each process. */
struct size {
    uint64_t bytes, reported;
};

/* 0 for a process that has ended. */
static uint64_t resident_bytes(int pid)
{
    char text[128];
    const char *second = procfs_read(text, sizeof text, "/proc/%d/statm", pid) ? text : "";

    second += strcspn(second, " ");
    return strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

static void report_size(struct resident_sizes *sizes, struct thread *thread)
{
    struct size *size = thread_data(thread, &sizes->listener);

    if (size->bytes != size->reported)
        *LIST_PUSH(&thread_table_frame(sizes->table)->residents) =
            (struct resident){thread_info(thread)->id, size->bytes};
    size->reported = size->bytes;
}

static void read_sizes(struct resident_sizes *sizes, bool reports)
{
    const struct process_list *processes = thread_table_processes(sizes->table);

    if (!schema_counts_kind(thread_table_chain(sizes->table)->schema, GENERIC_LEVEL))
        return;
    for (size_t i = 0; i < processes->count; i++) {
        struct thread *first = thread_table_find(sizes->table, processes->items[i]->pid);
        if (!first || thread_process(first) != processes->items[i])
            continue;
        struct size *size = thread_data(first, &sizes->listener);
        uint64_t bytes = resident_bytes(processes->items[i]->pid);
        if (bytes > (sizes->listener.readable ? size->bytes : 0))
            size->bytes = bytes;
        if (reports)
            report_size(sizes, first);
    }
}

static void report(void *context, struct frame *frame)
{
    (void)frame;
    read_sizes(context, true);
}

static void removed(void *context, struct thread *thread)
{
    report_size(context, thread);
}

static void set_timer(const struct resident_sizes *sizes, uint64_t ns)
{
    timerfd_settime(sizes->listener.fd, 0, &(struct itimerspec){.it_value = clock_timespec(ns)},
                    NULL);
}

static void poll_sizes(void *context)
{
    read_sizes(context, false);
    set_timer(context, POLL_NS);
}

void resident_listen(struct resident_sizes *sizes, struct thread_table *table, bool highest)
{
    int fd = highest ? timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC) : -1;

    sizes->table = table;
    sizes->listener = (struct thread_listener){.context = sizes,
                                               .data_size = sizeof(struct size),
                                               .removed = removed,
                                               .report = report,
                                               .readable = fd >= 0 ? poll_sizes : NULL,
                                               .fd = fd};
    if (fd >= 0)
        set_timer(sizes, POLL_NS);
    thread_table_listen(table, &sizes->listener);
}

void resident_close(struct resident_sizes *sizes)
{
    if (sizes->listener.readable)
        close(sizes->listener.fd);
    *sizes = (struct resident_sizes){0};
}
