/* What the machine did to the target during an interval: processors, quota and memory. */
#ifndef PPTOP_CORE_WHY_HOST_FACTS_H
#define PPTOP_CORE_WHY_HOST_FACTS_H

#include <stddef.h>
#include <stdint.h>

/*
 * "Allowed" processors, and the cgroup, are those of the thread that waited longest for a
 * processor. Times of several processors are summed.
 */
enum host_number {
    /* These add up over intervals. */
    HOST_SPAN_NS,       /* 0 if the host was not read */
    HOST_ALLOWED_NS,    /* all the time of the allowed processors */
    HOST_BUSY_NS,       /* the part in which they ran something */
    HOST_STEAL_NS,      /* the part in which the hypervisor ran something else */
    HOST_OTHER_IDLE_NS, /* idle time of the processors that are not allowed */
    HOST_THROTTLED_NS,
    HOST_PERIODS,
    HOST_THROTTLED_PERIODS,
    HOST_SWAP_INS,      /* pages, on the whole machine */
    HOST_COMPETITOR_NS, /* the real time over which competitors were measured */
    HOST_SUMS,
    /* These are settings. */
    HOST_PROCESSORS = HOST_SUMS,
    HOST_ALLOWED,
    HOST_BY_CPUSET,    /* 1 if the cpuset allows no more than the affinity mask does */
    HOST_QUOTA_KNOWN,  /* 1 if the cgroup could be read */
    HOST_QUOTA_MILLIS, /* thousandths of a processor; 0 for no quota */
    HOST_MEMORY_LIMIT, /* bytes; 0 unless the cgroup is within a tenth of its limit */
    HOST_NUMBERS
};

/* The allowed processors, as "0-3,8"; and the path of the cgroup that has the quota. */
enum host_text { HOST_MASK, HOST_CGROUP, HOST_TEXTS };

/* The keys in a recording: the numbers', then the texts', then NULL. */
extern const char *const host_fact_names[];

enum { HOST_TEXT_MAX = 160, COMPETITOR_NAME_MAX = 16, COMPETITORS_MAX = 8 };

/* The processes of one name, outside the target, that ran on the allowed processors. */
struct competitor {
    char name[COMPETITOR_NAME_MAX];
    int pid; /* 0 if there are several */
    uint64_t cpu_ns;
};

/* Start from all zeroes. */
struct host_facts {
    uint64_t numbers[HOST_NUMBERS];
    char texts[HOST_TEXTS][HOST_TEXT_MAX];
    struct competitor competitors[COMPETITORS_MAX]; /* busiest first */
    size_t competitor_count;
};

/* Cleans the name. When the list is full, the least busy one is dropped. */
void host_facts_add_competitor(struct host_facts *facts, const char *name, int pid,
                               uint64_t cpu_ns);
/* Adds a later interval's facts. The settings become the later one's. */
void host_facts_merge(struct host_facts *facts, const struct host_facts *later);

#endif
