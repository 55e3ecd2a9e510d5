#include "core/why/thread_time.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

/* A generous cost of waking up, which is not work. */
#define WAKEUP_NS 60e3
/* A process that works for this share of its life has a cause of its own. */
#define BUSY_SHARE 0.15

double ratio_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

bool thread_time_is_saturated(const struct thread_time *thread)
{
    return thread->life > 0 && thread->cpu + thread->queue >= 0.9 * thread->life;
}

bool wait_is_for_requests(const struct wait *wait)
{
    return strstr(wait->call, "accept") || strstr(wait->call, "poll") ||
           strstr(wait->call, "select");
}

struct thread_time *thread_times_find(const struct thread_times *times, int tid)
{
    uint32_t place = tid > 0 ? key_map_get(&times->by_tid, (uint64_t)tid) : 0;

    return place ? &times->items[place - 1] : NULL;
}

struct process_time *thread_times_process(const struct thread_times *times, int pid)
{
    uint32_t place = key_map_get(&times->by_pid, (uint64_t)pid);

    return place ? &times->processes[place - 1] : NULL;
}

static double amount_or_zero(const struct evidence *evidence, const struct thread_evidence *thread,
                             const char *event)
{
    return fmax(evidence_amount(evidence, thread, event), 0);
}

static void add_thread(struct thread_times *times, const struct thread_evidence *seen)
{
    const struct evidence *evidence = times->evidence;
    struct thread_time *thread = &times->items[times->count++];
    double system = amount_or_zero(evidence, seen, "system-time");
    int pid = seen->info.pid;

    if (!key_map_get(&times->by_pid, (uint64_t)pid)) {
        times->processes[times->process_count++] =
            (struct process_time){.pid = pid, .ppid = seen->info.ppid};
        key_map_set(&times->by_pid, (uint64_t)pid, (uint32_t)times->process_count);
    }
    key_map_set(&times->by_tid, (uint64_t)seen->info.tid, (uint32_t)times->count);
    *thread = (struct thread_time){
        .evidence = seen,
        .process = thread_times_process(times, pid),
        .cpu = amount_or_zero(evidence, seen, "task-clock"),
        .queue = amount_or_zero(evidence, seen, "run-queue-wait"),
        .wakeups = amount_or_zero(evidence, seen, "voluntary-switches"),
        .minor_faults = amount_or_zero(evidence, seen, "minor-faults"),
        .major_faults = amount_or_zero(evidence, seen, "major-faults"),
    };
    thread->life = fmax(seen->life_ns, thread->cpu + thread->queue);
    thread->system =
        thread->cpu * ratio_of(system, system + amount_or_zero(evidence, seen, "user-time"));
    times->cpu += thread->cpu;
    times->queue += thread->queue;
}

static void add_wait(struct thread_times *times, const struct wait_share *share)
{
    struct thread_time *thread = &times->items[share->task];
    const struct wait *wait = thread_times_wait(times, share->wait);

    thread->waited[wait->kind] += (double)share->ns;
    if (!thread->longest || share->ns > thread->longest->ns)
        thread->longest = share;
    if (wait->kind != WAIT_IDLE) {
        thread->arrivals += share->arrivals;
    } else if ((double)share->ns > 0.1 * thread->life) {
        thread->process->awaits_work = true;
        thread->process->serves |= wait_is_for_requests(wait);
    }
}

/* For each stack of the table, the role of its outermost function that collects or spins. */
static uint8_t *find_roles(const struct stack_table *table, const struct wait_rules *rules)
{
    uint8_t *functions = mem_alloc(table->functions.count, sizeof *functions);
    uint8_t *stacks = mem_alloc(table->stacks.count, sizeof *stacks);

    for (size_t i = 0; i < table->functions.count; i++)
        for (enum frame_role role = ROLE_COLLECTS; role < FRAME_ROLES; role++)
            if (wait_rules_has_role(rules, &table->functions.items[i], role))
                functions[i] = (uint8_t)role;
    for (uint32_t i = STACKS_RESERVED; i < table->stacks.count; i++) {
        uint8_t outer = stacks[stack_caller(table, i)];
        stacks[i] = outer ? outer : functions[stack_frame(table, i)->function];
    }
    free(functions);
    return stacks;
}

static void add_roles(struct thread_times *times, const struct wait_rules *rules)
{
    const struct evidence *evidence = times->evidence;
    const struct stack_samples *samples = &evidence->stacks;
    double marked = ratio_of(amount_or_zero(evidence, &evidence->marked, "task-clock"), times->cpu);

    times->roles = samples->count ? find_roles(samples->table, rules) : NULL;
    for (size_t i = 0; i < samples->count; i++) {
        const struct stack_sample *sample = &samples->items[i];
        if (times->roles[sample->stack] == ROLE_COLLECTS)
            times->items[sample->task].collecting += (double)sample->weight;
        else if (times->roles[sample->stack] == ROLE_SPINS)
            times->items[sample->task].spinning += (double)sample->weight;
    }
    for (size_t i = 0; i < times->count; i++) {
        struct thread_time *thread = &times->items[i];
        thread->collecting =
            thread->evidence->info.flags & TASK_COLLECTOR
                ? thread->cpu
                : fmin(thread->cpu, fmax(thread->collecting, marked * thread->cpu));
        thread->spinning = fmin(thread->spinning, thread->cpu - thread->collecting);
    }
}

static void finish_thread(struct thread_time *thread)
{
    struct process_time *process = thread->process;
    const double *waited = thread->waited;
    double waiting = waited[WAIT_LOCK] + waited[WAIT_DISK] + waited[WAIT_NETWORK];

    if (!thread->longest && thread->evidence->info.kind == TASK_THREAD)
        thread->unsampled = thread->life - thread->cpu - thread->queue;
    thread->work_share =
        ratio_of(fmax(thread->cpu - thread->wakeups * WAKEUP_NS, 0) + waiting, thread->life);
    process->threads++;
    process->life = fmax(process->life, thread->life);
    process->cpu += thread->cpu;
    if (waited[WAIT_SLEEP] > thread->life / 2)
        process->sleeper_cpu = fmax(process->sleeper_cpu, thread->cpu);
    process->working += thread->cpu + fmin(thread->queue, 4 * thread->cpu) + waiting;
}

/* Tells each parent about its children. Returns whether any process changed. */
static bool pass_states_on(struct thread_times *times)
{
    const struct wait_shares *waits = &times->evidence->waits;
    bool changed = false;

    for (size_t i = 0; i < times->process_count; i++)
        times->processes[i].has_active_child = false;
    for (size_t i = 0; i < times->process_count; i++) {
        const struct process_time *child = &times->processes[i];
        struct process_time *parent = child->ppid ? thread_times_process(times, child->ppid) : NULL;
        if (!parent)
            continue;
        parent->has_children = true;
        parent->has_busy_child |= child->is_busy;
        parent->has_active_child |= !child->is_at_rest;
    }
    for (size_t i = 0; i < waits->count; i++) {
        const struct thread_time *thread = &times->items[waits->items[i].task];
        const struct wait *wait = thread_times_wait(times, waits->items[i].wait);
        struct process_time *own = thread->process, peer = thread_times_peer(times, thread, wait);
        if (own->is_busy || own->threads > 1)
            continue;
        bool rests = peer.is_at_rest && &waits->items[i] == thread->longest;
        changed |= peer.is_busy || (rests && !own->is_at_rest);
        own->is_busy = peer.is_busy;
        own->is_at_rest = !own->is_busy && (own->is_at_rest || rests);
    }
    return changed;
}

struct process_time thread_times_peer(const struct thread_times *times,
                                      const struct thread_time *thread, const struct wait *wait)
{
    const struct process_time *own = thread->process;
    const struct thread_time *peer = thread_times_find(times, wait->peer);

    if (wait->kind != WAIT_CHILD && wait->kind != WAIT_PIPE)
        return (struct process_time){0};
    if (peer && peer->process != own) {
        struct process_time process = *peer->process;
        /* A reader that rests while its pipe is full is not waiting for this writer. */
        process.is_at_rest &= !strstr(wait->call, "write") && !strstr(wait->call, "send");
        return process;
    }
    if (wait->kind == WAIT_CHILD && !peer && own->has_children)
        return (struct process_time){.is_busy = own->has_busy_child,
                                     .is_at_rest = !own->has_active_child};
    return (struct process_time){0};
}

void thread_times_make(struct thread_times *times, const struct evidence *evidence,
                       const struct wait_rules *rules)
{
    enum { CHAIN_MAX = 16 };
    size_t count = evidence->threads.count;

    *times = (struct thread_times){.evidence = evidence,
                                   .items = mem_alloc(count + 1, sizeof *times->items),
                                   .processes = mem_alloc(count + 1, sizeof *times->processes)};
    for (size_t i = 0; i < count; i++)
        add_thread(times, &evidence->threads.items[i]);
    for (size_t i = 0; i < evidence->waits.count; i++)
        add_wait(times, &evidence->waits.items[i]);
    add_roles(times, rules);
    for (size_t i = 0; i < count; i++)
        finish_thread(&times->items[i]);
    for (size_t i = 0; i < times->process_count; i++) {
        struct process_time *process = &times->processes[i];
        process->is_busy = process->working > BUSY_SHARE * process->life;
        process->is_at_rest = !process->is_busy && process->awaits_work;
    }
    for (int round = 0; round < CHAIN_MAX && pass_states_on(times); round++)
        continue;
}

void thread_times_free(struct thread_times *times)
{
    free(times->items);
    free(times->processes);
    free(times->roles);
    key_map_free(&times->by_tid);
    key_map_free(&times->by_pid);
}
