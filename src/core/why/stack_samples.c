#include "core/why/stack_samples.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

void stack_samples_add(struct stack_samples *samples, const struct stack_sample *sample)
{
    uint64_t key = (sample->task * STACKS_MAX + sample->stack) * 2 + sample->blocked;
    uint32_t number = key_map_get(&samples->index, key);

    /* Two tasks share a key only if their ids are 2^43 apart. */
    if (number && samples->items[number - 1].task == sample->task) {
        samples->items[number - 1].weight += sample->weight;
        samples->items[number - 1].count += sample->count;
        return;
    }
    *LIST_PUSH(samples) = *sample;
    key_map_set(&samples->index, key, (uint32_t)samples->count);
}

void stack_samples_merge(struct stack_samples *samples, const struct stack_samples *more)
{
    if (more->table)
        samples->table = more->table;
    if (more->sampling.hz) {
        samples->sampling.hz = more->sampling.hz;
        memcpy(samples->sampling.event, more->sampling.event, sizeof more->sampling.event);
    }
    samples->sampling.lost += more->sampling.lost;
    samples->sampling.throttled += more->sampling.throttled;
    for (size_t i = 0; i < more->count; i++)
        stack_samples_add(samples, &more->items[i]);
}

struct stack_samples stack_samples_copy(const struct stack_samples *samples)
{
    struct stack_samples copy = {.table = samples->table, .sampling = samples->sampling};

    copy.count = copy.capacity = samples->count;
    if (copy.count > 0)
        copy.items = memcpy(mem_resize(NULL, copy.count, sizeof *copy.items), samples->items,
                            copy.count * sizeof *copy.items);
    return copy;
}

void stack_samples_clear(struct stack_samples *samples)
{
    samples->count = 0;
    samples->sampling = (struct sampling){0};
    key_map_free(&samples->index);
}

void stack_samples_free(struct stack_samples *samples)
{
    free(samples->items);
    key_map_free(&samples->index);
    *samples = (struct stack_samples){0};
}
