#include "backends/perf/sample_ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

bool sample_ring_open(struct sample_ring *ring, int cpu, size_t size)
{
    /* An event of pptop's own holds the ring, so that it outlives any thread of the target. */
    struct perf_event_attr holder = {.type = PERF_TYPE_SOFTWARE,
                                     .size = sizeof holder,
                                     .config = PERF_COUNT_SW_DUMMY,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1,
                                     .disabled = 1,
                                     .watermark = 1,
                                     .wakeup_watermark = (uint32_t)(size / 2),
                                     .use_clockid = 1,
                                     .clockid = CLOCK_MONOTONIC};
    int fd = (int)syscall(SYS_perf_event_open, &holder, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0)
        return false;
    void *page =
        mmap(NULL, size + (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED) {
        close(fd);
        errno = ENOMEM;
        return false;
    }
    *ring = (struct sample_ring){.fd = fd, .cpu = cpu, .page = page, .size = size};
    return true;
}

void sample_ring_close(struct sample_ring *ring)
{
    munmap(ring->page, ring->size + (size_t)getpagesize());
    close(ring->fd);
}

void sample_ring_begin(struct sample_ring *ring, size_t record_size)
{
    ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    if (ring->head != ring->tail)
        ring->was_full = ring->head - ring->tail + record_size >= ring->size;
}

/* Records are made of whole words, so a word never wraps around. */
static const uint64_t *word_at(const struct sample_ring *ring, uint64_t position)
{
    return (const uint64_t *)((const char *)ring->page + getpagesize() +
                              (position & (ring->size - 1)));
}

static struct perf_event_header next_header(const struct sample_ring *ring)
{
    struct perf_event_header header;

    memcpy(&header, word_at(ring, ring->tail), sizeof header);
    return header;
}

uint64_t sample_ring_time(const struct sample_ring *ring)
{
    if (ring->tail >= ring->head)
        return UINT64_MAX;
    struct perf_event_header header = next_header(ring);
    /* Any other record ends with its thread, time and id. */
    return *word_at(ring, ring->tail + (header.type == PERF_RECORD_SAMPLE ? 24 : header.size - 16));
}

static void take_ids(const uint64_t *word, int *first, int *second)
{
    uint32_t ids[2];

    memcpy(ids, word, sizeof ids);
    *first = (int)ids[0];
    *second = (int)ids[1];
}

static uint64_t take_sample(const uint64_t *words, const struct perf_event_attr *attr,
                            struct sampling_record *record)
{
    uint64_t id = words[3];

    record->ip = words[0];
    take_ids(&words[1], &record->pid, &record->tid);
    words += 4;
    record->amount = attr->sample_type & PERF_SAMPLE_PERIOD ? *words++ : attr->sample_period;
    uint64_t abi = attr->sample_regs_user ? *words++ : PERF_SAMPLE_REGS_ABI_NONE;
    if (abi != PERF_SAMPLE_REGS_ABI_64)
        return id;
    record->registers = words;
    words += __builtin_popcountll(attr->sample_regs_user);
    /* The size of the space, the bytes, and how many of them could be read. */
    if (words[0] > 0) {
        record->stack = (const unsigned char *)&words[1];
        record->stack_size = words[1 + words[0] / sizeof *words];
    }
    return id;
}

static void take_other(const struct perf_event_header *header, const uint64_t *words,
                       struct sampling_record *record)
{
    int creator;

    take_ids(&words[0], &record->pid, &record->tid);
    if (header->type == PERF_RECORD_MMAP2) {
        record->kind = SAMPLING_MAPPED;
        record->start = words[1];
        record->size = words[2];
        record->offset = words[3];
        record->inode = words[5];
        record->path = (const char *)&words[8];
    } else if (header->type == PERF_RECORD_FORK) {
        record->kind = SAMPLING_BIRTH;
        record->parent = record->tid;
        take_ids(&words[1], &record->tid, &creator);
    } else if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC) {
        record->kind = SAMPLING_EXEC;
    } else if (header->type == PERF_RECORD_LOST) {
        record->kind = SAMPLING_LOST;
        record->amount = words[1];
    } else if (header->type == PERF_RECORD_THROTTLE) {
        record->kind = SAMPLING_THROTTLED;
    }
}

uint64_t sample_ring_take(struct sample_ring *ring, const struct perf_event_attr *attr,
                          uint64_t spare[SAMPLE_RECORD_WORDS], struct sampling_record *record)
{
    struct perf_event_header header = next_header(ring);
    const uint64_t *words = word_at(ring, ring->tail);
    size_t before_end = ring->size - (ring->tail & (ring->size - 1));

    if (header.size > before_end) {
        memcpy(spare, words, before_end);
        memcpy((char *)spare + before_end, word_at(ring, 0), header.size - before_end);
        words = spare;
    }
    ring->tail = header.size ? ring->tail + header.size : ring->head;
    if (header.type != PERF_RECORD_SAMPLE) {
        *record = (struct sampling_record){.kind = SAMPLING_OTHER};
        take_other(&header, words + 1, record);
        return 0;
    }
    *record = (struct sampling_record){.kind = SAMPLING_SAMPLE,
                                       .in_kernel = !attr->exclude_kernel &&
                                                    (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
                                                        PERF_RECORD_MISC_USER};
    return take_sample(words + 1, attr, record);
}

void sample_ring_release(struct sample_ring *ring)
{
    __atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}
