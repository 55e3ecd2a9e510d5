/* Hands perf_event's samples, and its news of mappings and processes, to the unwinder. */
#ifndef PPTOP_COLLECT_STACKS_SAMPLE_UNWIND_H
#define PPTOP_COLLECT_STACKS_SAMPLE_UNWIND_H

#include "backends/perf/perf_sampling.h"
#include "collect/stacks/unwinder.h"

/* The registers that a sample must have, as perf_event numbers them. */
uint64_t sample_registers_wanted(void);
/* Returns the stack of a sample, and STACK_NONE for any other record. */
uint32_t sample_unwind(struct unwinder *unwinder, const struct sampling_record *record);

#endif
