#include "core/memory.h"
#include "core/rows/model.h"
#include "core/text.h"

#include <stdlib.h>

/* Without a role, the thread goes back to the pool of its name. */
static void take_role(struct model *model, struct task *task, const char *role, uint64_t interval)
{
    struct thread_group *old = task->pool;
    char name[TASK_NAME_MAX];

    task->has_role = *role != '\0';
    text_copy(name, sizeof name, task->has_role ? role : task->info.name);
    task->pool = group_join_pool(&model->groups, name);
    group_count_in(task->pool, 1, task->first_interval);
    group_count_out(task->exit_order ? task->pool : old, 1, interval);
    group_leave(old);
}

static void take_detail(struct model *model, const struct process_detail *detail, uint64_t interval)
{
    struct task *task = model_find(model, detail->task);

    if (!task || !task->process)
        return;
    model_revise(model);
    if (detail->detail == DETAIL_CGROUP) {
        group_place(&model->groups, task->process, SET_CGROUP, detail->text, interval);
    } else if (detail->detail == DETAIL_ROLE) {
        take_role(model, task, detail->text, interval);
    } else {
        free(task->process->text);
        task->process->text = *detail->text ? mem_string(detail->text) : NULL;
    }
}

/* For a process that ended before its cgroup was read. */
static const char *inherited_cgroup(struct model *model, const struct task *task)
{
    const struct thread_group *parent = group_find_process(&model->groups, task->info.ppid);

    return parent ? parent->sets[SET_CGROUP]->text : NULL;
}

void model_take_details(struct model *model, const struct frame *frame,
                        const struct interval *interval)
{
    for (size_t i = 0; i < frame->details.count; i++)
        take_detail(model, &frame->details.items[i], interval->index);
    /* Samples are in order of id, so parents come first. */
    for (size_t i = 0; i < interval->sample_count; i++) {
        const struct task *task = interval->samples[i].task;
        if (!task->processes || task->first_interval != interval->index ||
            task->process->sets[SET_CGROUP]->text)
            continue;
        const char *path = inherited_cgroup(model, task);
        if (path)
            group_place(&model->groups, task->process, SET_CGROUP, path, interval->index);
    }
}
