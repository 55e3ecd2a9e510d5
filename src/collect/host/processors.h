/* How the machine's processors spent their time, from /proc/stat. */
#ifndef PPTOP_COLLECT_HOST_PROCESSORS_H
#define PPTOP_COLLECT_HOST_PROCESSORS_H

#include "core/why/host_facts.h"

#include <sched.h>

/* Linux's highest NR_CPUS. */
enum { PROCESSORS_MAX = 8192 };

struct processor_mask {
    cpu_set_t sets[PROCESSORS_MAX / CPU_SETSIZE];
};

#define PROCESSOR_IN(number, mask) CPU_ISSET_S(number, sizeof(mask)->sets, (mask)->sets)

/* Start from all zeroes; the caller frees `items`. By processor number, in clock ticks. */
struct processor_times {
    struct processor_time {
        uint64_t idle, steal;
    } * items;
    size_t count, capacity;
};

/* Sets the facts of processors since the last call, which was HOST_SPAN_NS ago. */
void processors_read(struct processor_times *times, const char *path,
                     const struct processor_mask *allowed, struct host_facts *facts);

#endif
