/* Measures what an empty region costs here, by launching pptop itself as a marked program. */
#ifndef PPTOP_COLLECT_LAUNCH_MARKER_COST_H
#define PPTOP_COLLECT_LAUNCH_MARKER_COST_H

#include "core/error.h"

/* The argument that makes pptop run marker_cost_child, and nothing else. */
#define MARKER_COST_ARGUMENT "--empty-regions"

int marker_cost_child(void);
/* In nanoseconds: what a begin and end pair takes, and how much of that the region shows. */
bool marker_cost_measure(double *pair_ns, double *inside_ns, struct error *error);

#endif
