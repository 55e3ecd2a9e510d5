/* The rows that are not of threads or their sets: regions, the collections and the total. */
#include "core/rows/table.h"

#include "core/memory.h"
#include "core/rows/table_private.h"

#include <math.h>
#include <stdlib.h>

void table_add_whole_row(struct table *table, enum row_kind kind, const struct value *values)
{
    const struct interval *interval = table->interval;
    bool cumulative = table->options.cumulative;

    *LIST_PUSH(table) = (struct row){
        .kind = kind,
        .name = row_kind_name(kind),
        .values = values,
        .seconds = (double)interval->length_ns / 1e9,
        .end_ns = interval->end_ns,
        .members = kind != ROW_TOTAL ? 0 : interval->live + (cumulative ? interval->exited : 0),
        .busiest_pct = NAN,
    };
}

static int compare_paths(const void *a, const void *b)
{
    const char *first = ((const struct row *)a)->name, *second = ((const struct row *)b)->name;

    for (; *first && *first == *second; first++)
        second++;
    /* The regions inside one follow it directly. */
    return (*first == '/' ? 1 : (unsigned char)*first) -
           (*second == '/' ? 1 : (unsigned char)*second);
}

void table_add_region_rows(struct table *table, const struct model *model)
{
    const struct interval *interval = table->interval;
    size_t first = table->count;

    for (size_t i = 0; table->count - first < model->regions && i < model->tasks.count; i++) {
        const struct task *task = model->tasks.items[i];
        if (task->info.kind != TASK_REGION || task->first_interval > interval->index)
            continue;
        const struct sample *sample = interval_find(interval, task->info.id);
        const struct value *values =
            table->options.cumulative  ? table_task_totals(table, model, task)
            : sample && sample->values ? table_padded(table, sample->values, interval->event_count)
                                       : NULL;
        if (!values && table->options.active_only)
            continue;
        if (!values) {
            struct value *zeroes = table_new_values(table);
            row_values_of_idle_region(model, task, zeroes);
            values = zeroes;
        }
        table_add_whole_row(table, ROW_REGION, values);
        struct row *row = &table->items[table->count - 1];
        row->key = task->info.id;
        row->name = task->info.name;
        row->task = task;
    }
    if (table->count > first)
        qsort(table->items + first, table->count - first, sizeof *table->items, compare_paths);
}

void table_add_gc_rows(struct table *table, const struct model *model)
{
    const struct interval *interval = table->interval;
    const struct value *gc = table_padded(table, interval->gc, interval->event_count);
    const struct value *mutator = table_padded(table, interval->mutator, interval->event_count);

    if (table->options.cumulative) {
        struct value *rest = table_new_values(table);
        gc = table_padded(table, model->gc.totals, model->event_count);
        for (size_t i = 0; i < table->event_count; i++)
            rest[i] = i < model->event_count ? gc_mutator(&model->totals[i], &gc[i]) : gc[i];
        mutator = rest;
    }
    table_add_whole_row(table, ROW_GC, gc);
    table->items[table->count - 1].task = model_find(model, model->gc.task_id);
    table_add_whole_row(table, ROW_MUTATOR, mutator);
}
