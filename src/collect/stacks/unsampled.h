/* Accounts for the CPU time of a thread that its samples do not stand for. */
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
    uint64_t
        unfinished_ns; /* the most that a thread's events have counted towards their next samples */
};

struct unsampled {
    uint64_t kernel_ns;
    uint64_t not_sampled_ns;
    uint64_t unexplained_ns; /* at its end: the time of lost samples, or stolen by a hypervisor */
};

/* The parts that are new since the last call. */
struct unsampled unsampled_take(struct time_account *account, const struct sampling_facts *facts);

#endif
