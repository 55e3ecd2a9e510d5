#include "core/rows/model.h"

#include "core/events/dead_counters.h"
#include "core/memory.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void model_init(struct model *model, const struct schema *schema)
{
    *model = (struct model){.schema = schema};
    model_revise(model);
}

void model_revise(struct model *model)
{
    static uint64_t last;

    model->revision = ++last;
}

void model_release_task(struct task *task)
{
    if (--task->references > 0)
        return;
    group_leave(task->pool);
    group_leave(task->process);
    free(task->readings);
    free(task->totals);
    free(task->spreads);
    free(task);
}

/* Where `id` is, or would go. */
static size_t position_of(const struct task_list *tasks, uint64_t id)
{
    size_t low = 0, high = tasks->count;

    /* Ids are mostly dense, and each step of the search is a cache miss. */
    if (id - 1 < high && tasks->items[id - 1]->info.id == id)
        return id - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tasks->items[middle]->info.id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct task *model_find(const struct model *model, uint64_t id)
{
    size_t at = position_of(&model->tasks, id);

    return at < model->tasks.count && model->tasks.items[at]->info.id == id ? model->tasks.items[at]
                                                                            : NULL;
}

/* The total of an event that was added after `cpu_ns` of work had been done. */
static struct value total_before_adding(double cpu_ns)
{
    return (struct value){.missed = cpu_ns, .state = cpu_ns > 0 ? VALUE_NOT_COUNTED : VALUE_EXACT};
}

void model_widen_task(struct task *task, size_t event_count)
{
    if (task->event_count >= event_count)
        return;
    double cpu_ns = task->totals ? task->totals[EVENT_TASK_CLOCK].amount : 0;
    task->readings = mem_resize(task->readings, event_count, sizeof *task->readings);
    task->totals = mem_resize(task->totals, event_count, sizeof *task->totals);
    for (; task->event_count < event_count; task->event_count++) {
        task->readings[task->event_count] = (struct reading){0};
        task->totals[task->event_count] = total_before_adding(cpu_ns);
    }
}

enum value_state model_idle_state(const struct schema *schema, size_t event)
{
    /* Waits go on while a thread does not run, so they are never a true zero for that reason. */
    if (event_is_of(&schema->events[event], GENERIC_WAIT) &&
        schema->plans[event].state == VALUE_EXACT)
        return VALUE_NOT_COUNTED;
    return event_is_of(&schema->events[event], GENERIC_REGION) ||
                   event_is_of(&schema->events[event], GENERIC_LEVEL)
               ? VALUE_UNDEFINED
               : schema->plans[event].state;
}

static struct value idle_value(const struct schema *schema, size_t index)
{
    return (struct value){.state = model_idle_state(schema, index),
                          .running_hidden = schema->plans[index].running_hidden};
}

double model_task_spread(const struct task *task, size_t event, enum spread statistic)
{
    return task && event < task->spread_count ? task->spreads[event][statistic] : NAN;
}

static void take_spreads(struct model *model, const struct frame *frame)
{
    for (size_t i = 0; i < frame->spreads.count; i++) {
        const struct spread_value *spread = &frame->spreads.items[i];
        struct task *task = model_find(model, spread->task);
        if (!task || (task->info.kind != TASK_REGION && task->info.kind != TASK_GC))
            continue;
        for (; task->spread_count <= spread->event; task->spread_count++) {
            task->spreads =
                mem_resize(task->spreads, task->spread_count + 1, sizeof *task->spreads);
            for (enum spread each = 0; each < SPREAD_STATISTICS; each++)
                task->spreads[task->spread_count][each] = NAN;
        }
        task->spreads[spread->event][spread->statistic] =
            (double)spread->count * model->schema->events[spread->event].scale;
    }
}

struct value model_task_total(const struct model *model, const struct task *task, size_t event)
{
    if (!task->totals)
        return idle_value(model->schema, event);
    if (event >= task->event_count)
        return total_before_adding(task->totals[EVENT_TASK_CLOCK].amount);
    return task->totals[event];
}

static struct task *add_task(struct model *model, const struct task_info *info)
{
    struct task *task = mem_alloc(1, sizeof *task);
    size_t at = position_of(&model->tasks, info->id);

    *task = (struct task){.first_interval = model->intervals,
                          .last_interval = UINT64_MAX,
                          .info = *info,
                          .references = 1};
    task->info.flags = 0;
    model_revise(model);
    *LIST_INSERT(&model->tasks, at) = task;
    model->regions += info->kind == TASK_REGION;
    if (info->kind == TASK_THREAD) {
        task->members = 1;
        task->process = group_join_process(&model->groups, info);
        group_count_in(task->process, 1, task->first_interval);
        task->processes = info->tid == info->pid;
        model->processes += task->processes;
        model->live++;
        model->spawned += info->born_ns > 0;
    }
    return task;
}

static void rename_thread(struct model *model, struct task *task)
{
    struct thread_group *old = task->pool;

    task->name_version++;
    task->has_role = false;
    task->pool = group_join_pool(&model->groups, task->info.name);
    if (!task->exit_order)
        group_count_in(task->pool, 1, task->first_interval);
    if (!task->exit_order && old)
        group_count_out(old, 1, model->intervals);
    group_leave(old);
    if (task->info.tid != task->info.pid)
        return;
    text_copy(task->process->name, sizeof task->process->name, task->info.name);
    group_place(&model->groups, task->process, SET_PROGRAM, task->info.name, model->intervals);
}

static bool is_live_uncounted(unsigned flags)
{
    return (flags & (TASK_UNCOUNTED | TASK_EXITED)) == TASK_UNCOUNTED;
}

/* A task's kind and its exit are final, whatever a damaged recording says. */
static void update_info(struct model *model, struct task *task, const struct task_info *info)
{
    unsigned before = task->info.flags;
    bool renamed = strcmp(task->info.name, info->name) != 0;
    enum task_kind kind = task->info.kind;

    if (renamed || before != info->flags || task->info.pid != info->pid ||
        task->info.tid != info->tid || task->info.born_ns != info->born_ns ||
        task->info.exit_ns != info->exit_ns)
        model_revise(model);
    task->info = *info;
    task->info.kind = kind;
    task->info.flags |= before & TASK_EXITED;
    if (kind != TASK_THREAD)
        return;
    if (renamed || !task->pool)
        rename_thread(model, task);
    model->uncounted += is_live_uncounted(task->info.flags);
    model->uncounted -= is_live_uncounted(before);
    if (task->info.flags & ~before & TASK_EXITED) {
        task->last_interval = model->intervals;
        group_count_out(task->process, 1, model->intervals);
        group_count_out(task->pool, 1, model->intervals);
        if (info->exit_ns > task->process->end_ns)
            task->process->end_ns = info->exit_ns;
        model->live--;
        model->has_new_exits = true;
        task->exit_order = ++model->exited;
        model->exited_unfolded++;
    }
}

static void take_readings(const struct model *model, struct task *task,
                          const struct reading *readings, uint64_t end_ns, struct value *values)
{
    model_widen_task(task, model->event_count);
    double cpu_ns =
        value_between(&task->readings[EVENT_TASK_CLOCK], &readings[EVENT_TASK_CLOCK], 0).amount;
    /* A thread whose clock was missed may have run for all of its time in the interval. */
    if (!reading_known(&readings[EVENT_TASK_CLOCK])) {
        uint64_t from_ns =
            task->info.born_ns > model->time_ns ? task->info.born_ns : model->time_ns;
        uint64_t to_ns = task->info.flags & TASK_EXITED ? task->info.exit_ns : end_ns;
        cpu_ns = to_ns > from_ns ? (double)(to_ns - from_ns) : 0;
    }
    for (size_t i = 0; i < model->event_count; i++) {
        values[i] = value_between(&task->readings[i], &readings[i], cpu_ns);
        values[i].amount *= model->schema->events[i].scale;
        values[i].running_hidden |= model->schema->plans[i].running_hidden;
        enum account account = event_account(&model->schema->events[i]);
        if (account == ACCOUNT_USER_TIME || account == ACCOUNT_SYSTEM_TIME)
            value_set_by_ticks(&values[i]);
        if (event_is_of(&model->schema->events[i], GENERIC_LEVEL))
            values[i] = (struct value){(double)readings[i].value, .state = readings[i].state};
        task->readings[i] = readings[i];
    }
    dead_counters_mark(model->schema, values, model->event_count);
    for (size_t i = 0; i < model->event_count; i++)
        event_accumulate(&model->schema->events[i], &task->totals[i], &values[i]);
}

static struct interval *start_interval(struct model *model, const struct frame *frame,
                                       const struct frame *entries)
{
    size_t events = frame->event_count, arrays = 4;

    for (size_t i = 0; i < entries->count; i++)
        arrays += entries->items[i].has_readings;
    size_t size = sizeof(struct interval) + entries->count * sizeof(struct sample) +
                  arrays * events * sizeof(struct value);
    struct interval *interval = mem_resize(NULL, 1, size);
    *interval = (struct interval){
        .index = model->intervals,
        .end_ns = frame->time_ns,
        .length_ns = frame->time_ns > model->time_ns ? frame->time_ns - model->time_ns : 1,
        .marked = frame->marked,
        .event_count = events,
        .samples = (struct sample *)(interval + 1),
        .size = size,
    };
    interval->stacks = stack_samples_copy(&frame->stacks);
    interval->size += frame->stacks.count * sizeof *frame->stacks.items;
    if (frame->host.numbers[HOST_SPAN_NS]) {
        interval->host = mem_alloc(1, sizeof *interval->host);
        *interval->host = frame->host;
        interval->size += sizeof *interval->host;
    }
    interval->total = (struct value *)(interval->samples + entries->count);
    interval->idle = interval->total + events;
    for (size_t i = 0; i < events; i++)
        interval->total[i] = interval->idle[i] = idle_value(model->schema, i);
    return interval;
}

static int compare_samples(const void *a, const void *b)
{
    uint64_t first = ((const struct sample *)a)->task->info.id;
    uint64_t second = ((const struct sample *)b)->task->info.id;

    return (first > second) - (first < second);
}

/* What the threads' rows lack of the kernel's accounts is in the unattributed row, if it is known.
 */
static void complete_totals(const struct schema *schema, struct interval *interval)
{
    const struct value *rest = NULL, *denied = NULL;

    for (size_t at = 0; at < interval->sample_count; at++) {
        const struct task_info *info = &interval->samples[at].task->info;
        if (info->kind == TASK_UNATTRIBUTED)
            *(task_is_not_permitted(info) ? &denied : &rest) = interval->samples[at].values;
    }
    for (size_t i = 0; rest && i < interval->event_count; i++) {
        struct value *total = &interval->total[i];
        if (!event_account(&schema->events[i]) || event_is_of(&schema->events[i], GENERIC_HEAP) ||
            rest[i].state >= VALUE_PARTIAL || total->missed == 0)
            continue;
        total->missed = denied ? denied[i].missed : 0;
        value_add(total, &(struct value){0});
    }
}

static void finish_interval(struct model *model, struct interval *interval)
{
    qsort(interval->samples, interval->sample_count, sizeof *interval->samples, compare_samples);
    for (size_t i = 0; i < interval->event_count; i++)
        event_accumulate(&model->schema->events[i], &model->totals[i], &interval->total[i]);
    interval->live = model->live;
    interval->exited = model->exited;
    interval->uncounted = model->uncounted;
    model->time_ns = interval->end_ns;
    model->intervals++;
}

static void widen_model(struct model *model, size_t event_count)
{
    struct value **arrays[] = {&model->totals, &model->gc.pending, &model->gc.totals};

    for (size_t *last = &model->event_count; *last < event_count; ++*last) {
        for (size_t i = 0; i < COUNT_OF(arrays); i++) {
            *arrays[i] = mem_resize(*arrays[i], *last + 1, sizeof(struct value));
            (*arrays[i])[*last] = (struct value){0};
        }
        model->totals[*last] = total_before_adding(model->totals[EVENT_TASK_CLOCK].amount);
    }
}

struct interval *model_apply(struct model *model, const struct frame *frame)
{
    if (model->has_new_exits)
        model_revise(model);
    model->has_new_exits = false;
    model_fold_oldest(model);
    widen_model(model, frame->event_count);

    struct frame filled;
    const struct frame *entries = model_fill_frame(model, frame, &filled) ? &filled : frame;
    struct interval *interval = start_interval(model, frame, entries);
    struct value *parts = interval->idle + frame->event_count;
    struct value *values = parts + 2 * frame->event_count;
    for (size_t entry = 0; entry < entries->count; entry++) {
        struct task_info info = entries->items[entry].info;
        const struct reading *readings = frame_readings(entries, entry);
        bool ran = readings && !entries->items[entry].did_not_run;
        text_clean(info.name);
        struct task *task = model_find(model, info.id);
        if (!task)
            task = add_task(model, &info);
        update_info(model, task, &info);
        task->references++;
        interval->samples[interval->sample_count++] =
            (struct sample){task, readings ? values : NULL, ran};
        /* Once the model has folded it, an exited task is kept by its intervals alone. */
        if (info.flags & TASK_EXITED)
            interval->size +=
                sizeof *task + frame->event_count * (sizeof *readings + sizeof *values);
        if (readings)
            take_readings(model, task, readings, frame->time_ns, values);
        gc_take(&model->gc, model->schema, &task->info, readings ? values : NULL,
                frame->event_count);
        if (!readings)
            continue;
        for (size_t i = 0; task->info.kind <= TASK_UNATTRIBUTED && i < frame->event_count; i++)
            value_add(&interval->total[i], &values[i]);
        interval->active += ran && task->info.kind == TASK_THREAD;
        values += frame->event_count;
    }
    complete_totals(model->schema, interval);
    if (model->gc.seen) {
        interval->gc = parts;
        interval->mutator = parts + frame->event_count;
        gc_split(&model->gc, model->schema, interval->total, frame->event_count, interval->gc,
                 interval->mutator);
    }
    take_spreads(model, frame);
    if (entries == &filled) {
        model_keep_filled(model, frame, &filled, interval);
        frame_free(&filled);
    }
    finish_interval(model, interval);
    model_take_details(model, frame, interval);
    return interval;
}

static void release_all(struct task_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        model_release_task(list->items[i]);
    free(list->items);
    *list = (struct task_list){0};
}

void model_free(struct model *model)
{
    release_all(&model->tasks);
    release_all(&model->folded);
    for (enum process_set set = 0; set < PROCESS_SETS; set++)
        release_all(&model->folded_sets[set]);
    free(model->totals);
    free(model->gc.pending);
    free(model->gc.totals);
    model_init(model, model->schema);
}

const struct sample *interval_find(const struct interval *interval, uint64_t id)
{
    struct task wanted = {.info.id = id};

    return bsearch(&(struct sample){.task = &wanted}, interval->samples, interval->sample_count,
                   sizeof *interval->samples, compare_samples);
}

void interval_free(struct interval *interval)
{
    for (size_t i = 0; interval && i < interval->sample_count; i++)
        model_release_task(interval->samples[i].task);
    if (interval) {
        stack_samples_free(&interval->stacks);
        wait_shares_free(&interval->waits);
        free(interval->host);
    }
    free(interval);
}
