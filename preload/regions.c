/* The functions of pptop.h: each thread's stack of open regions. */
#include "regions.h"

#include "link.h"
#include "pptop.h"
#include "region_table.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct call {
    struct region *region; /* NULL if there was no room for it */
    uint64_t name_hash, key, units;
    struct snapshot begin;
};

struct stack {
    struct meter meter;
    size_t depth, too_deep, gc_depth;
    int tid;
    struct collection *collection;
    struct snapshot end, paused;
    struct call gc, calls[REGION_DEPTH_MAX];
};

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

static struct stack *get_stack(struct shared *shared)
{
    if (own_stack)
        return own_stack;
    if (!link_usable())
        return NULL;
    /* Not from malloc, which a collector may have interrupted, and with no page left to fault. */
    struct stack *stack = mmap(NULL, sizeof *stack, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    meter_refresh(&stack->meter, shared);
    stack->tid = link_tid();
    region_table_touch(shared, &shared->regions[REGION_GC], &stack->meter);
    ADD(shared->collections[0].events, 0);
    ADD(shared->region_keys[0], 0);
    ADD(shared->region_keys[REGIONS_MAX - 1], 0);
    return own_stack = stack;
}

static void finish(struct stack *stack, const struct call *call)
{
    const struct meter *meter = &stack->meter;

    for (size_t i = 0; i < meter->measure_counts[SCOPE_REGION]; i++)
        if (meter->measures[i].source == MEASURE_UNITS)
            stack->end.amounts[i].value = call->units;
    if (call->region)
        region_table_add_call(call->region, meter, &call->begin, &stack->end);
}

/* A region's first use faults its pages in. That is no work of the `open` regions around it. */
static struct region *make_region(struct shared *shared, struct stack *stack, size_t open,
                                  uint64_t key, const char *name)
{
    struct meter *meter = &stack->meter;

    stack->end.scope = SCOPE_REGION;
    meter_read_end(meter, &stack->paused);
    struct region *region =
        region_table_find(shared, key, open ? stack->calls[open - 1].region : NULL, name);
    if (region)
        region_table_touch(shared, region, meter);
    meter_read_begin(meter, &stack->end);
    for (struct call *call = stack->calls; call < stack->calls + open; call++) {
        call->begin.taken &= stack->paused.taken & stack->end.taken;
        for (size_t i = 0; i < meter->measure_counts[SCOPE_REGION]; i++) {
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

static void begin_region(struct shared *shared, struct stack *stack, const char *name)
{
    if (!name || !*name) {
        link_warn(shared, WARNING_NO_NAME);
        return;
    }
    if (stack->depth == REGION_DEPTH_MAX) {
        link_warn(shared, WARNING_TOO_DEEP);
        stack->too_deep++;
        return;
    }
    const struct call *outer = stack->depth ? &stack->calls[stack->depth - 1] : NULL;
    struct call *call = &stack->calls[stack->depth++];
    call->name_hash = hash_name(name);
    call->key = mix(outer ? mix(outer->key, outer->key >> 32) : 0, call->name_hash) | 1;
    call->units = 0;
    meter_refresh(&stack->meter, shared);
    call->region = region_table_peek(shared, call->key);
    if (!call->region && (!outer || outer->region))
        call->region = make_region(shared, stack, stack->depth - 1, call->key, name);
    meter_read_begin(&stack->meter, &call->begin);
}

static void end_region(struct shared *shared, struct stack *stack, const char *name)
{
    if (!name || !*name) {
        link_warn(shared, WARNING_NO_NAME);
        return;
    }
    if (stack->too_deep > 0) {
        stack->too_deep--;
        return;
    }
    stack->end.scope = SCOPE_REGION;
    meter_read_end(&stack->meter, &stack->end);
    uint64_t name_hash = hash_name(name);
    size_t depth = stack->depth;
    while (depth > 0 && stack->calls[depth - 1].name_hash != name_hash)
        depth--;
    if (depth == 0 || depth != stack->depth)
        link_warn(shared, WARNING_UNBALANCED);
    if (depth == 0)
        return;
    stack->depth = depth - 1;
    finish(stack, &stack->calls[stack->depth]);
}

static void begin_gc(struct shared *shared, struct stack *stack, const char *name)
{
    (void)name;
    if (stack->gc_depth++ > 0)
        return;
    stack->gc.begin.scope = SCOPE_GC;
    stack->gc.region = &shared->regions[REGION_GC];
    meter_refresh(&stack->meter, shared);
    meter_read_begin(&stack->meter, &stack->gc.begin);
    stack->collection =
        region_table_open_collection(shared, stack->tid, &stack->meter, &stack->gc.begin);
}

static void end_gc(struct shared *shared, struct stack *stack, const char *name)
{
    (void)name;
    if (stack->gc_depth == 0) {
        link_warn(shared, WARNING_UNBALANCED);
    } else if (--stack->gc_depth == 0) {
        stack->end.scope = SCOPE_GC;
        meter_read_end(&stack->meter, &stack->end);
        region_table_close_collection(stack->collection);
        finish(stack, &stack->gc);
    }
}

/* Out of line, so that a marker without pptop is a test and a return. */
__attribute__((noinline)) static void
mark(void (*action)(struct shared *, struct stack *, const char *), const char *name)
{
    struct shared *shared = LOAD(link_shared);

    if (!shared || busy)
        return;
    int saved = errno;
    busy = true;
    struct stack *stack = get_stack(shared);
    if (stack)
        action(shared, stack, name);
    busy = false;
    errno = saved;
}

void pptop_region_begin(const char *name)
{
    if (link_shared)
        mark(begin_region, name);
}

void pptop_region_end(const char *name)
{
    if (link_shared)
        mark(end_region, name);
}

void pptop_gc_begin(void)
{
    if (link_shared)
        mark(begin_gc, NULL);
}

void pptop_gc_end(void)
{
    if (link_shared)
        mark(end_gc, NULL);
}

void pptop_region_units(uint64_t units)
{
    struct shared *shared = link_shared;

    if (!shared)
        return;
    if (!own_stack || own_stack->depth == 0)
        link_warn(shared, WARNING_UNBALANCED);
    else if (!own_stack->too_deep)
        own_stack->calls[own_stack->depth - 1].units += units;
}

static void drop_stack(enum warning warning)
{
    struct shared *shared = LOAD(link_shared);
    struct stack *stack = own_stack;
    int saved = errno;

    if (!stack || busy || !shared)
        return;
    if (stack->depth > 0 || stack->gc_depth > 0)
        link_warn(shared, warning);
    if (stack->gc_depth > 0 && stack->tid == link_tid())
        region_table_close_collection(stack->collection);
    own_stack = NULL;
    meter_release(&stack->meter);
    munmap(stack, sizeof *stack);
    errno = saved;
}

void regions_on_thread_exit(void)
{
    drop_stack(WARNING_EXIT_INSIDE);
}

void regions_on_fork_child(void)
{
    region_table_forget();
    drop_stack(WARNING_FORK_INSIDE);
}
