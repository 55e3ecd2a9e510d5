/*
 * What pptop and libpptop share. The environment names a System V segment, which needs no
 * descriptor and is removed with its last user. A thread posts a message there and waits on a futex
 * until pptop has served it. pptop trusts nothing that it reads back.
 */
#ifndef PPTOP_PRELOAD_PROTOCOL_H
#define PPTOP_PRELOAD_PROTOCOL_H

#include <linux/futex.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

/* ID:SECRET:FILTERED, in hexadecimal. FILTERED is 1 if pptop itself runs under seccomp. */
#define CHANNEL_VARIABLE "PPTOP_CHANNEL"
#define SEGMENT_MAGIC 0x70707432u /* changes with the layout */

enum {
    COUNTERS_MAX = 240, /* of one thread */
    MESSAGES_MAX = 128,
    EXIT_RECORDS = 1024,
    EXIT_RECORD_PROBES = 3,
    HEAPS = 16384,
    HEAP_PROBES = 8,

    REGIONS_MAX = 256,
    COLLECTIONS_OPEN = 16,
    REGION_GC = 0,
    REGION_PATH_MAX = 128,
    REGION_DEPTH_MAX = 32,
    REGION_EVENTS = 48, /* the first of the schema */
    REGION_SAMPLES = 256,
};

/* A thread's totals since its birth that it can read without a file. Times are nanoseconds. */
enum usage_field {
    USAGE_CPU_TIME,
    USAGE_USER_TIME,
    USAGE_SYSTEM_TIME,
    USAGE_VOLUNTARY,
    USAGE_INVOLUNTARY,
    USAGE_SWITCHES,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_FAULTS,
    USAGE_FIELDS
};

#define USAGE_BIT(field) (1U << (field))
#define USAGE_ALL (USAGE_BIT(USAGE_FIELDS) - 1)

struct thread_usage {
    uint32_t known; /* USAGE_BITs */
    uint64_t totals[USAGE_FIELDS];
};

enum measure_source {
    MEASURE_COUNTER,
    MEASURE_USAGE,
    MEASURE_REAL_TIME,
    MEASURE_TICKS,
    MEASURE_UNITS,
    MEASURE_ALLOCATIONS,
    MEASURE_ALLOCATED,
};

enum scope { SCOPE_REGION, SCOPE_GC, SCOPES };

/* How a region gets one event. */
struct measure {
    uint8_t event, source;
    uint8_t usage_field; /* or USAGE_FIELDS for none */
    uint8_t multiplexed;
};

/* What markers read, and how a thread's counters are grouped. */
struct marker_plan {
    uint32_t generation;             /* odd while it is being rewritten */
    uint32_t measure_counts[SCOPES]; /* a region reads the first few of a collection's */
    struct measure measures[REGION_EVENTS];
    uint32_t counter_count;
    struct planned_counter {
        int16_t event;
        uint8_t members; /* of the group that it leads, or 0 */
    } counters[COUNTERS_MAX];
};

/* Times in messages and exit records are on pptop's CLOCK_MONOTONIC. */
struct thread_report {
    uint64_t born_ns; /* tells the holders of a tid apart; 0 for the first thread of a process */
    struct thread_usage usage;
    char name[16];
};

enum message_kind {
    MESSAGE_THREAD_START, /* pptop opens the sender's counters */
    MESSAGE_FORK,         /* the same, from the first thread of a process */
    MESSAGE_EXEC,
    MESSAGE_THREAD_EXIT,  /* pptop reads the sender's files in /proc while they exist */
    MESSAGE_PROCESS_EXIT, /* the same, for all threads of the process */
    MESSAGE_SHARE,        /* pptop sends the leaders of the sender's groups to `address` */
    MESSAGE_READ,         /* pptop reads the sender's counters into its `counter_reading` */
};

/* An abstract socket name, as the kernel assigns it. */
struct address {
    sa_family_t family;
    char name[6];
};

struct message {
    uint32_t kind;
    int32_t pid, tid;
    uint32_t generation; /* of the marker plan */
    struct address address;
    struct thread_report report;
};

/* The low bits of a message's futex word. The bits above them count its uses. */
enum message_state { STATE_FREE, STATE_WRITING, STATE_WAITING, STATE_ABANDONED, STATE_MASK = 3 };

/* What /proc forgets as soon as a thread has exited. */
struct exit_record {
    int32_t tid; /* negative while it is being written; 0 once pptop has taken it */
    uint64_t exit_ns;
    struct thread_report report;
};

/* One thread's allocations. pptop sets `released` when the place may be taken again. */
struct heap {
    _Alignas(64) int32_t tid;
    uint32_t released;
    uint32_t images; /* the execs after which the library was loaded */
    uint64_t allocations, bytes;
    uint64_t peak_bytes; /* of the process, with its first thread */
};

/* Over all the finished calls. The odd encodings make all zeroes mean "none yet". */
struct region_sums {
    uint64_t value, enabled, running, missed_calls;
    uint64_t first_plus_one, least_inverted, most;
};

struct region {
    uint32_t named;
    char path[REGION_PATH_MAX];
    uint64_t begun, calls; /* of the additions to `sums` */
    struct region_sums sums[REGION_EVENTS];
    uint64_t samples_plus_one[REGION_EVENTS][REGION_SAMPLES];
};

struct amount {
    uint64_t value, enabled, running;
};

/* One thread's counters at one moment, by event. */
struct counter_reading {
    int32_t tid;     /* negative while it is being written */
    uint64_t events; /* a bit for each that was read */
    struct amount amounts[REGION_EVENTS];
};

enum warning {
    WARNING_UNBALANCED,
    WARNING_NO_NAME,
    WARNING_LONG_NAME,
    WARNING_TOO_MANY,
    WARNING_TOO_DEEP,
    WARNING_FORK_INSIDE,
    WARNING_EXIT_INSIDE,
    WARNING_NO_COUNTERS,
    WARNING_NO_MEMORY,
    WARNING_PID_NAMESPACE,
    WARNING_SANDBOX,
    WARNING_RACE_DETECTOR,
    WARNING_OWN_MALLOC,
    WARNINGS
};

/* The part that every process maps. */
struct segment {
    uint32_t magic;
    int32_t observer, root; /* the pids of pptop and of the launched program */
    uint64_t secret;
    struct address address;   /* from which pptop sends descriptors */
    uint32_t follows_threads; /* 0 while inherited counters do the counting */
    uint32_t follows_children, counts_heaps;
    uint32_t wants_usage, wants_files; /* of exiting threads; only /proc has the latter */
    uint32_t brief_ns;  /* a thread that lives for less does not wait for the files */
    uint32_t stalled;   /* set by a thread that waited in vain, cleared by pptop */
    uint32_t posted;    /* counts the messages; pptop waits on it */
    uint32_t expecting; /* 1 while pptop waits on this instead, for a thread that it knows of */
    uint32_t warnings;  /* a bit for each */
    uint64_t served_ns; /* when pptop last answered */
    uint32_t message_states[MESSAGES_MAX];
    struct marker_plan plan;
    struct message messages[MESSAGES_MAX];
    struct exit_record exit_records[EXIT_RECORDS];
    struct counter_reading requested[COLLECTIONS_OPEN];   /* by tid, modulo their number */
    struct counter_reading collections[COLLECTIONS_OPEN]; /* the beginnings of unfinished ones */
    uint64_t region_keys[REGIONS_MAX];
    uint64_t guard; /* the secret again, to reveal a stray write */
};

/* mlockall charges for every mapped page, so a process maps the other parts only as it uses them.
 */
struct whole_segment {
    struct segment head;
    struct heap heaps[HEAPS];
    struct region regions[REGIONS_MAX];
};

static inline void futex_wait(uint32_t *word, uint32_t value, long timeout_ns)
{
    syscall(SYS_futex, word, FUTEX_WAIT, value, &(struct timespec){.tv_nsec = timeout_ns}, 0, 0);
}

static inline void futex_wake(uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX, 0, 0, 0);
}

/* The places that a thread may take lie far apart, as its neighbours tend to exit with it. */
static inline struct exit_record *exit_record_place(struct segment *segment, int tid, int probe)
{
    return &segment
                ->exit_records[(tid + probe * (EXIT_RECORDS / EXIT_RECORD_PROBES)) % EXIT_RECORDS];
}

/* The heap figures of a thread that has allocated, or NULL. */
static inline struct heap *heap_find(struct heap *heaps, int tid)
{
    for (int i = 0; i < HEAP_PROBES; i++) {
        struct heap *heap = &heaps[(tid + i) % HEAPS];
        if (__atomic_load_n(&heap->tid, __ATOMIC_ACQUIRE) == tid && !heap->released)
            return heap;
    }
    return 0;
}

#endif
