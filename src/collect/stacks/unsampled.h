/* Accounts for the CPU time, or the events, that samples do not stand for. */
#ifndef PPTOP_COLLECT_STACKS_UNSAMPLED_H
#define PPTOP_COLLECT_STACKS_UNSAMPLED_H

#include <stdbool.h>
#include <stdint.h>

/* All times are nanoseconds since the thread's sampling began. */
struct time_account {
    uint64_t cpu_ns;
    uint64_t system_ns; /* as last read from /proc */
    bool system_is_current;
    uint64_t shown_ns;  /* in samples, and in the parts returned so far */
    uint64_t kernel_ns; /* the part of that */
    bool missed_start;  /* it has had no events for some of the time since the last call */
    bool began_midway;  /* `cpu_ns` also has time from before sampling was turned on */
    bool ended;
};

struct sampling_facts {
    bool sees_kernel;
    bool has_losses;
    uint64_t unfinished_ns; /* the most that a thread has run towards its next samples */
};

struct unsampled {
    uint64_t kernel_ns;
    uint64_t not_sampled_ns;
    uint64_t unexplained_ns; /* at its end: the time of lost samples, or stolen by a hypervisor */
};

/* The parts that are new since the last call. */
struct unsampled unsampled_take(struct time_account *account, const struct sampling_facts *facts);

/* Of all threads, since sampling began. Weights are nanoseconds or events. */
struct sample_account {
    uint64_t samples, weight;
    uint64_t not_sampled;   /* the weight returned so far */
    uint64_t reported_lost; /* by the kernel, which does so only with a ring's next record */
    uint64_t counted_lost;  /* by the events, which are read at the end; 0 before Linux 6.0 */
    uint64_t inferred_lost; /* from the weight that is missing while a ring is full */
    uint64_t shown_lost;
};

/* The samples lost since the last call. A loss that is known in several ways counts once. */
uint64_t unsampled_take_lost(struct sample_account *account);
/*
 * The events among the `counted` that no sample stands for, and that were not returned before. With
 * a full ring, they count as lost samples.
 */
uint64_t unsampled_take_events(struct sample_account *account, uint64_t counted, bool ring_is_full);

#endif
