#include "collect/stacks/unwinder.h"

#include "collect/clock.h"
#include "collect/stacks/frame_search.h"
#include "collect/stacks/jit_names.h"
#include "collect/stacks/ranges.h"
#include "collect/threads/process_list.h"
#include "core/memory.h"

#include <errno.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Reading the mappings holds up the target's own mmap calls, so it is done sparingly. */
    REREAD_AFTER_MISS_NS = 100 * NS_PER_MS,
    REREAD_NS = 2 * NS_PER_S,
    ENDED_TICKS_MAX = 3, /* its last samples may still be waiting */
};

struct target {
    struct address_space space; /* starts with the pid, which is the key */
    struct jit_names *jit;      /* NULL until it is seen in compiled code */
    int sampled_tid;            /* of a sample since the last tick, or 0 */
    bool ran_compiled, ran_python, advised;
    int ended_ticks;
};

struct unwinder {
    struct modules modules;
    bool no_inline;
    void *by_pid;
    struct {
        struct target **items;
        size_t count, capacity;
    } targets;
};

struct walk {
    struct unwinder *unwinder;
    struct target *target;
    int tid;
    struct registers *registers;
    struct thread_memory *memory;
    size_t count;
    uint32_t frames[STACK_DEPTH_MAX + INLINED_MAX];
};

struct unwinder *unwinder_new(const struct unwinder_options *options, struct notices *notices)
{
    struct unwinder *unwinder = mem_alloc(1, sizeof *unwinder);

    unwinder->modules = (struct modules){
        .table = stack_table_new(), .notices = notices, .debuginfod = options->debuginfod};
    unwinder->no_inline = options->no_inline;
    return unwinder;
}

static struct target *target_of(struct unwinder *unwinder, int pid)
{
    struct target *target = id_index_find(&unwinder->by_pid, pid);

    if (target)
        return target;
    target = mem_alloc(1, sizeof *target);
    target->space.pid = pid;
    id_index_add(&unwinder->by_pid, target);
    return *LIST_PUSH(&unwinder->targets) = target;
}

static void reset_target(struct target *target)
{
    address_space_clear(&target->space);
    jit_names_free(target->jit);
    *target = (struct target){.space = target->space};
}

static void free_target(void *target)
{
    reset_target(target);
    free(target);
}

void unwinder_free(struct unwinder *unwinder)
{
    if (!unwinder)
        return;
    tdestroy(unwinder->by_pid, free_target);
    free(unwinder->targets.items);
    modules_free(&unwinder->modules);
    stack_table_free(unwinder->modules.table);
    free(unwinder);
}

struct stack_table *unwinder_table(const struct unwinder *unwinder)
{
    return unwinder->modules.table;
}

static void reread_after(struct target *target, int tid, uint64_t age_ns)
{
    if (!target->space.read_ns || clock_now() - target->space.read_ns > age_ns)
        address_space_read(&target->space, tid);
}

static struct module *module_of(struct unwinder *unwinder, struct target *target,
                                struct mapping *mapping)
{
    struct error error;

    if (libdw_load(&error))
        return address_space_module(&target->space, mapping, &unwinder->modules);
    notices_add(unwinder->modules.notices, "stacks have no names: %s", error.text);
    return NULL;
}

/* Compiled code is in anonymous memory, or in memory that is mapped twice through a memfd. */
static bool is_compiled(const struct mapping *mapping)
{
    return *mapping->file.path != '/' || strncmp(mapping->file.path, "/memfd:", 7) == 0;
}

static const char *last_name(const struct walk *walk)
{
    const struct stack_table *table = walk->unwinder->modules.table;

    return table->functions.items[table->frames.items[walk->frames[walk->count - 1]].function].name;
}

/* Adds the frames at the address. Returns its site, or NULL outside of a module. */
static const struct site *add_frames(struct walk *walk, struct mapping *mapping, uint64_t address)
{
    struct modules *modules = &walk->unwinder->modules;
    struct target *target = walk->target;
    struct module *module = module_of(walk->unwinder, target, mapping);
    const struct mapped_file *file = &mapping->file;

    if (module) {
        if (walk->count == 0 && !walk->memory->tid)
            module_count_sample(module);
        const struct site *site = module_site(module, address - mapping->bias);
        for (size_t i = walk->unwinder->no_inline ? site->frame_count - 1 : 0;
             i < site->frame_count; i++)
            walk->frames[walk->count++] = site->frames[i];
        return site;
    }
    if (is_compiled(mapping)) {
        if (!target->jit)
            target->jit = jit_names_new(target->space.pid, modules->table, modules->notices);
        target->ran_compiled |= !walk->memory->tid;
        walk->frames[walk->count++] = jit_names_frame(target->jit, address);
    } else {
        walk->frames[walk->count++] =
            module_unnamed_frame(modules->table, file->path, address - file->start + file->offset);
    }
    return NULL;
}

/* Before 3.14, Python's trampolines on x86-64 take 16 bytes and set no frame pointer. */
static bool leave_compiled(struct walk *walk)
{
    static struct saved_register return_address = {.number = REGISTER_RETURN, .offset = -8};
    static const struct unwind_rule trampoline = {
        RULE_CALL, {.kind = SAVED_COPY, .base = REGISTER_SP, .offset = 16}, 1, &return_address};
    struct registers *registers = walk->registers;
    uint64_t fp = 0;

    register_get(registers, REGISTER_FP, &fp);
    if (IS_X86 && fp != registers->values[REGISTER_SP] && strncmp(last_name(walk), "py::", 4) == 0)
        return unwind_rule_apply(&trampoline, registers, walk->memory);
    return unwind_by_frame_pointer(registers, walk->memory);
}

/* For a blocked thread whose rule needs a register that /proc does not give. */
static bool leave_by_search(struct walk *walk, const struct site *site, uint64_t bias)
{
    const struct address_space *space = &walk->target->space;
    struct registers *registers = walk->registers;
    uint64_t skipped;

    if (!walk->memory->tid || registers->known >> REGISTER_FP & 1)
        return false;
    if (IS_X86)
        return site->function &&
               (site->rule.kind == RULE_NONE || site->rule.frame_address.base == REGISTER_FP) &&
               frame_search_pointer(space, site->function + bias, &site->rule, registers,
                                    walk->memory) &&
               unwind_rule_apply(&site->rule, registers, walk->memory);
    /* Go keeps a frame's record just below its stack pointer. */
    uint64_t from = registers->values[REGISTER_SP] + (uint64_t)site->rule.frame_address.offset - 8;
    if (registers->after_call ||
        !frame_search_record(space, from, registers, walk->memory, &skipped))
        return false;
    struct mapping *mapping = address_space_find(space, skipped);
    if (mapping)
        add_frames(walk, mapping, skipped);
    else
        walk->frames[walk->count++] = STACK_UNKNOWN;
    return true;
}

/* True if it reaches the outermost frame. */
static bool walk_stack(struct walk *walk)
{
    struct registers *registers = walk->registers;
    struct address_space *space = &walk->target->space;

    while (walk->count < STACK_DEPTH_MAX - INLINED_MAX) {
        uint64_t address = registers->pc - registers->after_call;
        struct mapping *mapping = address_space_find(space, address);
        if (!mapping) {
            reread_after(walk->target, walk->tid, REREAD_AFTER_MISS_NS);
            if (!(mapping = address_space_find(space, address)))
                return false;
        }
        const struct site *site = add_frames(walk, mapping, address);
        if (site && site->rule.kind == RULE_OUTERMOST)
            return true;
        bool left = registers->known >> REGISTER_SP & 1 &&
                    (site ? unwind_rule_apply(&site->rule, registers, walk->memory) ||
                                leave_by_search(walk, site, mapping->bias)
                          : leave_compiled(walk));
        if (!left)
            return false;
    }
    return false;
}

static uint32_t unwind(struct walk *walk)
{
    bool whole = walk_stack(walk);

    if (walk->count == 0)
        walk->frames[walk->count++] = STACK_UNKNOWN;
    return stack_table_stack(walk->unwinder->modules.table, walk->frames, walk->count, whole);
}

uint32_t unwinder_blocked_stack(struct unwinder *unwinder, int pid, int tid, uint64_t sp,
                                uint64_t pc)
{
    unsigned char block[THREAD_MEMORY_BLOCK];
    struct thread_memory memory = {.tid = tid, .buffer = block};
    struct registers registers = {.pc = pc};
    struct walk walk = {unwinder, target_of(unwinder, pid), tid, &registers, &memory, 0, {0}};

    if (IS_X86 || IS_ARM)
        register_set(&registers, REGISTER_SP, sp);
    reread_after(walk.target, tid, REREAD_NS);
    return unwind(&walk);
}

uint32_t unwinder_sampled_stack(struct unwinder *unwinder, int pid, int tid,
                                struct registers *registers, struct thread_memory *memory,
                                bool in_kernel)
{
    struct walk walk = {unwinder, target_of(unwinder, pid), tid, registers, memory, 0, {0}};
    struct stack_table *table = unwinder->modules.table;
    uint32_t stack = unwind(&walk);

    walk.target->sampled_tid = tid;
    walk.target->ran_python |=
        strcmp(stack_function(table, stack)->name, "_PyEval_EvalFrameDefault") == 0;
    if (in_kernel)
        stack = stack_table_call(table, stack, STACK_KERNEL);
    return stack != STACK_NONE ? stack : STACK_KERNEL;
}

bool unwinder_data_name(struct unwinder *unwinder, int pid, uint64_t address, char *name,
                        size_t size)
{
    struct target *target = target_of(unwinder, pid);

    reread_after(target, pid, REREAD_NS);
    /* A file's variables follow its code. */
    size_t before = RANGES_BEFORE(&target->space, address);
    struct mapping *mapping = before ? &target->space.items[before - 1] : NULL;
    struct module *module = mapping ? module_of(unwinder, target, mapping) : NULL;
    return module && module_data_name(module, address - mapping->bias, name, size);
}

void unwinder_read_process(struct unwinder *unwinder, int pid, int tid)
{
    reread_after(target_of(unwinder, pid), tid, REREAD_AFTER_MISS_NS);
}

void unwinder_forked(struct unwinder *unwinder, int pid, int parent)
{
    struct target *child = target_of(unwinder, pid);

    reset_target(child);
    address_space_copy(&child->space, &target_of(unwinder, parent)->space);
}

void unwinder_executed(struct unwinder *unwinder, int pid)
{
    reset_target(target_of(unwinder, pid));
}

void unwinder_mapped(struct unwinder *unwinder, int pid, const struct mapped_file *file)
{
    address_space_add(&target_of(unwinder, pid)->space, file);
}

/* NULL if the process needs nothing. */
static const char *advice_for(const struct target *target)
{
    static const char *const runtimes[][2] = {
        {"/libjvm.so", "Java methods have no names; run 'jcmd PID Compiler.perfmap', or start java "
                       "with -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
                       "-XX:+DumpPerfMapAtExit"},
        {"/libcoreclr.so", ".NET methods have no names; start it with DOTNET_PerfMapEnabled=1"},
        {"node", "JavaScript functions have no names; start node with --perf-basic-prof "
                 "--interpreted-frames-native-stack"},
    };

    if (!target->ran_compiled)
        return target->ran_python ? "Python functions have no names; start Python 3.12 or later "
                                    "with -X perf, or with PYTHONPERFSUPPORT=1"
                                  : NULL;
    if (jit_names_expected(target->jit))
        return NULL;
    for (size_t r = 0; r < COUNT_OF(runtimes); r++)
        for (size_t i = 0; i < target->space.count; i++) {
            const char *file = strrchr(target->space.items[i].file.path, '/');
            if (file && strstr(file, runtimes[r][0]))
                return runtimes[r][1];
        }
    return "compiled code has no names; have its runtime write /tmp/perf-PID.map";
}

void unwinder_tick(struct unwinder *unwinder)
{
    for (size_t i = unwinder->targets.count; i-- > 0;) {
        struct target *target = unwinder->targets.items[i];
        /* A thread that is not sampled may have replaced a library. */
        if (target->sampled_tid)
            reread_after(target, target->sampled_tid, REREAD_NS);
        target->sampled_tid = 0;
        if (target->jit)
            jit_names_update(target->jit);
        const char *advice = target->advised ? NULL : advice_for(target);
        if (advice)
            notices_add(unwinder->modules.notices, "%s", advice);
        target->advised |= advice != NULL;
        if (kill(target->space.pid, 0) != 0 && errno == ESRCH &&
            ++target->ended_ticks == ENDED_TICKS_MAX) {
            id_index_remove(&unwinder->by_pid, target);
            free_target(target);
            unwinder->targets.items[i] = unwinder->targets.items[--unwinder->targets.count];
        }
    }
    modules_sweep(&unwinder->modules);
}
