/* One processor's ring of samples. */
#ifndef PPTOP_BACKENDS_PERF_SAMPLE_RING_H
#define PPTOP_BACKENDS_PERF_SAMPLE_RING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* PERF_SAMPLE_PERIOD and the user's registers and stack may be added. */
#define SAMPLE_RING_FIELDS (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID)

enum { SAMPLE_RECORD_WORDS = 8192 };

/* Pointers are valid until the next record is taken. */
struct sampling_record {
    enum {
        SAMPLING_SAMPLE,
        SAMPLING_MAPPED,
        SAMPLING_BIRTH,
        SAMPLING_EXEC,
        SAMPLING_LOST,
        SAMPLING_THROTTLED,
        SAMPLING_OTHER
    } kind;
    int pid, tid;
    int parent;      /* of a birth: the process of the creator */
    uint64_t amount; /* a sample's nanoseconds or events; the number of records lost */
    /* A sample. */
    uint32_t attachment; /* the number of the one that the thread has, or has inherited */
    bool in_kernel;
    uint64_t ip;
    const uint64_t *registers; /* NULL unless it is of a 64-bit program */
    const unsigned char *stack;
    size_t stack_size;
    /* A mapping. */
    uint64_t start, size, offset, inode;
    const char *path;
};

struct sample_ring {
    int fd, cpu;
    struct perf_event_mmap_page *page;
    size_t size;         /* of its data; a power of two */
    uint64_t head, tail; /* the kernel's tail follows once a record has been used */
    bool was_full;
};

/* False, with errno set, on failure. */
bool sample_ring_open(struct sample_ring *ring, int cpu, size_t size);
void sample_ring_close(struct sample_ring *ring);
/* Takes the kernel's head. */
void sample_ring_begin(struct sample_ring *ring, size_t record_size);
/* Of the next record; UINT64_MAX if there is none. */
uint64_t sample_ring_time(const struct sample_ring *ring);
/*
 * Takes the next record of events with those attributes; one that wraps around is copied to
 * `spare`. Returns a sample's event id.
 */
uint64_t sample_ring_take(struct sample_ring *ring, const struct perf_event_attr *attr,
                          uint64_t spare[SAMPLE_RECORD_WORDS], struct sampling_record *record);
/* Lets the kernel overwrite what has been taken. */
void sample_ring_release(struct sample_ring *ring);

#endif
