#include "core/rows/table.h"

#include "core/memory.h"
#include "core/rows/table_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_ROWS = 64 };

/* Blocks never move, so rows can point into them while the table grows. */
struct value_block {
    struct value_block *next;
    size_t used;
    struct value values[];
};

struct value *table_new_values(struct table *table)
{
    if (!table->blocks || table->blocks->used == BLOCK_ROWS) {
        struct value_block *block = mem_resize(
            NULL, 1, sizeof *block + BLOCK_ROWS * table->event_count * sizeof *block->values);
        block->next = table->blocks;
        block->used = 0;
        table->blocks = block;
    }
    return table->blocks->values + table->blocks->used++ * table->event_count;
}

static void free_blocks(struct table *table)
{
    while (table->blocks) {
        struct value_block *next = table->blocks->next;
        free(table->blocks);
        table->blocks = next;
    }
}

const struct value *table_padded(struct table *table, const struct value *values, size_t known)
{
    if (known >= table->event_count)
        return values;
    struct value *copy = table_new_values(table);
    row_values_pad(copy, table->event_count, values, known);
    return copy;
}

const struct value *table_task_totals(struct table *table, const struct model *model,
                                      const struct task *task)
{
    if (!task->totals || task->event_count >= table->event_count)
        return task->totals;
    struct value *totals = table_new_values(table);
    for (size_t i = 0; i < table->event_count; i++)
        totals[i] = model_task_total(model, task, i);
    return totals;
}

static struct value life_of(const struct row *row)
{
    return (struct value){
        .amount = (double)(row->end_ns > row->start_ns ? row->end_ns - row->start_ns : 1)};
}

struct value row_own_time(const struct row *row, const struct value *gc,
                          const struct schema *schema, size_t event_count)
{
    const struct value life = life_of(row);

    if (!row_kinds[row->kind].has_calls && row->kind != ROW_MUTATOR)
        return life;
    int inside = schema_find(schema, "real-time", 0);
    if (inside < 0 || (size_t)inside >= event_count)
        return (struct value){.state = VALUE_NOT_COUNTED};
    return row->kind == ROW_MUTATOR ? gc_mutator(&life, &gc[inside]) : row->values[inside];
}

void row_use_own_time(struct row *row, const struct value *gc, const struct schema *schema,
                      size_t event_count)
{
    const struct value own = row_own_time(row, gc, schema, event_count);

    row->seconds = (value_amount(&own) > 0 ? own : life_of(row)).amount / 1e9;
}

/* Until the set is complete, its `busiest_pct` is the busiest member's CPU time. */
static struct row start_set(const struct table *table, struct row first,
                            const struct thread_group *group)
{
    first.kind = table->options.by;
    first.key = group->id;
    first.name = row_kinds[first.kind].of_processes && group->text ? group->text : group->name;
    first.values = table->idle;
    first.busiest_pct = 0;
    first.name_version = 0;
    first.members = first.processes = first.ended = first.tid = 0;
    return first;
}

static void add_values(struct table *table, struct row *set, const struct value *values,
                       bool is_of_thread)
{
    if (set->values == table->idle)
        set->values = memset(table_new_values(table), 0, table->event_count * sizeof *set->values);
    for (size_t i = 0; i < table->event_count; i++)
        value_add((struct value *)&set->values[i], &values[i]);
    if (is_of_thread)
        set->busiest_pct = fmax(set->busiest_pct, values[EVENT_TASK_CLOCK].amount);
}

static void add_member(struct table *table, struct row *set, const struct row *member)
{
    const unsigned of_all = TASK_EXITED | TASK_COLLECTOR;

    set->members += member->members;
    set->processes += member->processes;
    set->ended += member->ended;
    set->ran |= member->ran;
    set->pid = member->pid == set->pid ? set->pid : 0;
    set->flags = (set->flags | (member->flags & ~of_all)) & (member->flags | ~of_all);
    set->start_ns = member->start_ns < set->start_ns ? member->start_ns : set->start_ns;
    set->end_ns = member->end_ns > set->end_ns ? member->end_ns : set->end_ns;
    if (member->values != table->idle)
        add_values(table, set, member->values, member->kind == ROW_THREAD);
}

/* Inlined with add_member, it reads only the little of a task that a set needs. */
static inline __attribute__((always_inline)) struct row
task_row(const struct table *table, const struct task *task, const struct value *values, bool ran)
{
    const struct task_info *info = &task->info;
    const struct interval *interval = table->interval;
    bool folded = info->kind == TASK_FOLDED;

    return (struct row){
        .kind = folded                      ? ROW_POOL
                : info->kind == TASK_THREAD ? ROW_THREAD
                                            : ROW_UNATTRIBUTED,
        .flags = task->last_interval > interval->index ? info->flags & ~TASK_EXITED : info->flags,
        .key = info->id,
        .pid = info->pid,
        .tid = info->tid,
        .name = folded ? task->pool->name : info->name,
        .values = values ? values : table->idle,
        .seconds = (double)interval->length_ns / 1e9,
        .start_ns = info->born_ns,
        .end_ns = info->flags & TASK_EXITED ? info->exit_ns : interval->end_ns,
        .ran = ran,
        .name_version = task->name_version,
        .task = task,
        .members = task->members,
        .processes = task->processes,
        .ended = task->last_interval > interval->index ? 0 : task->processes,
        .busiest_pct = NAN,
    };
}

static struct row *set_of(struct table *table, const struct thread_group *group,
                          const struct task *member)
{
    if (group != table->last_group &&
        !(table->last_place = key_map_get(&table->places, group->id))) {
        *LIST_PUSH(table) = start_set(table, task_row(table, member, NULL, false), group);
        key_map_set(&table->places, group->id, table->last_place = (uint32_t)table->count);
    }
    table->last_group = group;
    return &table->items[table->last_place - 1];
}

/* `values` is NULL for a task that has none. */
static void add_task_row(struct table *table, const struct task *task, const struct value *values,
                         bool ran)
{
    enum task_kind kind = task->info.kind;

    if (kind == TASK_REGION || kind == TASK_GC ||
        (!values && kind == TASK_UNATTRIBUTED && !table->options.with_idle_unattributed))
        return;
    /* A set's size counts its idle members too. */
    if (!ran && table->options.active_only && table->options.by == ROW_THREAD)
        return;
    const struct thread_group *group = task_group(task, table->options.by);
    table->has_unattributed |= kind == TASK_UNATTRIBUTED;
    if (group) {
        const struct row member = task_row(table, task, values, ran);
        add_member(table, set_of(table, group, task), &member);
    } else {
        *LIST_PUSH(table) = task_row(table, task, values, ran);
    }
}

static void add_sample_row(struct table *table, const struct sample *sample)
{
    size_t known = table->interval->event_count;

    add_task_row(table, sample->task,
                 sample->values ? table_padded(table, sample->values, known) : NULL, sample->ran);
}

/* Merges two lists that are in order of id; a sample's task may have left the model. */
static void add_interval_rows(struct table *table, const struct model *model)
{
    const struct interval *interval = table->interval;
    const struct sample *sample = interval->samples, *end = sample + interval->sample_count;
    bool needs_idle = !table->options.active_only || table->options.by != ROW_THREAD;

    for (size_t i = 0; needs_idle && i < model->tasks.count; i++) {
        const struct task *task = model->tasks.items[i];
        bool sampled = false;
        /* An idle thread's task has left the processor's cache by the next interval. */
        if (i + 16 < model->tasks.count) {
            __builtin_prefetch(model->tasks.items[i + 16]);
            __builtin_prefetch(&model->tasks.items[i + 16]->info);
            __builtin_prefetch(&model->tasks.items[i + 16]->info.exit_ns);
        }
        for (; sample < end && sample->task->info.id <= task->info.id; sample++) {
            add_sample_row(table, sample);
            sampled = sample->task == task;
        }
        if (!sampled && task->first_interval <= interval->index &&
            (task->last_interval >= interval->index || table->options.with_exited))
            add_task_row(table, task, NULL, false);
    }
    for (; sample < end; sample++)
        add_sample_row(table, sample);
}

/* Whether such a table has a row for each thread or set that the model has now, and no other. */
static bool follows_revision(const struct model *model, const struct interval *interval,
                             struct table_options options)
{
    return interval->index + 1 == model->intervals && !options.cumulative && !options.active_only &&
           !options.with_idle_unattributed;
}

static void make_rows_idle(struct table *table)
{
    const struct interval *interval = table->interval;
    double seconds = (double)interval->length_ns / 1e9;
    bool has_places = table->places.count > 0;

    table->count = 0;
    for (struct row *row = table->items; row_kinds[row->kind].groups_threads; row++) {
        row->values = table->idle;
        row->seconds = seconds;
        row->end_ns = row->flags & TASK_EXITED ? row->end_ns : interval->end_ns;
        row->ran = false;
        row->busiest_pct = row->kind == ROW_THREAD ? NAN : 0;
        table->count++;
        if (!has_places)
            key_map_set(&table->places, row->key, (uint32_t)table->count);
    }
}

/* In place of add_interval_rows, which would read thousands of idle threads from cold memory. */
static void reuse_rows(struct table *table)
{
    const struct interval *interval = table->interval;

    make_rows_idle(table);
    for (size_t i = 0; i < interval->sample_count; i++) {
        const struct sample *sample = &interval->samples[i];
        if (sample->task->info.kind != TASK_THREAD) {
            add_sample_row(table, sample);
            continue;
        }
        const struct thread_group *group = task_group(sample->task, table->options.by);
        uint32_t place = key_map_get(&table->places, group ? group->id : sample->task->info.id);
        if (!place || !sample->values)
            continue;
        struct row *row = &table->items[place - 1];
        const struct value *values = table_padded(table, sample->values, interval->event_count);
        row->ran |= sample->ran;
        if (group)
            add_values(table, row, values, true);
        else
            row->values = values;
    }
}

static void add_total_rows(struct table *table, const struct model *model,
                           const struct task_list *tasks)
{
    for (size_t i = 0; i < tasks->count; i++)
        add_task_row(table, tasks->items[i], table_task_totals(table, model, tasks->items[i]),
                     tasks->items[i]->totals != NULL);
}

static int compare_keys(const void *a, const void *b)
{
    const struct row *first = a, *second = b;

    return (first->key > second->key) - (first->key < second->key);
}

static void finish_sets(struct table *table, bool is_sorted)
{
    size_t count = table->count;

    table->count = 0;
    for (struct row *row = table->items; row < table->items + count; row++) {
        double cpu_ns = row->values[EVENT_TASK_CLOCK].amount;
        row->busiest_pct = row->busiest_pct > 0 ? 100 * row->busiest_pct / cpu_ns : NAN;
        if (row->ran || !table->options.active_only)
            table->items[table->count++] = *row;
    }
    /* A thread may join a pool that is older than itself. */
    if (table->options.by == ROW_POOL && !is_sorted)
        qsort(table->items, table->count, sizeof *table->items, compare_keys);
}

static void move_unattributed_last(struct table *table)
{
    for (size_t i = table->count; i-- > 0;) {
        if (table->items[i].kind != ROW_UNATTRIBUTED)
            continue;
        struct row row = table->items[i];
        memmove(&table->items[i], &table->items[i + 1], (table->count - 1 - i) * sizeof row);
        table->items[table->count - 1] = row;
    }
}

void table_build(struct table *table, const struct model *model, const struct interval *interval,
                 struct table_options options)
{
    bool follows = follows_revision(model, interval, options);
    bool reuses = follows && table->revision == model->revision &&
                  table->options.by == options.by &&
                  table->options.with_exited == options.with_exited;

    free_blocks(table);
    if (!reuses)
        key_map_clear(&table->places);
    table->revision = follows ? model->revision : 0;
    table->last_group = NULL;
    table->options = options;
    table->interval = interval;
    table->count = 0;
    table->has_unattributed = false;
    table->event_count = model->schema->count;
    struct value *idle = table_new_values(table);
    row_values_pad(idle, table->event_count, interval->idle, interval->event_count);
    table->idle = idle;
    if (options.cumulative) {
        add_total_rows(table, model, &model->tasks);
        add_total_rows(table, model,
                       row_kinds[options.by].of_processes
                           ? &model->folded_sets[options.by - ROW_PROGRAM]
                           : &model->folded);
    } else if (reuses) {
        reuse_rows(table);
    } else {
        add_interval_rows(table, model);
    }
    if (options.by != ROW_THREAD && table->count > 0)
        finish_sets(table, reuses);
    if (!reuses)
        key_map_clear(&table->places);
    if (table->has_unattributed)
        move_unattributed_last(table);
    if (options.with_parts)
        table_add_region_rows(table, model);
    if (options.with_parts && interval->gc)
        table_add_gc_rows(table, model);
    table_add_whole_row(table, ROW_TOTAL,
                        options.cumulative
                            ? table_padded(table, model->totals, model->event_count)
                            : table_padded(table, interval->total, interval->event_count));
    /* The mutator's row follows the collector's. */
    for (struct row *row = table->items; options.cumulative && row < table->items + table->count;
         row++)
        row_use_own_time(row, row->kind == ROW_MUTATOR ? row[-1].values : NULL, model->schema,
                         table->event_count);
}

void table_free(struct table *table)
{
    free_blocks(table);
    key_map_free(&table->places);
    free(table->items);
    table->items = NULL;
    table->count = table->capacity = table->revision = 0;
}

int row_compare_cpu(const void *a, const void *b)
{
    const struct row *first = a, *second = b;
    double more = second->values[EVENT_TASK_CLOCK].amount - first->values[EVENT_TASK_CLOCK].amount;

    if (more != 0)
        return more > 0 ? 1 : -1;
    return compare_keys(a, b);
}

void table_sort_by_cpu(struct table *table)
{
    size_t count = 0;

    table->revision = 0;
    while (count < table->count && row_kinds[table->items[count].kind].groups_threads)
        count++;
    qsort(table->items, count, sizeof *table->items, row_compare_cpu);
}
