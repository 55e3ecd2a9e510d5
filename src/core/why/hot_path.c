#include "core/why/hot_path.h"

#include "core/memory.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { FRAMES_SHOWN = 4, LENGTH_ENOUGH = 70 };

static bool matches_any(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

static bool is_programs(const struct stack_table *table, uint32_t stack)
{
    static const char *const library_modules[] = {"*.so*", "[[]vdso]", NULL};
    static const char *const library_names[] = {"std::*",   "<std::*",   "core::*",   "<core::*",
                                                "alloc::*", "<alloc::*", "runtime.*", NULL};
    const struct function *function = stack_function(table, stack);

    return stack_frame(table, stack)->function >= STACKS_RESERVED &&
           !matches_any(function->module, library_modules) &&
           !matches_any(function->name, library_names);
}

/* "libfoo.so+0x1234" and "[jit]" say little beside a name. */
bool hot_path_is_named(const struct stack_table *table, uint32_t function)
{
    const char *name = table->functions.items[function].name;

    return function >= STACKS_RESERVED && *name != '[' && !strstr(name, "+0x");
}

static bool starts_thread(const char *name)
{
    static const char *const starters[] = {"start_thread",
                                           "__libc_start*",
                                           "_start",
                                           "*clone3",
                                           "*__rust_begin_short_backtrace*",
                                           "runtime.goexit*",
                                           "runtime.main",
                                           "std::thread::*",
                                           "thread_native_entry",
                                           "JavaCalls::call*",
                                           NULL};

    return matches_any(name, starters);
}

/* The next caller worth showing. Of a library's frames, that is the one that the program called. */
static uint32_t next_shown(const struct stack_table *table, uint32_t stack)
{
    uint32_t own = stack_frame(table, stack)->function, nearest = STACK_NONE, entry = STACK_NONE;

    if (strcmp(stack_function(table, stack)->name, "main") == 0)
        return STACK_NONE;
    for (uint32_t s = stack_caller(table, stack);
         s != STACK_NONE && !starts_thread(stack_function(table, s)->name);
         s = stack_caller(table, s)) {
        uint32_t function = stack_frame(table, s)->function;
        if (function == own || !hot_path_is_named(table, function) ||
            strstr(stack_function(table, s)->module, "libpptop"))
            continue;
        /* The call that entered the kernel says what that was asked to do. */
        if (own == STACK_KERNEL || is_programs(table, s))
            return entry ? entry : s;
        nearest = nearest ? nearest : s;
        entry = s;
    }
    return nearest;
}

uint32_t hot_path_first_named(const struct stack_table *table, uint32_t stack)
{
    for (uint32_t s = stack; s != STACK_NONE && !starts_thread(stack_function(table, s)->name);
         s = stack_caller(table, s))
        if (hot_path_is_named(table, stack_frame(table, s)->function))
            return s;
    return STACK_NONE;
}

/* Keeps the stacks whose innermost function is the heaviest; returns the heaviest of those. */
static uint32_t keep_heaviest(struct stack_sample *samples, size_t count,
                              const struct stack_table *table, uint64_t *weight)
{
    uint64_t *weights = mem_alloc(table->functions.count, sizeof *weights), most = 0;
    uint32_t best = STACK_NONE, heaviest = STACK_NONE;

    for (size_t i = 0; i < count; i++) {
        uint32_t function = stack_frame(table, samples[i].stack)->function;
        if (function == STACK_NONE || function == STACK_NOT_SAMPLED)
            continue;
        weights[function] += samples[i].weight;
        if (weights[function] > weights[best])
            best = function;
    }
    for (size_t i = 0; i < count; i++) {
        if (stack_frame(table, samples[i].stack)->function != best) {
            samples[i].stack = STACK_NONE;
        } else if (samples[i].weight > most) {
            most = samples[i].weight;
            heaviest = samples[i].stack;
        }
    }
    *weight = weights[best];
    free(weights);
    return heaviest;
}

static void write_frames(struct hot_path *path, struct stack_sample *samples, size_t count,
                         const struct stack_table *table, uint64_t least_weight)
{
    bool has_line = false;
    uint64_t weight;

    for (int shown = 0; shown < FRAMES_SHOWN && path->text.length < LENGTH_ENOUGH; shown++) {
        uint32_t stack = keep_heaviest(samples, count, table, &weight);
        if (stack == STACK_NONE || weight < least_weight)
            return;
        const struct stack_frame *frame = stack_frame(table, stack);
        const char *slash = strrchr(frame->file, '/');
        buffer_format(&path->text, "%s%s", shown ? " < " : "",
                      frame->function == STACK_KERNEL ? "the kernel"
                                                      : stack_function(table, stack)->name);
        if (!has_line && frame->line && is_programs(table, stack)) {
            buffer_format(&path->text, " (%s:%u)", slash ? slash + 1 : frame->file, frame->line);
            has_line = true;
        }
        for (size_t i = 0; i < count; i++)
            if (samples[i].stack != STACK_NONE)
                samples[i].stack = next_shown(table, samples[i].stack);
    }
}

/* The function with the least total weight that is still most of the profile. */
static uint32_t common_caller(const struct profile *profile, const struct function_shares *shares,
                              uint64_t *weight)
{
    const struct stack_table *table = profile->stacks.table;
    uint32_t found = STACK_NONE;

    *weight = UINT64_MAX;
    for (const struct function_share *share = shares->items; share < shares->items + shares->count;
         share++)
        if (share->total > profile->weight / 2 && share->total < *weight &&
            hot_path_is_named(table, share->function) &&
            !starts_thread(table->functions.items[share->function].name)) {
            found = share->function;
            *weight = share->total;
        }
    return found;
}

struct hot_path hot_path_find(const struct profile *profile)
{
    const struct stack_table *table = profile->stacks.table;
    size_t count = profile->stacks.count;
    struct hot_path path = {0};
    uint64_t weight;

    if (count == 0)
        return path;
    struct stack_sample *samples = mem_alloc(count, sizeof *samples);
    memcpy(samples, profile->stacks.items, count * sizeof *samples);
    keep_heaviest(samples, count, table, &weight);
    if (weight < profile->weight / 4) {
        struct function_shares shares = profile_functions(profile);
        uint32_t common = common_caller(profile, &shares, &weight);
        free(shares.items);
        path.is_spread = true;
        for (size_t i = 0; i < count; i++) {
            uint32_t stack = profile->stacks.items[i].stack;
            while (stack != STACK_NONE && stack_frame(table, stack)->function != common)
                stack = stack_caller(table, stack);
            samples[i].stack = stack;
        }
    }
    path.pct = profile_pct(profile, weight);
    write_frames(&path, samples, count, table, weight / 2);
    free(samples);
    return path;
}
