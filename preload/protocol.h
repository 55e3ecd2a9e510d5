/*
 * What pptop and libpptop share. The environment names a System V segment, which needs no
 * descriptor and goes away with its last user; the segment names a socket, to which a thread
 * connects for one message. A *line* is a connection that a process keeps for the greetings of
 * its further threads. pptop trusts nothing that it reads back from either.
 */
#ifndef PPTOP_PRELOAD_PROTOCOL_H
#define PPTOP_PRELOAD_PROTOCOL_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define CHANNEL_VARIABLE "PPTOP_CHANNEL"
#define CHANNEL_MAGIC 0x70707431u /* changes with the layout */

enum {
    CHANNEL_SLOTS_MAX = 240,
    LINE_LEAST_LIMIT = 1024, /* on descriptors, in flight too; below it, there are no lines */
    CHANNEL_THREADS = 16384, /* tables by tid hold it modulo this */
    CHANNEL_FAREWELLS = 4096,
    FAREWELL_PROBES = 3,
    HEAP_PROBES = 8, /* places after its own that a thread's heap figures may have */

    REGIONS_MAX = 256,
    COLLECTIONS_OPEN = 16,
    REGION_GC = 0,
    REGION_PATH_MAX = 128,
    REGION_DEPTH_MAX = 32,
    REGION_EVENTS = 48, /* the first of the schema */
    REGION_SAMPLES = 256,
};

/* A thread's totals since its birth. Times are nanoseconds. */
enum tally {
    TALLY_CPU_TIME,
    TALLY_USER_TIME,
    TALLY_SYSTEM_TIME,
    TALLY_VOLUNTARY,
    TALLY_INVOLUNTARY,
    TALLY_SWITCHES,
    TALLY_MINOR_FAULTS,
    TALLY_MAJOR_FAULTS,
    TALLY_FAULTS,
    TALLY_WAIT_TIME, /* this and the next cost a file of /proc each */
    TALLY_MIGRATIONS,
    TALLIES
};

#define TALLY_BIT(tally) (1U << (tally))

struct tallies {
    uint32_t known; /* TALLY_BITs */
    uint64_t totals[TALLIES];
};

enum measure_source {
    MEASURE_COUNTER,
    MEASURE_TALLY,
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
    uint8_t tally; /* or TALLIES for none */
    uint8_t takes_turns;
};

/* The descriptors that a thread opens for itself, and what its regions read. */
struct recipe {
    uint32_t generation; /* odd while it is being rewritten */
    uint32_t slot_count;
    uint32_t tallies;                /* the TALLY_BITs wanted at exit */
    uint32_t must_wait;              /* pptop has more to open for each thread */
    uint32_t measure_counts[SCOPES]; /* a region reads the first few of a collection's */
    struct measure measures[REGION_EVENTS];
    struct recipe_slot {
        int32_t event;
        int32_t members; /* of the group that it leads, or 0 */
        struct perf_event_attr attr;
    } slots[CHANNEL_SLOTS_MAX];
};

enum message_kind {
    MESSAGE_THREAD, /* these three greet, with the thread's descriptors if it opened any */
    MESSAGE_FORK,
    MESSAGE_EXEC,
    MESSAGE_EXITING,   /* the process is about to take its other threads with it */
    MESSAGE_COUNTERS,  /* asks for the leaders of the thread's groups */
    MESSAGE_COLLECTOR, /* a thread has been given a collector's name */
};

struct message {
    uint64_t secret;
    uint32_t kind;
    uint32_t generation;  /* of the recipe */
    uint32_t was_counted; /* pptop's own counters were open before it ran any of its code */
    uint32_t waits;       /* it runs none of its code until pptop answers */
    uint32_t opens_line;
    int32_t pid, tid;
    int32_t ppid;          /* only from a process that pptop does not count yet */
    uint64_t born_ns;      /* on CLOCK_MONOTONIC */
    struct tallies before; /* at the moment its counters started */
    char name[16];
};

/* A message or its answer, with the descriptors that go with it. */
struct packet {
    struct msghdr header;
    struct iovec body;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(CHANNEL_SLOTS_MAX * sizeof(int))];
};

static inline void packet_make_room(struct packet *packet, void *body, size_t size, size_t fd_count)
{
    packet->body = (struct iovec){body, size};
    packet->header =
        (struct msghdr){.msg_iov = &packet->body,
                        .msg_iovlen = 1,
                        .msg_control = packet->control,
                        .msg_controllen = fd_count ? CMSG_LEN(fd_count * sizeof(int)) : 0};
}

static inline void packet_pack(struct packet *packet, void *body, size_t size, const int *fds,
                               size_t fd_count)
{
    packet_make_room(packet, body, size, fd_count);
    struct cmsghdr *rights = CMSG_FIRSTHDR(&packet->header);
    if (!rights)
        return;
    *rights = (struct cmsghdr){.cmsg_len = packet->header.msg_controllen,
                               .cmsg_level = SOL_SOCKET,
                               .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), fds, fd_count * sizeof *fds);
}

/* Copies out the descriptors that were received, and returns their number. */
static inline size_t packet_unpack(const struct packet *packet, int *fds)
{
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&packet->header);

    if (!rights || rights->cmsg_type != SCM_RIGHTS)
        return 0;
    memcpy(fds, CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
    return (rights->cmsg_len - CMSG_LEN(0)) / sizeof *fds;
}

/* What /proc forgets as soon as a thread has exited. */
struct farewell {
    int32_t tid;      /* written last; 0 once pptop has taken it */
    uint64_t born_ns; /* tells the holders of a tid apart; 0 for the first thread of a process */
    uint64_t exit_ns;
    struct tallies tallies;
    char name[16];
};

/* One thread's allocations. pptop sets `released` when the place may be taken again. */
struct heap {
    _Alignas(64) int32_t tid;
    uint32_t released;
    uint32_t images; /* the execs after which the library was there */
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

/* A collection under way, so that pptop can show it before it ends. */
struct collection {
    int32_t tid;     /* negative while it is being written */
    uint64_t events; /* a bit for each that has a beginning */
    struct amount begin[REGION_EVENTS];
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
    WARNING_UNREACHABLE,
    WARNING_SANDBOX,
    WARNING_OWN_MALLOC,
    WARNINGS
};

struct shared {
    uint32_t magic;
    int32_t observer, root; /* the pids of pptop and of the launched program */
    uint64_t secret;
    struct sockaddr_un address;
    uint32_t follows_threads; /* 0 while inherited counters do the counting */
    uint32_t follows_children;
    uint32_t filtered;    /* pptop runs under seccomp too, so that a filter is no cause for alarm */
    uint32_t stalled;     /* set by a thread that waited in vain, cleared by pptop */
    uint64_t served_ns;   /* when pptop last took a message, on CLOCK_MONOTONIC */
    uint32_t takes_lines; /* pptop has room for another */
    int32_t on_lines;     /* the messages that wait on them */
    uint32_t behind;      /* lines are served first, so they rest until pptop has caught up */

    /* Of all but the first thread of the root, while threads are not followed. */
    uint32_t root_attached;
    uint64_t spawned, departed, departed_totals[TALLIES];

    uint32_t warnings;    /* a bit for each */
    char collectors[512]; /* patterns of thread names, each ending with a NUL */
    struct recipe recipe;
    int32_t counted[CHANNEL_THREADS]; /* the tids that have counters */
    struct farewell farewells[CHANNEL_FAREWELLS];
    struct heap heaps[CHANNEL_THREADS];
    uint64_t guard; /* the secret again, to show a stray write */
    struct collection collections[COLLECTIONS_OPEN];
    uint64_t region_keys[REGIONS_MAX];
    struct region regions[REGIONS_MAX];
};

/* The places that a thread may take lie far apart, as its neighbours tend to end with it. */
static inline struct farewell *shared_farewell(struct shared *shared, int tid, int probe)
{
    return &shared->farewells[(tid + probe * (CHANNEL_FAREWELLS / FAREWELL_PROBES)) %
                              CHANNEL_FAREWELLS];
}

/* The heap figures of a thread that has allocated, or NULL. */
static inline struct heap *shared_heap(struct shared *shared, int tid)
{
    for (int i = 0; i < HEAP_PROBES; i++) {
        struct heap *heap = &shared->heaps[(tid + i) % CHANNEL_THREADS];
        if (__atomic_load_n(&heap->tid, __ATOMIC_ACQUIRE) == tid && !heap->released)
            return heap;
    }
    return 0;
}

#endif
