#include "core/why/evidence.h"

#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>

static void add_values(const struct evidence *evidence, struct thread_evidence *thread,
                       const struct value *values, size_t count)
{
    if (thread->event_count < count)
        thread->values = mem_resize(thread->values, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        if (i < thread->event_count)
            event_accumulate(&evidence->schema->events[i], &thread->values[i], &values[i]);
        else
            thread->values[thread->event_count++] = values[i];
}

/* The task's place in `threads`, from 1; 0 if it has none. */
static uint32_t place_of(const struct evidence *evidence, const struct task *task)
{
    uint32_t place = key_map_get(&evidence->by_task, task->info.id);

    return place || !task->pool ? place : key_map_get(&evidence->by_pool, task->pool->id);
}

static struct thread_evidence *entry_of(struct evidence *evidence, const struct task *task)
{
    uint32_t place = place_of(evidence, task);

    if (place)
        return &evidence->threads.items[place - 1];
    bool is_shared = task->pool && evidence->threads.count >= EVIDENCE_THREADS_MAX;
    struct thread_evidence *thread = LIST_PUSH(&evidence->threads);
    *thread = (struct thread_evidence){.members = 1};
    key_map_set(is_shared ? &evidence->by_pool : &evidence->by_task,
                is_shared ? task->pool->id : task->info.id, (uint32_t)evidence->threads.count);
    return thread;
}

static void add_thread(struct evidence *evidence, const struct row *row, const struct table *table)
{
    const struct task *task = row->task;
    const struct interval *interval = table->interval;
    struct thread_evidence *thread = entry_of(evidence, task);
    double from_ns =
        fmax((double)task->info.born_ns, (double)interval->end_ns - (double)interval->length_ns);
    uint64_t to_ns = row->flags & TASK_EXITED ? task->info.exit_ns : interval->end_ns;

    /* Ids rise, so a higher one is a new member of a shared entry. */
    if (task->info.id >= thread->info.id) {
        thread->members += thread->info.id && task->info.id > thread->info.id;
        thread->info = task->info;
        thread->pool = task->pool ? task->pool->id : 0;
        thread->has_role = task->has_role;
        text_copy(thread->pool_name, sizeof thread->pool_name,
                  task->pool ? task->pool->name : "unattributed");
    }
    thread->life_ns += fmax((double)to_ns - from_ns, 0);
    add_values(evidence, thread, row->values, table->event_count);
}

/* The index of a task of the interval in `threads`; false if it has none. */
static bool find_thread(const struct evidence *evidence, const struct interval *interval,
                        uint64_t *task)
{
    const struct sample *sample = interval_find(interval, *task);
    uint32_t place =
        sample ? place_of(evidence, sample->task) : key_map_get(&evidence->by_task, *task);

    *task = (uint64_t)place - 1;
    return place > 0;
}

static void add_wait(struct evidence *evidence, struct wait_share share)
{
    uint64_t key = (share.task * WAITS_MAX + share.wait) * WAITS_MAX + share.holder_wait;
    uint32_t place = key_map_get(&evidence->by_wait, key);

    if (!place) {
        *LIST_PUSH(&evidence->waits) = share;
        key_map_set(&evidence->by_wait, key, (uint32_t)evidence->waits.count);
        return;
    }
    struct wait_share *sum = &evidence->waits.items[place - 1];
    sum->ns += share.ns;
    sum->samples += share.samples;
    sum->arrivals += share.arrivals;
    sum->holder = share.holder;
}

static void add_samples(struct evidence *evidence, const struct interval *interval)
{
    for (size_t i = 0; i < interval->waits.count; i++) {
        struct wait_share share = interval->waits.items[i];
        if (find_thread(evidence, interval, &share.task))
            add_wait(evidence, share);
    }
    for (size_t i = 0; i < interval->stacks.count; i++) {
        struct stack_sample sample = interval->stacks.items[i];
        /* Weights of another event than time cannot divide CPU time. */
        if (!sample.blocked && !*interval->stacks.sampling.event &&
            find_thread(evidence, interval, &sample.task))
            stack_samples_add(&evidence->stacks, &sample);
    }
    if (interval->stacks.table)
        evidence->stacks.table = interval->stacks.table;
    if (interval->stacks.sampling.hz)
        evidence->stacks.sampling = interval->stacks.sampling;
    if (interval->waits.table)
        evidence->waits.table = interval->waits.table;
}

void evidence_add(struct evidence *evidence, const struct model *model,
                  const struct interval *interval)
{
    struct table table = {0};

    evidence->schema = model->schema;
    evidence->length_ns += (double)interval->length_ns;
    table_build(&table, model, interval, (struct table_options){.by = ROW_THREAD});
    for (const struct row *row = table.items; row < table.items + table.count; row++)
        if (row->kind == ROW_THREAD ||
            (row->kind == ROW_UNATTRIBUTED && !task_is_not_permitted(&row->task->info)))
            add_thread(evidence, row, &table);
    table_free(&table);
    const struct sample *marked = interval_find(interval, model->gc.task_id);
    if (marked && marked->values) {
        evidence->marked.info = marked->task->info;
        add_values(evidence, &evidence->marked, marked->values, interval->event_count);
    }
    add_samples(evidence, interval);
    if (interval->host)
        host_facts_merge(&evidence->host, interval->host);
}

double evidence_amount(const struct evidence *evidence, const struct thread_evidence *thread,
                       const char *event)
{
    for (size_t i = 0; i < thread->event_count; i++)
        if (strcmp(evidence->schema->events[i].name, event) == 0 && value_known(&thread->values[i]))
            return thread->values[i].amount;
    return NAN;
}

void evidence_free(struct evidence *evidence)
{
    for (size_t i = 0; i < evidence->threads.count; i++)
        free(evidence->threads.items[i].values);
    free(evidence->threads.items);
    free(evidence->marked.values);
    wait_shares_free(&evidence->waits);
    stack_samples_free(&evidence->stacks);
    key_map_free(&evidence->by_task);
    key_map_free(&evidence->by_pool);
    key_map_free(&evidence->by_wait);
    *evidence = (struct evidence){0};
}
