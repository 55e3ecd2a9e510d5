/*
 * What pptop and libpptop share. The environment names a System V segment, which needs no
 * descriptor and goes away with its last user; the segment names a socket, to which a thread
 * connects for one message. pptop trusts nothing that it reads back from either.
 */
#ifndef PPTOP_PRELOAD_PROTOCOL_H
#define PPTOP_PRELOAD_PROTOCOL_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/un.h>

#define CHANNEL_VARIABLE "PPTOP_CHANNEL"
#define CHANNEL_MAGIC 0x70707430u /* changes with the layout */

enum {
    CHANNEL_SLOTS_MAX = 240,
    CHANNEL_THREADS = 16384, /* tables by tid hold it modulo this */
    CHANNEL_FAREWELLS = 4096,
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

/* The descriptors that a thread opens for itself. */
struct recipe {
    uint32_t generation; /* odd while it is being rewritten */
    uint32_t slot_count;
    uint32_t tallies;   /* the TALLY_BITs wanted at exit */
    uint32_t must_wait; /* pptop has more to open for each thread */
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
    MESSAGE_EXITING, /* the process is about to take its other threads with it */
};

struct message {
    uint64_t secret;
    uint32_t kind;
    uint32_t generation;  /* of the recipe */
    uint32_t was_counted; /* pptop's own counters were open before it ran any of its code */
    uint32_t waits;       /* it runs none of its code until pptop answers */
    int32_t pid, tid, ppid;
    uint64_t born_ns;      /* on CLOCK_MONOTONIC */
    struct tallies before; /* at the moment its counters started */
    char name[16];
};

/* What /proc forgets as soon as a thread has exited. */
struct farewell {
    int32_t tid; /* written last */
    uint64_t exit_ns;
    struct tallies tallies;
    char name[16];
};

struct shared {
    uint32_t magic;
    int32_t observer, root; /* the pids of pptop and of the launched program */
    uint64_t secret;
    struct sockaddr_un address;
    uint32_t follows_threads; /* 0 while inherited counters do the counting */
    uint32_t follows_children;
    uint32_t filtered; /* pptop runs under seccomp too, so that a filter is no cause for alarm */
    uint32_t stalled;  /* set by a thread that waited in vain, cleared by pptop */

    /* Of all but the first thread of the root, while threads are not followed. */
    uint32_t root_attached;
    uint64_t spawned, departed, departed_totals[TALLIES];

    struct recipe recipe;
    int32_t counted[CHANNEL_THREADS]; /* the tids that have counters */
    struct farewell farewells[CHANNEL_FAREWELLS];
};

#endif
