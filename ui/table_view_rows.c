/* The rows behind the table's lines: loaded from the model, or frozen for a pause. */
#include "core/memory.h"
#include "ui/table_view.h"

#include <stdlib.h>

/* A copy of all that a row points to. */
struct frozen_row {
    struct frozen_row *next;
    struct task task;
    struct thread_group pool, process, sets[PROCESS_SETS];
    char *name, *cmdline;
    struct value values[];
};

static struct table_options options_for(const struct settings *settings, enum row_kind by)
{
    return (struct table_options){.by = by,
                                  .active_only = settings->active_only && by == ROW_THREAD,
                                  .with_exited = settings->with_exited,
                                  .with_parts = settings->regions,
                                  .cumulative = rate_is_total(settings->rate)};
}

/* As -a starts: every process is folded, so a machine's thousands of idle threads need no rows. */
static bool hides_all_threads(const struct settings *settings)
{
    return settings_grouping(settings) == ROW_PROCESS && settings->is_flat &&
           !settings->folds_flipped && settings->toggled.count == 0 && !*settings->filter &&
           !settings->paused;
}

bool table_view_holds(const struct table_view *view, const struct model *model,
                      const struct settings *settings)
{
    return view->frozen && rate_is_total(settings->rate) &&
           view->sets.options.by == settings_grouping(settings) &&
           view->threads.options.active_only == settings->active_only &&
           view->threads.options.with_parts == settings->regions &&
           view->threads.event_count == model->schema->count;
}

void table_view_thaw(struct table_view *view)
{
    while (view->frozen) {
        struct frozen_row *next = view->frozen->next;
        free(view->frozen->name);
        free(view->frozen->cmdline);
        free(view->frozen);
        view->frozen = next;
    }
}

void table_view_load(struct table_view *view, const struct model *model,
                     const struct interval *interval, const struct settings *settings)
{
    struct table_options of_threads = options_for(settings, ROW_THREAD);

    table_view_thaw(view);
    view->processes = model->processes;
    of_threads.active_only |= hides_all_threads(settings);
    table_build(&view->threads, model, interval, of_threads);
    if (settings_grouping(settings) != ROW_THREAD) {
        table_build(&view->sets, model, interval,
                    options_for(settings, settings_grouping(settings)));
    } else {
        table_free(&view->sets);
        view->sets.options.by = ROW_THREAD;
    }
}

static struct thread_group *freeze_process(struct frozen_row *copy,
                                           const struct thread_group *process)
{
    copy->process = *process;
    copy->process.text = copy->cmdline = process->text ? mem_string(process->text) : NULL;
    for (enum process_set set = 0; set < PROCESS_SETS; set++)
        copy->process.sets[set] = memcpy(&copy->sets[set], process->sets[set], sizeof *process);
    return &copy->process;
}

static void freeze_table(struct table_view *view, struct table *table)
{
    size_t size = table->event_count * sizeof(struct value);

    for (struct row *row = table->items; row < table->items + table->count; row++) {
        struct frozen_row *copy = mem_alloc(1, sizeof *copy + size);
        copy->next = view->frozen;
        view->frozen = copy;
        row->name = copy->name = mem_string(row->name);
        if (row->values != table->idle)
            row->values = memcpy(copy->values, row->values, size);
        if (!row->task)
            continue;
        copy->task = *row->task;
        copy->task.totals = NULL;
        if (row->task->pool)
            copy->task.pool = memcpy(&copy->pool, row->task->pool, sizeof copy->pool);
        if (row->task->process)
            copy->task.process = freeze_process(copy, row->task->process);
        row->task = &copy->task;
    }
}

void table_view_freeze(struct table_view *view)
{
    freeze_table(view, &view->threads);
    freeze_table(view, &view->sets);
}
