#include "collect/host/host_reader.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "collect/host/cgroup.h"
#include "collect/host/competitors.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

struct host_reader {
    struct thread_table *table;
    struct thread_listener listener;
    uint64_t read_ns; /* 0 while the host is not being read */
    /* The thread whose processors and cgroup are read, and its need, which fades. */
    int pid, tid;
    uint64_t need_ns;

    struct processor_mask allowed;
    struct processor_times processors;
    struct cgroup_reader cgroup;
    struct competitors competitors;
    uint64_t swap_ins;
};

struct last_times {
    uint64_t cpu_ns, queue_ns;
};

static uint64_t rise(uint64_t before, uint64_t now)
{
    return now > before ? now - before : 0;
}

/* Finds the thread that most needs a processor. Returns the time that all waited for one. */
static uint64_t weigh_threads(struct host_reader *reader, const struct frame *frame,
                              int queue_event)
{
    uint64_t all_ns = 0;

    reader->need_ns /= 2;
    for (size_t i = 0; i < frame->count; i++) {
        const struct task_info *info = &frame->items[i].info;
        const struct reading *readings = frame_readings(frame, i);
        if (!readings || info->kind != TASK_THREAD)
            continue;
        struct thread *thread = thread_table_find(reader->table, info->tid);
        struct last_times now = {readings[EVENT_TASK_CLOCK].value,
                                 queue_event < 0 ? 0 : readings[queue_event].value};
        struct last_times gone = {0},
                          *last = thread ? thread_data(thread, &reader->listener) : &gone;
        uint64_t queued_ns = rise(last->queue_ns, now.queue_ns);
        uint64_t need_ns = queued_ns + rise(last->cpu_ns, now.cpu_ns) / 8;
        *last = now;
        all_ns += queued_ns;
        if (thread && need_ns > reader->need_ns) {
            reader->need_ns = need_ns;
            reader->pid = info->pid;
            reader->tid = info->tid;
        }
    }
    return all_ns;
}

static uint64_t read_swap_ins(void)
{
    char text[8192];
    const char *found =
        procfs_read(text, sizeof text, "/proc/vmstat") ? strstr(text, "\npswpin ") : NULL;

    return found ? strtoull(found + strlen("\npswpin "), NULL, 10) : 0;
}

/* Once the thread has ended, its mask and cgroup stay as they were. */
static void read_host(struct host_reader *reader, struct host_facts *facts)
{
    char membership[sizeof reader->cgroup.membership];
    struct processor_mask allowed;
    uint64_t now_ns = clock_now(), swap_ins = read_swap_ins();

    facts->numbers[HOST_SPAN_NS] = now_ns - reader->read_ns;
    reader->read_ns = now_ns;
    if (!procfs_has_ended(reader->pid, reader->tid)) {
        if (sched_getaffinity(reader->tid, sizeof allowed.sets, allowed.sets) == 0)
            reader->allowed = allowed;
        if (procfs_read(membership, sizeof membership, "/proc/%d/task/%d/cgroup", reader->pid,
                        reader->tid))
            cgroup_reader_follow(&reader->cgroup, membership, "/proc/self/mountinfo");
    }
    processors_read(&reader->processors, "/proc/stat", &reader->allowed, facts);
    cgroup_reader_read(&reader->cgroup, facts);
    facts->numbers[HOST_SWAP_INS] = rise(reader->swap_ins, swap_ins);
    reader->swap_ins = swap_ins;
}

static void on_report(void *context, struct frame *frame)
{
    struct host_reader *reader = context;
    const struct schema *schema = thread_table_chain(reader->table)->schema;
    struct host_facts facts = {0};
    bool is_first = !reader->read_ns;

    if (!schema_counts_kind(schema, GENERIC_WAIT)) {
        reader->read_ns = 0;
        return;
    }
    if (!reader->tid && thread_table_count(reader->table) > 0) {
        reader->pid = thread_info(thread_table_at(reader->table, 0))->pid;
        reader->tid = thread_info(thread_table_at(reader->table, 0))->tid;
    }
    uint64_t queued_ns = weigh_threads(reader, frame, schema_find(schema, "run-queue-wait", 0));
    read_host(reader, &facts);
    /* Other programs matter only while the target waits for a processor. */
    if (is_first || queued_ns > facts.numbers[HOST_SPAN_NS] / 25)
        competitors_scan(&reader->competitors, thread_table_processes(reader->table),
                         &reader->allowed, &facts);
    else
        competitors_free(&reader->competitors);
    if (!is_first && facts.numbers[HOST_ALLOWED])
        frame->host = facts;
}

struct host_reader *host_reader_new(struct thread_table *table)
{
    struct host_reader *reader = mem_alloc(1, sizeof *reader);

    reader->table = table;
    reader->listener = (struct thread_listener){
        .context = reader, .data_size = sizeof(struct last_times), .report = on_report};
    thread_table_listen(table, &reader->listener);
    on_report(reader, thread_table_frame(table));
    return reader;
}

void host_reader_free(struct host_reader *reader)
{
    if (!reader)
        return;
    competitors_free(&reader->competitors);
    free(reader->processors.items);
    free(reader);
}
