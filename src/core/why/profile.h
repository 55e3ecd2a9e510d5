/* Stack samples added up: by function, by caller and callee, by line, and as a tree. */
#ifndef PPTOP_CORE_WHY_PROFILE_H
#define PPTOP_CORE_WHY_PROFILE_H

#include "core/why/stack_samples.h"

/* Start from all zeroes, and add the samples of the threads and intervals that are wanted. */
struct profile {
    struct stack_samples stacks; /* of all those threads together: each item's task is 0 */
    uint64_t weight;             /* the whole that shares are of */
    uint64_t blocked, kernel, not_sampled; /* parts of the weight */
    uint64_t samples;
    uint64_t cut_short; /* samples */
};

typedef bool sample_filter(void *context, const struct stack_sample *sample);

/* Those that `wanted` accepts; all if it is NULL. Lost samples belong to no thread: all count. */
void profile_add(struct profile *profile, const struct stack_samples *samples,
                 sample_filter *wanted, void *context);
/* 0 for an empty profile. */
double profile_pct(const struct profile *profile, uint64_t weight);
void profile_free(struct profile *profile);

struct function_share {
    uint32_t function;
    uint64_t self, total; /* weights; a recursive function counts once for each sample */
    uint64_t blocked;     /* the part of `total` */
    uint64_t self_samples, total_samples;
    uint32_t hottest_frame; /* its line with the most self weight, or else the most total weight */
};

/* The caller frees `items`. */
struct function_shares {
    struct function_share *items;
    size_t count, capacity;
};

/*
 * By falling self weight, then total weight, then name. What a function has inlined from another
 * source file is part of its own self weight.
 */
struct function_shares profile_functions(const struct profile *profile);
/*
 * Those that call `function` directly, or that it calls, by falling `total`: the weight of the
 * samples that have that call. `self` is the part in which the callee of the two is innermost.
 */
struct function_shares profile_callers(const struct profile *profile, uint32_t function);
struct function_shares profile_callees(const struct profile *profile, uint32_t function);

/* The calls of one function along one path from the root. Links are indexes; 0 is none. */
struct call_node {
    uint32_t function;
    uint32_t parent, first_child, next_sibling; /* siblings are in the order of their names */
    uint32_t depth;                             /* 0 for the root */
    uint64_t self, total, blocked;              /* weights; `blocked` is a part of `total` */
    uint64_t start;                             /* the weight to its left in a flame graph */
};

/* The first item is the root, with the function STACK_NONE. The caller frees `items`. */
struct call_tree {
    struct call_node *items;
    size_t count, capacity;
};

struct call_tree profile_tree(const struct profile *profile);

#endif
