/* Identifies the processor that pptop runs on. */
#ifndef PPTOP_BACKENDS_NAMES_THIS_PROCESSOR_H
#define PPTOP_BACKENDS_NAMES_THIS_PROCESSOR_H

#include "core/events/processor.h"

/* PERF_CPUID replaces the ID, as in perf. Without it, an x86 machine with no PMU gets no ID. */
bool this_processor(struct processor_model *processor, struct error *error);

#endif
