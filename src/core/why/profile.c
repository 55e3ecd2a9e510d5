#include "core/why/profile.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

void profile_add(struct profile *profile, const struct stack_samples *samples,
                 sample_filter *wanted, void *context)
{
    stack_samples_merge(&profile->stacks, &(struct stack_samples){.table = samples->table,
                                                                  .sampling = samples->sampling});
    for (size_t i = 0; i < samples->count; i++) {
        struct stack_sample sample = samples->items[i];
        const struct stack *stack = &samples->table->stacks.items[sample.stack];
        if (wanted && !wanted(context, &sample))
            continue;
        sample.task = 0;
        stack_samples_add(&profile->stacks, &sample);
        profile->weight += sample.weight;
        profile->samples += sample.count;
        profile->blocked += sample.blocked ? sample.weight : 0;
        profile->kernel += stack->frame == STACK_KERNEL ? sample.weight : 0;
        profile->not_sampled += stack->frame == STACK_NOT_SAMPLED ? sample.weight : 0;
        profile->cut_short += stack->cut_short ? sample.count : 0;
    }
}

double profile_pct(const struct profile *profile, uint64_t weight)
{
    return profile->weight ? 100.0 * (double)weight / (double)profile->weight : 0;
}

void profile_free(struct profile *profile)
{
    stack_samples_free(&profile->stacks);
    *profile = (struct profile){0};
}

static int compare_functions(const struct stack_table *table, uint32_t a, uint32_t b)
{
    const struct function *first = &table->functions.items[a], *second = &table->functions.items[b];
    int order = strcmp(first->name, second->name);

    return order ? order : strcmp(first->module, second->module);
}

static int by_total(const void *a, const void *b, void *table)
{
    const struct function_share *first = a, *second = b;

    if (first->total != second->total)
        return first->total > second->total ? -1 : 1;
    return compare_functions(table, first->function, second->function);
}

static int by_self(const void *a, const void *b, void *table)
{
    const struct function_share *first = a, *second = b;

    if (first->self != second->self)
        return first->self > second->self ? -1 : 1;
    return by_total(a, b, table);
}

struct frame_weight {
    uint64_t self, total;
};

struct tally {
    const struct stack_table *table;
    struct function_shares shares;
    struct {
        uint32_t number;                  /* in `shares`, from 1 */
        const struct stack_sample *added; /* the latest that its total has */
    } * functions;
    struct frame_weight *frames;
};

static void tally_frame(struct tally *tally, const struct stack_sample *sample, uint32_t stack,
                        bool is_self)
{
    uint32_t frame = tally->table->stacks.items[stack].frame;
    uint32_t function = tally->table->frames.items[frame].function;

    if (!tally->functions[function].number) {
        *LIST_PUSH(&tally->shares) =
            (struct function_share){.function = function, .hottest_frame = frame};
        tally->functions[function].number = (uint32_t)tally->shares.count;
    }
    struct function_share *share = &tally->shares.items[tally->functions[function].number - 1];
    struct frame_weight *line = &tally->frames[frame];
    const struct frame_weight *hottest = &tally->frames[share->hottest_frame];
    if (is_self) {
        share->self += sample->weight;
        share->self_samples += sample->count;
        line->self += sample->weight;
    }
    if (tally->functions[function].added != sample) {
        tally->functions[function].added = sample;
        share->total += sample->weight;
        share->total_samples += sample->count;
        share->blocked += sample->blocked ? sample->weight : 0;
        line->total += sample->weight;
    }
    if (line->self > hottest->self || (line->self == hottest->self && line->total > hottest->total))
        share->hottest_frame = frame;
}

/* Code inlined from another file, such as a library's header, is no place that a reader knows. */
static uint32_t owner_of(const struct stack_table *table, uint32_t stack)
{
    uint32_t host = stack;

    while (stack_frame(table, host)->inlined && stack_caller(table, host) != STACK_NONE)
        host = stack_caller(table, host);
    while (stack_frame(table, stack)->file != stack_frame(table, host)->file)
        stack = stack_caller(table, stack);
    return stack;
}

enum relation { EVERY_FUNCTION, CALLERS, CALLEES };

static struct function_shares tally_up(const struct profile *profile, enum relation relation,
                                       uint32_t function)
{
    const struct stack_table *table = profile->stacks.table;
    struct tally tally = {.table = table};

    if (profile->stacks.count == 0)
        return tally.shares;
    tally.functions = mem_alloc(table->functions.count, sizeof *tally.functions);
    tally.shares.items = mem_reserve(NULL, &tally.shares.capacity, 1, sizeof *tally.shares.items);
    tally.frames = mem_alloc(table->frames.count, sizeof *tally.frames);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_sample *sample = &profile->stacks.items[i];
        uint32_t owner = owner_of(table, sample->stack);
        for (uint32_t stack = sample->stack, caller; stack != STACK_NONE; stack = caller) {
            caller = stack_caller(table, stack);
            uint32_t known = relation == CALLERS ? stack : caller;
            if (relation == EVERY_FUNCTION ||
                (caller != STACK_NONE && stack_frame(table, known)->function == function))
                tally_frame(&tally, sample, relation == CALLERS ? caller : stack, stack == owner);
        }
    }
    free(tally.functions);
    free(tally.frames);
    qsort_r(tally.shares.items, tally.shares.count, sizeof *tally.shares.items,
            relation == EVERY_FUNCTION ? by_self : by_total, (void *)table);
    return tally.shares;
}

struct function_shares profile_functions(const struct profile *profile)
{
    return tally_up(profile, EVERY_FUNCTION, STACK_NONE);
}

struct function_shares profile_callers(const struct profile *profile, uint32_t function)
{
    return tally_up(profile, CALLERS, function);
}

struct function_shares profile_callees(const struct profile *profile, uint32_t function)
{
    return tally_up(profile, CALLEES, function);
}

struct tree_builder {
    const struct stack_table *table;
    struct call_tree tree;
    struct key_map children; /* by parent and function */
    uint32_t *nodes;         /* by stack */
};

/* Recurses no deeper than STACK_DEPTH_MAX. */
static uint32_t node_of(struct tree_builder *builder, uint32_t stack)
{
    if (stack == STACK_NONE || builder->nodes[stack])
        return builder->nodes[stack];
    uint32_t parent = node_of(builder, stack_caller(builder->table, stack));
    uint32_t function = stack_frame(builder->table, stack)->function;
    uint32_t node = key_map_get(&builder->children, key_pair(parent, function));
    if (!node) {
        struct call_node added = {
            .function = function, .parent = parent, .depth = builder->tree.items[parent].depth + 1};
        node = (uint32_t)builder->tree.count;
        *LIST_PUSH(&builder->tree) = added;
        key_map_set(&builder->children, key_pair(parent, function), node);
    }
    return builder->nodes[stack] = node;
}

static int by_falling_name(const void *a, const void *b, void *context)
{
    const struct tree_builder *builder = context;

    return compare_functions(builder->table, builder->tree.items[*(const uint32_t *)b].function,
                             builder->tree.items[*(const uint32_t *)a].function);
}

/* A parent's index is lower than its children's. */
static void link_nodes(struct tree_builder *builder)
{
    struct call_node *nodes = builder->tree.items;
    size_t count = builder->tree.count;
    uint32_t *order = mem_alloc(count, sizeof *order);

    for (size_t i = count - 1; i > 0; i--) {
        nodes[nodes[i].parent].total += nodes[i].total;
        nodes[nodes[i].parent].blocked += nodes[i].blocked;
        order[i] = (uint32_t)i;
    }
    qsort_r(order + 1, count - 1, sizeof *order, by_falling_name, builder);
    for (size_t i = 1; i < count; i++) {
        struct call_node *node = &nodes[order[i]];
        node->next_sibling = nodes[node->parent].first_child;
        nodes[node->parent].first_child = order[i];
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t start = nodes[i].start;
        for (uint32_t child = nodes[i].first_child; child; child = nodes[child].next_sibling) {
            nodes[child].start = start;
            start += nodes[child].total;
        }
    }
    free(order);
}

struct call_tree profile_tree(const struct profile *profile)
{
    struct tree_builder builder = {.table = profile->stacks.table};

    *LIST_PUSH(&builder.tree) = (struct call_node){0};
    if (profile->stacks.count == 0)
        return builder.tree;
    builder.nodes = mem_alloc(builder.table->stacks.count, sizeof *builder.nodes);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_sample *sample = &profile->stacks.items[i];
        uint32_t index = node_of(&builder, sample->stack);
        struct call_node *node = &builder.tree.items[index];
        node->self += sample->weight;
        node->total += sample->weight;
        node->blocked += sample->blocked ? sample->weight : 0;
    }
    link_nodes(&builder);
    free(builder.nodes);
    key_map_free(&builder.children);
    return builder.tree;
}
