#include "ui/row_profile.h"

struct source {
    const struct row_profile *rows;
    const struct model *model;
    const struct interval *interval;
};

static bool is_wanted(void *context, const struct stack_sample *sample)
{
    const struct source *source = context;
    const struct row_id row = source->rows->row;

    if (sample->blocked && !source->rows->with_blocked)
        return false;
    if (!row_kinds[row.kind].is_set)
        return row.kind != ROW_THREAD || sample->task == row.key;
    /* The interval still has a thread that the model has folded into its pool. */
    const struct sample *found = interval_find(source->interval, sample->task);
    const struct task *task = found ? found->task : model_find(source->model, sample->task);
    const struct thread_group *group = task ? task_group(task, row.kind) : NULL;
    return group && group->id == row.key;
}

static bool has_both(const struct interval *interval, bool needs_running)
{
    return interval->waits.table && (interval->stacks.sampling.hz || !needs_running);
}

/*
 * Running and blocked time are comparable only where both were sampled throughout, which is not so
 * in the interval in which one of them was turned on. Where running threads cannot be sampled, the
 * blocked stacks are shown alone.
 */
static bool is_sampled(const struct row_profile *rows, const struct dashboard_state *dash,
                       size_t position)
{
    struct interval *const *intervals = dash->history.items;
    bool needs_running =
        !*dash->stacks_refused && (!dash->playback || intervals[position]->stacks.sampling.hz);

    if (intervals[position]->index < dash->settings.since)
        return false;
    if (!rows->with_blocked)
        return intervals[position]->stacks.sampling.hz > 0;
    return has_both(intervals[position], needs_running) &&
           (position == 0 || has_both(intervals[position - 1], needs_running));
}

bool row_profile_update(struct row_profile *rows, const struct dashboard_state *dash)
{
    const struct interval *shown = dash_interval(dash);
    bool changed = !shown || rows->resets != dash->resets || rows->next_index > shown->index + 1;

    if (changed)
        row_profile_clear(rows);
    rows->resets = dash->resets;
    for (size_t position = 0; shown && position <= dash->settings.shown; position++) {
        const struct interval *interval = dash->history.items[position];
        uint64_t start_ns = interval->end_ns - interval->length_ns;
        if (interval->index < rows->next_index)
            continue;
        bool sampled = is_sampled(rows, dash, position);
        if (sampled ? start_ns != rows->end_ns : !*dash->ended)
            row_profile_clear(rows);
        if (sampled) {
            profile_add(&rows->profile, &interval->stacks, is_wanted,
                        &(struct source){rows, dash->model, interval});
            rows->start_ns = rows->end_ns ? rows->start_ns : start_ns;
            rows->end_ns = interval->end_ns;
        }
        rows->next_index = interval->index + 1;
        changed = true;
    }
    return changed;
}

void row_profile_clear(struct row_profile *rows)
{
    profile_free(&rows->profile);
    rows->start_ns = rows->end_ns = rows->next_index = 0;
}
