/*
 * The events that grow, or keep their level, while a thread does not run: its waits and its
 * process's resident size. A frame has only their changes; their readings are made here.
 */
#include "core/rows/model.h"

#include "core/memory.h"

#include <stdlib.h>

/* One thread's time in an interval. */
struct times {
    uint64_t by_kind[WAIT_KINDS];
    uint64_t blocked, queued;
    uint32_t last_share; /* its place in the frame, from 1 */
    uint64_t resident;
    bool has_resident, has_entry;
    uint64_t task;
};

struct filler {
    const struct model *model;
    struct frame *filled;
    struct times *items;
    size_t count, capacity;
    struct key_map by_task;
};

static struct times *find_times(const struct filler *filler, uint64_t task)
{
    uint32_t number = key_map_get(&filler->by_task, task);

    return number ? &filler->items[number - 1] : NULL;
}

static struct times *times_of(struct filler *filler, uint64_t task)
{
    if (!find_times(filler, task)) {
        *LIST_PUSH(filler) = (struct times){.task = task};
        key_map_set(&filler->by_task, task, (uint32_t)filler->count);
    }
    return find_times(filler, task);
}

static void take_share(struct filler *filler, const struct wait_share *share)
{
    struct wait_shares *shares = &filler->filled->waits;
    struct times *times = times_of(filler, share->task);

    *LIST_PUSH(shares) = *share;
    times->last_share = (uint32_t)shares->count;
    if (share->wait == WAIT_RUNNING) {
        times->queued += share->ns;
        return;
    }
    times->by_kind[wait_table_get(shares->table, share->wait)->kind] += share->ns;
    times->blocked += share->ns;
}

static void extend_stay(struct filler *filler, struct wait_share stay)
{
    uint64_t end_ns = filler->filled->time_ns;

    if (!stay.stays_from_ns || stay.stays_from_ns >= end_ns)
        return;
    stay.ns = end_ns - stay.stays_from_ns;
    stay.stays_from_ns = end_ns;
    stay.samples = 1;
    stay.arrivals = 0;
    take_share(filler, &stay);
}

static void take_waits(struct filler *filler, const struct wait_shares *shares)
{
    const struct task_list *tasks = &filler->model->tasks;

    for (size_t i = 0; i < shares->count; i++)
        take_share(filler, &shares->items[i]);
    for (size_t i = 0; i < filler->count; i++)
        extend_stay(filler, filler->filled->waits.items[filler->items[i].last_share - 1]);
    for (size_t i = 0; i < tasks->count; i++)
        if (!tasks->items[i]->exit_order && !find_times(filler, tasks->items[i]->info.id))
            extend_stay(filler, tasks->items[i]->stay);
}

static void take_resident(struct filler *filler, uint64_t task, uint64_t bytes)
{
    struct times *times = times_of(filler, task);

    times->resident = bytes;
    times->has_resident = true;
}

static void take_residents(struct filler *filler, const struct frame *frame)
{
    const struct task_list *tasks = &filler->model->tasks;

    for (size_t i = 0; i < tasks->count; i++)
        if (tasks->items[i]->resident && !tasks->items[i]->exit_order)
            take_resident(filler, tasks->items[i]->info.id, tasks->items[i]->resident);
    for (size_t i = 0; i < frame->residents.count; i++)
        take_resident(filler, frame->residents.items[i].task, frame->residents.items[i].bytes);
}

static struct reading last_reading(const struct task *task, size_t event)
{
    return task && event < task->event_count ? task->readings[event] : (struct reading){0};
}

static struct reading wait_reading(struct reading reading, const struct task_info *info,
                                   const struct times *times, enum wait_kind kind, uint64_t cpu_ns)
{
    reading.state = info->kind == TASK_REGION || info->kind == TASK_GC ? VALUE_UNDEFINED
                    : times->last_share                                ? VALUE_SAMPLED
                                                                       : VALUE_NOT_COUNTED;
    reading.value += times->by_kind[kind];
    reading.enabled = reading.running += cpu_ns + times->queued + times->blocked;
    return reading;
}

/* `given` is NULL if the task did not run. */
static void add_entry(struct filler *filler, const struct task_info *info,
                      const struct reading *given, const struct times *times)
{
    const struct schema *schema = filler->model->schema;
    const struct task *task = model_find(filler->model, info->id);
    struct frame *filled = filler->filled;
    struct reading readings[filled->event_count];
    uint64_t cpu_before_ns = last_reading(task, EVENT_TASK_CLOCK).value;
    uint64_t cpu_ns = given && given[EVENT_TASK_CLOCK].value > cpu_before_ns
                          ? given[EVENT_TASK_CLOCK].value - cpu_before_ns
                          : 0;

    for (size_t i = 0; i < filled->event_count; i++) {
        const struct event *event = &schema->events[i];
        struct reading last = last_reading(task, i);
        last.state = model_idle_state(schema, i);
        readings[i] = given ? given[i] : last;
        if (schema->plans[i].state != VALUE_EXACT)
            continue;
        if (event_is_of(event, GENERIC_WAIT))
            readings[i] = wait_reading(last, info, times, event->generic->config, cpu_ns);
        else if (event_is_of(event, GENERIC_LEVEL))
            readings[i] = (struct reading){
                times->resident, .state = times->has_resident ? VALUE_EXACT : VALUE_UNDEFINED};
        else if (event_account(event) == ACCOUNT_WAIT_TIME && times->last_share)
            readings[i].value = last.value + times->queued;
    }
    frame_add(filled, info, readings);
    filled->items[filled->count - 1].did_not_run = !given;
}

static void add_entries(struct filler *filler, const struct frame *frame)
{
    for (size_t i = 0; i < frame->count; i++) {
        const struct task_info *info = &frame->items[i].info;
        const struct reading *given = frame_readings(frame, i);
        struct times *times = find_times(filler, info->id);
        if (times)
            times->has_entry = true;
        if (times || given)
            add_entry(filler, info, given, times ? times : &(struct times){0});
        else
            frame_add(filler->filled, info, NULL);
    }
    for (const struct times *times = filler->items; times < filler->items + filler->count;
         times++) {
        const struct task *task = times->has_entry ? NULL : model_find(filler->model, times->task);
        if (task && !task->exit_order)
            add_entry(filler, &task->info, NULL, times);
    }
}

bool model_fill_frame(const struct model *model, const struct frame *frame, struct frame *filled)
{
    struct filler filler = {.model = model, .filled = filled};
    bool has_waits = frame->waits.table && schema_counts_kind(model->schema, GENERIC_WAIT);
    bool has_levels = schema_counts_kind(model->schema, GENERIC_LEVEL);

    if (!has_waits && !has_levels)
        return false;
    *filled = (struct frame){.time_ns = frame->time_ns,
                             .event_count = frame->event_count,
                             .waits.table = frame->waits.table};
    if (has_waits)
        take_waits(&filler, &frame->waits);
    if (has_levels)
        take_residents(&filler, frame);
    add_entries(&filler, frame);
    free(filler.items);
    key_map_free(&filler.by_task);
    return true;
}

void model_keep_filled(struct model *model, const struct frame *frame, const struct frame *filled,
                       struct interval *interval)
{
    struct stack_samples stacks = {0};

    for (size_t i = 0; i < frame->residents.count; i++) {
        struct task *task = model_find(model, frame->residents.items[i].task);
        if (task)
            task->resident = frame->residents.items[i].bytes;
    }
    if (filled->waits.count == 0)
        return;
    interval->waits.table = filled->waits.table;
    stack_samples_merge(&stacks, &frame->stacks);
    stacks.table = filled->waits.table->stacks;
    for (size_t i = 0; i < filled->waits.count; i++) {
        const struct wait_share *share = &filled->waits.items[i];
        struct task *task = model_find(model, share->task);
        if (task)
            task->stay = *share;
        if (!task || share->wait == WAIT_RUNNING || share->ns == 0)
            continue;
        uint32_t stack = wait_table_get(filled->waits.table, share->wait)->stack;
        *LIST_PUSH(&interval->waits) = *share;
        stack_samples_add(&stacks, &(struct stack_sample){share->task, share->ns,
                                                          stack ? stack : STACK_NOT_SAMPLED,
                                                          share->samples, .blocked = true});
    }
    stack_samples_free(&interval->stacks);
    interval->stacks = stack_samples_copy(&stacks);
    interval->size += interval->waits.capacity * sizeof *interval->waits.items +
                      (stacks.count - frame->stacks.count) * sizeof *stacks.items;
    stack_samples_free(&stacks);
}
