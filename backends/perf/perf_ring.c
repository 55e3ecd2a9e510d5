#include "backends/perf/perf_ring.h"

#include "core/text.h"

#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

union raw_record {
    struct perf_event_header header;
    struct {
        struct perf_event_header header;
        uint32_t pid, ppid, tid, ptid;
        uint64_t time;
    } fork;
    struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        char name[16];
    } comm;
};

void perf_ring_configure(struct perf_event_attr *leader)
{
    leader->task = leader->comm = leader->comm_exec = 1;
    leader->watermark = 1;
    leader->wakeup_watermark = 1;
}

static size_t page_size(void)
{
    return (size_t)getpagesize();
}

struct perf_event_mmap_page *perf_ring_map(int fd)
{
    void *ring = mmap(NULL, 2 * page_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    return ring == MAP_FAILED ? NULL : ring;
}

void perf_ring_unmap(struct perf_event_mmap_page *ring)
{
    if (ring)
        munmap(ring, 2 * page_size());
}

static void copy_out(const struct perf_event_mmap_page *ring, void *to, size_t size)
{
    const char *data = (const char *)ring + page_size();
    size_t start = ring->data_tail % page_size();
    size_t first = size < page_size() - start ? size : page_size() - start;

    memcpy(to, data + start, first);
    memcpy((char *)to + first, data, size - first);
}

static void translate(const union raw_record *raw, struct record *record)
{
    *record = (struct record){.kind = RECORD_OTHER};
    if (raw->header.type == PERF_RECORD_FORK) {
        record->kind = RECORD_BIRTH;
        record->pid = (int)raw->fork.pid;
        record->tid = (int)raw->fork.tid;
        record->clock_ns = raw->fork.time;
    } else if (raw->header.type == PERF_RECORD_COMM) {
        record->kind = raw->header.misc & PERF_RECORD_MISC_COMM_EXEC ? RECORD_EXEC : RECORD_NAME;
        record->pid = (int)raw->comm.pid;
        record->tid = (int)raw->comm.tid;
        text_copy(record->name, sizeof record->name, raw->comm.name);
    }
}

bool perf_ring_next(struct perf_event_mmap_page *ring, struct record *record)
{
    uint64_t waiting = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE) - ring->data_tail;
    union raw_record raw = {0};

    if (waiting == 0)
        return false;
    copy_out(ring, &raw.header, sizeof raw.header);
    if (raw.header.size < sizeof raw.header)
        return false;
    copy_out(ring, &raw, raw.header.size < sizeof raw ? raw.header.size : sizeof raw);
    __atomic_store_n(&ring->data_tail, ring->data_tail + raw.header.size, __ATOMIC_RELEASE);
    translate(&raw, record);
    /* The kernel reports a loss only with the next record, which may never come. */
    record->after_loss =
        raw.header.type == PERF_RECORD_LOST || waiting + 2 * sizeof raw >= page_size();
    return true;
}

bool perf_ring_tells_switches(int own_fd)
{
    struct perf_event_mmap_page *ring = perf_ring_map(own_fd);
    bool changed = false;

    /* So short a sleep may be over before the thread has left the processor. */
    for (int attempt = 0; ring && !changed && attempt < 4; attempt++) {
        uint32_t before = __atomic_load_n(&ring->lock, __ATOMIC_ACQUIRE);
        nanosleep(&(struct timespec){.tv_nsec = 20000L << (2 * attempt)}, NULL);
        changed = __atomic_load_n(&ring->lock, __ATOMIC_ACQUIRE) != before;
    }
    perf_ring_unmap(ring);
    return changed;
}
