/* The instructions of each function in simulated runs, and where two sets of runs differ. */
#ifndef PPTOP_CORE_BENCH_FUNCTION_COSTS_H
#define PPTOP_CORE_BENCH_FUNCTION_COSTS_H

#include "core/why/stack_samples.h"

/* Start from all zeroes. */
struct function_costs {
    struct stack_table *table;
    struct stack_samples sums; /* over all runs; each stack is one function, known by its name */
};

void function_costs_add(struct function_costs *costs, const struct stack_samples *run);
void function_costs_free(struct function_costs *costs);

/* The means of a run. */
struct function_change {
    const char *name;
    double before, now;
};

/* Fills `changes` with those that rose most, in falling order. Returns their number. */
size_t function_costs_risen(struct function_costs *before, size_t runs_before,
                            const struct function_costs *now, size_t runs_now,
                            struct function_change *changes, size_t room);

#endif
