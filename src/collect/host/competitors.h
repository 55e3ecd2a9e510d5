/* The programs outside the target that use its processors. */
#ifndef PPTOP_COLLECT_HOST_COMPETITORS_H
#define PPTOP_COLLECT_HOST_COMPETITORS_H

#include "collect/host/processors.h"
#include "collect/threads/process_list.h"
#include "core/key_map.h"

/* Start from all zeroes. */
struct competitors {
    struct key_map places; /* in `cpu_ns`, from 1, by pid */
    uint64_t *cpu_ns;
    uint64_t scanned_ns, next_ns; /* on CLOCK_MONOTONIC */
};

/*
 * Reads every process's CPU clock, unless that would be too expensive so soon, and adds those that
 * ran since the scan before.
 */
void competitors_scan(struct competitors *competitors, const struct process_list *targets,
                      const struct processor_mask *allowed, struct host_facts *facts);
/* Forgets the last scan. It stays usable. */
void competitors_free(struct competitors *competitors);

#endif
