#include "scripted.h"

#include "core/memory.h"
#include "core/text.h"
#include "io/config.h"

#include <stdlib.h>
#include <string.h>

/* Its own, so that the golden screens do not follow the built-in definitions. */
static const char definitions[] = "[metric cpu_pct]\nformula = task-clock / (interval * 1e7)\n"
                                  "heading = CPU%\ndecimals = 1\n"
                                  "[metric ipc]\nformula = instructions / cycles\nheading = IPC\n"
                                  "decimals = 2\nlow = 0.7\nnote = insns per cycle\n"
                                  "help = Mostly waiting for memory\n"
                                  "[view overview]\n"
                                  "columns = cycles, instructions, ipc, branches, page-faults\n";

static const struct thread {
    const char *name;
    int pid, tid, ppid;
    unsigned cpu_pct, swing_pct; /* each second adds a quarter of the swing, four times over */
    double ipc;
    unsigned running_pct;
    unsigned flags;
    uint64_t last_interval; /* 0 if it stays */
} threads[] = {
    {"server", 100, 100, 1, 0, 0, 0, 100, 0, 0},
    {"worker-1", 100, 101, 1, 40, 8, 0.3, 50, 0, 0},
    {"worker-2", 100, 102, 1, 10, 20, 2, 100, 0, 0},
    {"worker-10", 100, 103, 1, 5, 0, 1.5, 100, 0, 0},
    {"日本語の糸", 100, 104, 1, 4, 0, 1, 20, 0, 0},
    {"\033[2Jevil", 100, 105, 1, 3, 0, 1, 0, 0, 0},
    {"brief", 100, 106, 1, 2, 0, 1, 100, 0, 3},
    {"helper", 200, 200, 100, 1, 0, 1, 100, TASK_PARTIAL, 0},
};

void script_open(struct script *script)
{
    struct selection *selection = &script->selection;
    struct error error;

    memset(script, 0, sizeof *script);
    schema_init(&selection->schema);
    if (!config_parse(&selection->catalog, definitions, "script", &error))
        abort();
    selection->view = selection->catalog.views.items;
    selection->columns =
        columns_create(&selection->schema, &selection->catalog,
                       &(struct column_request){.view = selection->view->columns}, &error);
    for (size_t i = 0; i < selection->schema.count; i++) {
        selection->schema.plans[i].state = VALUE_EXACT;
        selection->schema.plans[i].group = i == 1 || i == 2 ? 1 : i == 3 ? 2 : 0;
    }
    model_init(&script->model, &selection->schema);
    script->stacks = stack_table_new();
    script->waits = wait_table_new(script->stacks);
}

static void work(const struct thread *thread, uint64_t cpu_ns, struct reading *readings)
{
    const double per_ns[] = {1, 3, 3 * thread->ipc, 0.5, 1e-6};

    for (size_t event = 0; event < COUNT_OF(per_ns); event++) {
        bool on_pmu = event >= 1 && event <= 3;
        uint64_t running_ns = on_pmu ? cpu_ns * thread->running_pct / 100 : cpu_ns;
        readings[event].value += (uint64_t)((double)running_ns * per_ns[event] + 0.5);
        readings[event].enabled += cpu_ns;
        readings[event].running += running_ns;
        readings[event].state =
            event && (thread->flags & TASK_PARTIAL) ? VALUE_PARTIAL : VALUE_EXACT;
    }
}

/* Each second's. A function with a line is in server.c. */
static const struct {
    uint64_t task;
    uint32_t count;
    const char *path;
} samples[] = {
    {2, 50, "main:12;serve:40;parse_request:88"},
    {2, 20, "main:12;serve:41;checksum:130"},
    {2, 10, "main:12;serve:40;parse_request:90;memcpy"},
    {2, 10, "main:12;serve:42;write;[kernel]"},
    {2, 5, "main:12;log_line:200;memcpy"},
    {2, 4, "main:12;log_line:201;\033[2Jevil<日本語>::operator()"},
    {2, 1, "[cut short];libz.so.1+0x1234"},
    {3, 25, "main:12;compact:300"},
    {8, 5, "main:12;help:5"},
};

static uint32_t stack_of(struct stack_table *table, const char *path)
{
    char copy[128], *rest = copy;
    uint32_t stack = STACK_NONE;

    text_copy(copy, sizeof copy, path);
    for (char *name; (name = strsep(&rest, ";"));) {
        char *colon = strrchr(name, ':');
        uint32_t line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
        if (line)
            *colon = '\0';
        const struct frame_name frame = {name, line ? "server" : "libc.so.6",
                                         line ? "/src/server.c" : NULL, line, false};
        stack = strcmp(name, "[cut short]") == 0
                    ? STACK_CUT_SHORT
                    : stack_table_call(table, stack,
                                       strcmp(name, "[kernel]") == 0
                                           ? STACK_KERNEL
                                           : stack_table_frame(table, &frame));
    }
    return stack;
}

static void sample_stacks(struct script *script)
{
    struct stack_samples *stacks = &script->frame.stacks;

    stacks->table = script->stacks;
    stacks->sampling = (struct sampling){.hz = 199, .lost = script->model.intervals == 5 ? 3 : 0};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        stack_samples_add(stacks,
                          &(struct stack_sample){.task = samples[i].task,
                                                 .weight = samples[i].count * 5 * NS_PER_MS,
                                                 .stack = stack_of(script->stacks, samples[i].path),
                                                 .count = samples[i].count});
}

struct interval *script_next(struct script *script, bool marked, bool doubled)
{
    uint64_t index = script->model.intervals;

    frame_reset(&script->frame, script->selection.schema.count);
    script->frame.time_ns = (index + 1) * NS_PER_S;
    script->frame.marked = marked;
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        const struct thread *thread = &threads[i];
        struct task_info info = {.id = i + 1,
                                 .flags = thread->flags,
                                 .pid = thread->pid,
                                 .tid = thread->tid,
                                 .ppid = thread->ppid};
        uint64_t pct = (thread->cpu_pct + thread->swing_pct * (index % 4) / 4) << doubled;
        if ((thread->last_interval && index > thread->last_interval) || (pct == 0 && index > 0))
            continue;
        if (thread->last_interval && index == thread->last_interval) {
            info.flags |= TASK_EXITED;
            info.exit_ns = script->frame.time_ns;
        }
        text_copy(info.name, sizeof info.name, thread->name);
        work(thread, pct * NS_PER_S / 100, script->readings[i]);
        frame_add(&script->frame, &info, pct ? script->readings[i] : NULL);
    }
    if (script->samples_stacks)
        sample_stacks(script);
    if (script->samples_waits) {
        script->frame.stacks.table = script->stacks;
        stack_samples_add(
            &script->frame.stacks,
            &(struct stack_sample){2, NS_PER_S / 2,
                                   stack_of(script->stacks, "main:12;serve:43;pthread_mutex_lock"),
                                   20, .blocked = true});
    }
    struct interval *interval = model_apply(&script->model, &script->frame);
    interval->waits.table = script->samples_waits ? script->waits : NULL;
    return interval;
}

void script_close(struct script *script)
{
    model_free(&script->model);
    frame_free(&script->frame);
    wait_table_free(script->waits);
    stack_table_free(script->stacks);
    selection_free(&script->selection);
}
