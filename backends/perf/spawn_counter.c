/*
 * An inherited event writes a record at each birth and exit, and needs a ring for each processor.
 * The rings are paused: the kernel drops every record and counts those, so nobody has to be woken.
 */
#include "backends/perf/perf.h"
#include "backends/perf/perf_ring.h"
#include "core/memory.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct spawn_counter {
    size_t count;
    struct {
        int fd;
        struct perf_event_mmap_page *ring;
    } cpus[];
};

static void spawn_counter_close(struct spawn_counter *counter)
{
    for (size_t cpu = 0; cpu < counter->count; cpu++) {
        perf_ring_unmap(counter->cpus[cpu].ring);
        close(counter->cpus[cpu].fd);
    }
    free(counter);
}

/* Needs Linux 6.0. */
static struct spawn_counter *spawn_counter_open(int pid)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attr,
                                         .config = PERF_COUNT_SW_DUMMY,
                                         .read_format = FORMAT_LOST,
                                         .inherit = 1,
                                         .task = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    size_t cpus = (size_t)sysconf(_SC_NPROCESSORS_CONF);
    struct spawn_counter *counter = mem_alloc(1, sizeof *counter + cpus * sizeof *counter->cpus);

    for (size_t cpu = 0; cpu < cpus; cpu++) {
        int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        counter->cpus[counter->count++].fd = fd;
        counter->cpus[cpu].ring = perf_ring_map(fd);
        if (ioctl(fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1) != 0) {
            spawn_counter_close(counter);
            return NULL;
        }
    }
    return counter;
}

static uint64_t count_records(const struct spawn_counter *counter)
{
    uint64_t records = 0, data[2]; /* the event's value, and its lost records */

    for (size_t cpu = 0; cpu < counter->count; cpu++)
        records += read(counter->cpus[cpu].fd, data, sizeof data) == sizeof data ? data[1] : 0;
    return records;
}

static bool spawn_counter_read(const struct spawn_counter *counter, uint64_t *count)
{
    if (poll(&(struct pollfd){.fd = counter->cpus[0].fd}, 1, 0) != 1)
        return false;
    /* Two for each task that was started, and one for the program's own exit. */
    uint64_t records = count_records(counter);
    *count = records / 2;
    return records % 2 == 1;
}

static bool spawn_counter_is_expensive(const struct spawn_counter *counter, uint64_t elapsed_ns)
{
    /* Each new task copies and frees an event for each processor. */
    enum { FEW_CPUS = 4, NS_PER_RECORD_AND_CPU = 1000, ALLOWED_NS = 2000000 };

    return counter->count > FEW_CPUS &&
           count_records(counter) * counter->count * NS_PER_RECORD_AND_CPU >
               ALLOWED_NS + elapsed_ns / 100;
}

const struct spawn_counter_ops perf_spawn_counter = {
    spawn_counter_open, spawn_counter_read, spawn_counter_is_expensive, spawn_counter_close};
