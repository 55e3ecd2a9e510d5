#include "core/why/stack_table.h"

#include "core/memory.h"
#include "core/text.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct text {
    uint32_t id;
    const char *bytes;
};

static int compare_texts(const void *a, const void *b)
{
    return strcmp(((const struct text *)a)->bytes, ((const struct text *)b)->bytes);
}

/* With `may_add` false, a text that is not there gets the id 0, which no key holds. */
static struct text intern(struct stack_table *table, const char *raw, bool may_add)
{
    char clean[STACK_TEXT_MAX];
    struct text wanted = {0, clean};

    text_copy(clean, sizeof clean, raw ? raw : "");
    text_clean(clean);
    struct text **found = tfind(&wanted, &table->texts, compare_texts);
    if (found || !may_add)
        return found ? **found : (struct text){0, ""};
    size_t size = strlen(clean) + 1;
    struct text *text = mem_alloc(1, sizeof *text + size);
    *text = (struct text){++table->text_count, memcpy(text + 1, clean, size)};
    if (!tsearch(text, &table->texts, compare_texts))
        abort();
    return *text;
}

/* The number of a key, counted from 1 in the order of arrival; 0 if it is new and may not be. */
static uint32_t number_of(struct key_map *map, uint64_t key, bool may_add)
{
    uint32_t number = key_map_get(map, key);

    if (!number && may_add)
        key_map_set(map, key, number = (uint32_t)map->count + 1);
    return number;
}

/* Returns the frame's key. Without `room` nothing is added, and the key may be of no frame. */
static uint64_t describe(struct stack_table *table, const struct frame_name *name, bool room,
                         struct stack_frame *frame)
{
    struct text text = intern(table, name->function, room);
    struct text module = intern(table, name->module, room), file = intern(table, name->file, room);
    uint32_t function = number_of(&table->function_ids, key_pair(text.id, module.id), room);
    uint32_t line = number_of(&table->line_ids, key_pair(file.id, name->line), room);

    if (function == table->functions.count)
        *LIST_PUSH(&table->functions) = (struct function){text.bytes, module.bytes};
    *frame = (struct stack_frame){function, name->line, file.bytes, name->inlined};
    return key_pair(function, 2 * line + name->inlined);
}

uint32_t stack_table_frame(struct stack_table *table, const struct frame_name *name)
{
    bool room = table->frames.count < STACK_FRAMES_MAX;
    struct stack_frame frame;
    uint64_t key = describe(table, name, room, &frame);
    uint32_t id = key_map_get(&table->frame_ids, key);

    if (!id && room) {
        key_map_set(&table->frame_ids, key, id = (uint32_t)table->frames.count);
        *LIST_PUSH(&table->frames) = frame;
    }
    return id ? id : STACK_UNKNOWN;
}

bool stack_table_set_frame(struct stack_table *table, uint64_t id, const struct frame_name *name)
{
    if (id < STACKS_RESERVED || id > table->frames.count || id >= STACK_FRAMES_MAX ||
        table->renamed.count == STACK_FRAMES_MAX)
        return false;
    if (id == table->frames.count)
        (void)LIST_PUSH(&table->frames);
    else
        *LIST_PUSH(&table->renamed) = (uint32_t)id;
    describe(table, name, true, &table->frames.items[id]);
    return true;
}

static uint32_t call_within(struct stack_table *table, uint32_t caller, uint32_t frame, size_t most)
{
    struct stack outer = table->stacks.items[caller];
    bool room = table->stacks.count < most && outer.depth < STACK_DEPTH_MAX;
    uint32_t stack = number_of(&table->stack_ids, key_pair(caller, frame), room);

    if (stack == table->stacks.count)
        *LIST_PUSH(&table->stacks) = (struct stack){caller, frame, outer.depth + 1,
                                                    outer.cut_short || frame == STACK_CUT_SHORT};
    return stack;
}

uint32_t stack_table_call(struct stack_table *table, uint32_t caller, uint32_t frame)
{
    return call_within(table, caller, frame, STACKS_MAX);
}

uint32_t stack_table_stack(struct stack_table *table, const uint32_t *frames, size_t count,
                           bool whole)
{
    if (count >= STACK_DEPTH_MAX) {
        count = STACK_DEPTH_MAX - 1;
        whole = false;
    }
    uint32_t stack = whole && count > 0 ? STACK_NONE : STACK_CUT_SHORT;
    while (count > 0) {
        /* The room that is kept back holds one short stack for every frame. */
        stack = call_within(table, stack, frames[--count], STACKS_MAX - STACK_FRAMES_MAX);
        if (stack == STACK_NONE)
            return stack_table_call(table, STACK_CUT_SHORT, frames[0]);
    }
    return stack;
}

struct stack_table *stack_table_new(void)
{
    static const char *const names[] = {"[cut short]", "[kernel]", "[not sampled]", "[unknown]"};
    struct stack_table *table = mem_alloc(1, sizeof *table);

    *LIST_PUSH(&table->functions) = (struct function){"", ""};
    *LIST_PUSH(&table->frames) = (struct stack_frame){.file = ""};
    *LIST_PUSH(&table->stacks) = (struct stack){0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        stack_table_call(table, STACK_NONE,
                         stack_table_frame(table, &(struct frame_name){.function = names[i]}));
    return table;
}

void stack_table_free(struct stack_table *table)
{
    if (!table)
        return;
    free(table->functions.items);
    free(table->frames.items);
    free(table->stacks.items);
    free(table->renamed.items);
    tdestroy(table->texts, free);
    key_map_free(&table->function_ids);
    key_map_free(&table->line_ids);
    key_map_free(&table->frame_ids);
    key_map_free(&table->stack_ids);
    free(table);
}
