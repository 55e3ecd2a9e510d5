/* Stack samples, as a frame and an interval carry them. */
#ifndef PPTOP_CORE_WHY_STACK_SAMPLES_H
#define PPTOP_CORE_WHY_STACK_SAMPLES_H

#include "core/why/stack_table.h"

/* All the samples of one thread with one stack. */
struct stack_sample {
    uint64_t task;   /* its task_info's id */
    uint64_t weight; /* nanoseconds, or events if another event than time is sampled */
    uint32_t stack;
    uint32_t count; /* 0 for time that was measured but not sampled, such as the kernel's */
    bool blocked;   /* the weight is time off the processor */
};

enum { SAMPLED_EVENT_MAX = 64 };

/* How the samples of running threads were taken. All zeroes while none are. */
struct sampling {
    uint32_t hz;
    char event[SAMPLED_EVENT_MAX]; /* "" for time */
    uint64_t lost;                 /* samples for which a ring had no room */
    uint64_t throttled;            /* times that the kernel paused the sampling */
};

/* Start from all zeroes. In a frame or an interval, only what is new since the one before. */
struct stack_samples {
    const struct stack_table *table; /* NULL if nothing has ever been sampled */
    struct sampling sampling;
    struct stack_sample *items;
    size_t count, capacity;
    struct key_map index;
};

/* Adds to the item with the same task, stack and state, if there is one. */
void stack_samples_add(struct stack_samples *samples, const struct stack_sample *sample);
/* Adds all of `more`, with its losses. Takes over its table, rate and event where it has them. */
void stack_samples_merge(struct stack_samples *samples, const struct stack_samples *more);
/* A copy without spare room or an index, and so only to be read. */
struct stack_samples stack_samples_copy(const struct stack_samples *samples);
/* Leaves no samples and no sampling; keeps the table. */
void stack_samples_clear(struct stack_samples *samples);
void stack_samples_free(struct stack_samples *samples);

#endif
