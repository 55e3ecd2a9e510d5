#include "core/bench/function_costs.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

/* Without the module, since two builds of a program often have different names. */
static uint32_t stack_named(struct function_costs *costs, const char *name)
{
    if (!costs->table)
        costs->table = stack_table_new();
    uint32_t frame = stack_table_frame(costs->table, &(struct frame_name){.function = name});
    return stack_table_stack(costs->table, &frame, 1, true);
}

void function_costs_add(struct function_costs *costs, const struct stack_samples *run)
{
    for (size_t i = 0; i < run->count; i++) {
        uint32_t stack = stack_named(costs, stack_function(run->table, run->items[i].stack)->name);
        stack_samples_add(&costs->sums,
                          &(struct stack_sample){.weight = run->items[i].weight, .stack = stack});
    }
}

void function_costs_free(struct function_costs *costs)
{
    stack_samples_free(&costs->sums);
    stack_table_free(costs->table);
}

static int by_falling_rise(const void *a, const void *b)
{
    const struct function_change *first = a, *second = b;
    double more = (second->now - second->before) - (first->now - first->before);

    return more != 0 ? (more > 0) - (more < 0) : strcmp(first->name, second->name);
}

size_t function_costs_risen(struct function_costs *before, size_t runs_before,
                            const struct function_costs *now, size_t runs_now,
                            struct function_change *changes, size_t room)
{
    struct function_change *all = mem_alloc(now->sums.count + 1, sizeof *all);
    struct key_map place = {0};
    size_t count = 0;

    for (size_t i = 0; i < before->sums.count; i++)
        key_map_set(&place, before->sums.items[i].stack, i + 1);
    for (size_t i = 0; i < now->sums.count; i++) {
        const char *name = stack_function(now->table, now->sums.items[i].stack)->name;
        uint32_t found = key_map_get(&place, stack_named(before, name));
        all[count] = (struct function_change){
            name, found ? (double)before->sums.items[found - 1].weight / (double)runs_before : 0,
            (double)now->sums.items[i].weight / (double)runs_now};
        count += all[count].now > all[count].before;
    }
    qsort(all, count, sizeof *all, by_falling_rise);
    count = count < room ? count : room;
    memcpy(changes, all, count * sizeof *all);
    key_map_free(&place);
    free(all);
    return count;
}
