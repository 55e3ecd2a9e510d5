/* The functions of pptop.h: each thread's stack of open regions. */
#include "regions.h"

#include "pptop.h"
#include "region_table.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

struct call {
    struct region *region; /* NULL if there was no room for it */
    uint64_t name_hash, key, units;
    struct snapshot begin;
};

struct stack {
    struct region_counters counters;
    size_t depth, too_deep, gc_depth;
    int tid;
    bool calls_markers; /* false if only the Boehm hook has used it */
    struct counter_reading *collection;
    struct snapshot end, paused;
    struct call gc, calls[REGION_DEPTH_MAX];
};

static pthread_key_t exit_key;
static THREAD_LOCAL struct stack *own_stack;
/* A signal handler's markers are ignored while it has interrupted another marker. */
static THREAD_LOCAL volatile bool busy;

static uint64_t mix(uint64_t hash, uint64_t more)
{
    return (hash ^ more) * 0x100000001b3ULL;
}

static uint64_t hash_name(const char *name)
{
    enum { HASHED_MAX = 1024 };
    uint64_t hash = 0xcbf29ce484222325ULL;

    for (size_t i = 0; i < HASHED_MAX && name[i]; i++)
        hash = mix(hash, (unsigned char)name[i]);
    return hash;
}

static struct stack *get_stack(struct segment *segment, bool is_marker)
{
    if (own_stack)
        return own_stack;
    if (!segment_usable())
        return NULL;
    /* Not from malloc, which a collector may have interrupted, and with no page left to fault. */
    struct stack *stack = mmap(NULL, sizeof *stack, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    pthread_setspecific(exit_key, stack);
    stack->tid = own_tid();
    /* Faulted in now, so that no region counts it. */
    region_counters_refresh(&stack->counters, segment, is_marker);
    region_table_gc(segment, &stack->counters);
    ADD(segment->collections[0].events, 0);
    ADD(segment->region_keys[0], 0);
    ADD(segment->region_keys[REGIONS_MAX - 1], 0);
    return own_stack = stack;
}

static void finish(struct stack *stack, const struct call *call)
{
    const struct region_counters *counters = &stack->counters;

    for (size_t i = 0; i < counters->measure_counts[SCOPE_REGION]; i++)
        if (counters->measures[i].source == MEASURE_UNITS)
            stack->end.amounts[i].value = call->units;
    if (call->region)
        region_table_add_call(call->region, counters, &call->begin, &stack->end);
}

/* A region's first use faults its pages in. That is no work of the `open` regions around it. */
static struct region *make_region(struct segment *segment, struct stack *stack, size_t open,
                                  uint64_t key, const char *name)
{
    struct region_counters *counters = &stack->counters;

    stack->end.scope = SCOPE_REGION;
    region_counters_read_end(counters, &stack->paused);
    struct region *region = region_table_find(
        segment, key, open ? stack->calls[open - 1].region : NULL, name, counters);
    region_counters_read_begin(counters, &stack->end);
    for (struct call *call = stack->calls; call < stack->calls + open; call++) {
        call->begin.taken &= stack->paused.taken & stack->end.taken;
        for (size_t i = 0; i < counters->measure_counts[SCOPE_REGION]; i++) {
            call->begin.amounts[i].value +=
                stack->end.amounts[i].value - stack->paused.amounts[i].value;
            call->begin.amounts[i].enabled +=
                stack->end.amounts[i].enabled - stack->paused.amounts[i].enabled;
            call->begin.amounts[i].running +=
                stack->end.amounts[i].running - stack->paused.amounts[i].running;
        }
    }
    return region;
}

static void begin_region(struct segment *segment, struct stack *stack, const char *name)
{
    if (!name || !*name) {
        segment_warn(segment, WARNING_NO_NAME);
        return;
    }
    if (stack->depth == REGION_DEPTH_MAX) {
        segment_warn(segment, WARNING_TOO_DEEP);
        stack->too_deep++;
        return;
    }
    const struct call *outer = stack->depth ? &stack->calls[stack->depth - 1] : NULL;
    struct call *call = &stack->calls[stack->depth++];
    call->name_hash = hash_name(name);
    call->key = mix(outer ? mix(outer->key, outer->key >> 32) : 0, call->name_hash) | 1;
    call->units = 0;
    stack->calls_markers = true;
    region_counters_refresh(&stack->counters, segment, true);
    call->region = region_table_peek(segment, call->key);
    if (!call->region && (!outer || outer->region))
        call->region = make_region(segment, stack, stack->depth - 1, call->key, name);
    region_counters_read_begin(&stack->counters, &call->begin);
}

static void end_region(struct segment *segment, struct stack *stack, const char *name)
{
    if (!name || !*name) {
        segment_warn(segment, WARNING_NO_NAME);
        return;
    }
    if (stack->too_deep > 0) {
        stack->too_deep--;
        return;
    }
    stack->end.scope = SCOPE_REGION;
    region_counters_read_end(&stack->counters, &stack->end);
    uint64_t name_hash = hash_name(name);
    size_t depth = stack->depth;
    while (depth > 0 && stack->calls[depth - 1].name_hash != name_hash)
        depth--;
    if (depth == 0 || depth != stack->depth)
        segment_warn(segment, WARNING_UNBALANCED);
    if (depth == 0)
        return;
    stack->depth = depth - 1;
    finish(stack, &stack->calls[stack->depth]);
}

static void begin_hooked_gc(struct segment *segment, struct stack *stack, const char *name)
{
    (void)name;
    if (stack->gc_depth++ > 0)
        return;
    stack->gc.begin.scope = SCOPE_GC;
    region_counters_refresh(&stack->counters, segment, stack->calls_markers);
    stack->gc.region = region_table_gc(segment, &stack->counters);
    region_counters_read_begin(&stack->counters, &stack->gc.begin);
    stack->collection =
        region_table_open_collection(segment, stack->tid, &stack->counters, &stack->gc.begin);
}

static void begin_gc(struct segment *segment, struct stack *stack, const char *name)
{
    stack->calls_markers = true;
    begin_hooked_gc(segment, stack, name);
}

static void end_gc(struct segment *segment, struct stack *stack, const char *name)
{
    (void)name;
    if (stack->gc_depth == 0) {
        segment_warn(segment, WARNING_UNBALANCED);
    } else if (--stack->gc_depth == 0) {
        stack->end.scope = SCOPE_GC;
        region_counters_read_end(&stack->counters, &stack->end);
        region_table_close_collection(stack->collection);
        finish(stack, &stack->gc);
    }
}

/* Out of line, so that a marker without pptop is a test and a return. */
__attribute__((noinline)) static void
mark(void (*action)(struct segment *, struct stack *, const char *), const char *name)
{
    struct segment *segment = LOAD(attached_segment);

    if (!segment || busy)
        return;
    int saved = errno;
    busy = true;
    struct stack *stack = get_stack(segment, action != begin_hooked_gc);
    if (stack)
        action(segment, stack, name);
    busy = false;
    errno = saved;
}

void pptop_region_begin(const char *name)
{
    if (attached_segment)
        mark(begin_region, name);
}

void pptop_region_end(const char *name)
{
    if (attached_segment)
        mark(end_region, name);
}

void pptop_gc_begin(void)
{
    if (attached_segment)
        mark(begin_gc, NULL);
}

void regions_begin_hooked_gc(void)
{
    mark(begin_hooked_gc, NULL);
}

void pptop_gc_end(void)
{
    if (attached_segment)
        mark(end_gc, NULL);
}

void pptop_region_units(uint64_t units)
{
    struct segment *segment = attached_segment;

    if (!segment)
        return;
    if (!own_stack || own_stack->depth == 0)
        segment_warn(segment, WARNING_UNBALANCED);
    else if (!own_stack->too_deep)
        own_stack->calls[own_stack->depth - 1].units += units;
}

static void drop_stack(enum warning warning)
{
    struct segment *segment = LOAD(attached_segment);
    struct stack *stack = own_stack;
    int saved = errno;

    if (!stack || busy || !segment)
        return;
    if (stack->depth > 0 || stack->gc_depth > 0)
        segment_warn(segment, warning);
    if (stack->gc_depth > 0 && stack->tid == own_tid())
        region_table_close_collection(stack->collection);
    own_stack = NULL;
    region_counters_close(&stack->counters);
    munmap(stack, sizeof *stack);
    errno = saved;
}

void regions_on_exit(void)
{
    drop_stack(WARNING_EXIT_INSIDE);
}

static void on_thread_exit(void *value)
{
    /* One more round of destructors, in which the program's own may end their regions. */
    if (value == own_stack)
        pthread_setspecific(exit_key, &exit_key);
    else
        regions_on_exit();
}

bool regions_init(void)
{
    return pthread_key_create(&exit_key, on_thread_exit) == 0;
}

void regions_on_fork_child(void)
{
    region_table_forget();
    drop_stack(WARNING_FORK_INSIDE);
}
