/* Reads one of callgrind's output files: what one thread did since the dump before. */
#ifndef PPTOP_BACKENDS_SIM_CALLGRIND_DUMP_H
#define PPTOP_BACKENDS_SIM_CALLGRIND_DUMP_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Named after callgrind's events: I and D are the first-level caches, and L the last level. */
enum cost {
    COST_IR,
    COST_DR,
    COST_DW,
    COST_I1MR,
    COST_D1MR,
    COST_D1MW,
    COST_ILMR,
    COST_DLMR,
    COST_DLMW,
    COST_BC,
    COST_BCM,
    COST_BI,
    COST_BIM,
    COSTS
};

struct dump {
    int pid;
    uint64_t part;   /* from 1, and again from 1 after a fork or an exec */
    uint64_t thread; /* Valgrind's number, which a later thread may get again */
    char program[64];
    enum { DUMP_BEFORE_FORK, DUMP_BEFORE_EXEC, DUMP_AT_EXIT } trigger;
    bool continues_calls; /* it starts inside functions that were called before */
    bool starts_threads;
    uint64_t costs[COSTS];
};

/* Gets the instructions of a function itself, perhaps in several portions. */
typedef void function_visitor(void *context, const char *name, const char *module,
                              uint64_t instructions);

/* False if the file is not whole. */
bool dump_read(FILE *file, struct dump *dump, function_visitor *visit, void *context);

#endif
