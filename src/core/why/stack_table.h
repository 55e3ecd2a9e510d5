/*
 * Functions, frames and stacks, each kept once and known by its index. The table only grows, so
 * an index or a string stays valid while the table lives. To walk a stack from its innermost frame:
 *
 *   for (uint32_t s = stack; s != STACK_NONE; s = stack_caller(table, s))
 *       puts(stack_function(table, s)->name);
 */
#ifndef PPTOP_CORE_WHY_STACK_TABLE_H
#define PPTOP_CORE_WHY_STACK_TABLE_H

#include "core/key_map.h"

#include <stdbool.h>

enum {
    STACK_TEXT_MAX = 1024, /* longer names are cut */
    STACK_DEPTH_MAX = 1024,
    STACKS_MAX = 1 << 20,
    STACK_FRAMES_MAX = 1 << 18,
};

/* Every table starts with these. Each is the index of a stack, of its one frame and its function.
 */
enum {
    STACK_NONE,        /* the empty stack: the caller of a whole stack's outermost frame */
    STACK_CUT_SHORT,   /* "[cut short]": stands for the outer frames that could not be found */
    STACK_KERNEL,      /* "[kernel]": also the innermost frame of a sample taken in the kernel */
    STACK_NOT_SAMPLED, /* "[not sampled]": time of which there are no samples */
    STACK_UNKNOWN,     /* "[unknown]": an address in no mapping, or a name that found no room */
    STACKS_RESERVED
};

/* All text is cleaned by text_clean, and never NULL. */
struct function {
    const char *name;   /* demangled, without parameters; "libfoo.so+0x1234" if there is none */
    const char *module; /* a file's name without its folder; "[jit]"; "" for the reserved ones */
};

struct stack_frame {
    uint32_t function;
    uint32_t line;    /* 0 if it is not known */
    const char *file; /* of the source; "" if it is not known */
    bool inlined;     /* into the frame that calls it */
};

struct stack {
    uint32_t caller, frame; /* the caller's index is always the lower */
    uint16_t depth;
    bool cut_short;
};

struct stack_table {
    struct {
        struct function *items;
        size_t count, capacity;
    } functions;
    struct {
        struct stack_frame *items;
        size_t count, capacity;
    } frames;
    struct {
        struct stack *items;
        size_t count, capacity;
    } stacks;
    struct {
        uint32_t *items;
        size_t count, capacity;
    } renamed; /* the frames that were set again, in that order */

    void *texts;
    uint32_t text_count;
    struct key_map function_ids, line_ids, frame_ids, stack_ids;
};

/* A frame as a symbol table or a recording describes it. NULL counts as "". */
struct frame_name {
    const char *function, *module, *file;
    uint32_t line;
    bool inlined;
};

struct stack_table *stack_table_new(void);
/* Takes NULL. */
void stack_table_free(struct stack_table *table);

/* Copies the text. STACK_UNKNOWN if the frame is new and the table is full. */
uint32_t stack_table_frame(struct stack_table *table, const struct frame_name *name);
/*
 * Adds a frame that is shared with no other, if `id` is the number of frames; or renames such a
 * frame, as a runtime may name its compiled code late. False for any other id, or without room.
 */
bool stack_table_set_frame(struct stack_table *table, uint64_t id, const struct frame_name *name);
/* The stack in which `caller` calls `frame`; STACK_NONE if it is new and there is no room. */
uint32_t stack_table_call(struct stack_table *table, uint32_t caller, uint32_t frame);
/*
 * `frames` has the innermost first. When the table is nearly full, a new stack keeps only that
 * one, and is cut short.
 */
uint32_t stack_table_stack(struct stack_table *table, const uint32_t *frames, size_t count,
                           bool whole);

static inline uint32_t stack_caller(const struct stack_table *table, uint32_t stack)
{
    return table->stacks.items[stack].caller;
}

/* The innermost one. The pointer is valid until the table grows. */
static inline const struct stack_frame *stack_frame(const struct stack_table *table, uint32_t stack)
{
    return &table->frames.items[table->stacks.items[stack].frame];
}

static inline const struct function *stack_function(const struct stack_table *table, uint32_t stack)
{
    return &table->functions.items[stack_frame(table, stack)->function];
}

static inline bool stack_has_function(const struct stack_table *table, uint32_t stack,
                                      uint32_t function)
{
    while (stack != STACK_NONE && stack_frame(table, stack)->function != function)
        stack = stack_caller(table, stack);
    return stack != STACK_NONE;
}

#endif
