#include "core/rows/model_copy.h"

#include "core/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct copier {
    struct model *copy;
    void *groups_by_id;
    size_t size;
};

static void *duplicate(struct copier *copier, const void *block, size_t size)
{
    if (!block)
        return NULL;
    copier->size += size;
    return memcpy(mem_resize(NULL, 1, size), block, size);
}

static int by_id(const void *a, const void *b)
{
    const struct thread_group *first = a, *second = b;

    return (first->id > second->id) - (first->id < second->id);
}

static struct thread_group *copy_group(struct copier *copier, const struct thread_group *group)
{
    if (!group)
        return NULL;
    struct thread_group **found = tfind(group, &copier->groups_by_id, by_id);
    if (found) {
        (*found)->references++;
        return *found;
    }
    struct thread_group *copy = duplicate(copier, group, sizeof *group);
    copy->references = 1;
    copy->folded = NULL;
    copy->text = duplicate(copier, group->text, group->text ? strlen(group->text) + 1 : 0);
    for (enum process_set set = 0; set < PROCESS_SETS; set++)
        copy->sets[set] = copy_group(copier, group->sets[set]);
    copy->index = group->index ? &copier->copy->groups : NULL;
    if (!tsearch(copy, &copier->groups_by_id, by_id) ||
        (copy->index && !tsearch(copy, &copy->index->tree, group_compare_keys)))
        abort();
    return copy;
}

static struct task_list copy_tasks(struct copier *copier, const struct task_list *tasks)
{
    struct task_list copies = {0};

    for (size_t i = 0; i < tasks->count; i++) {
        const struct task *task = tasks->items[i];
        struct task *copy = duplicate(copier, task, sizeof *task);
        copy->references = 1;
        copy->pool = copy_group(copier, task->pool);
        copy->process = copy_group(copier, task->process);
        copy->readings =
            duplicate(copier, task->readings, task->event_count * sizeof *task->readings);
        copy->totals = duplicate(copier, task->totals, task->event_count * sizeof *task->totals);
        copy->spreads =
            duplicate(copier, task->spreads, task->spread_count * sizeof *task->spreads);
        if (task->pool && task->pool->folded == task)
            copy->pool->folded = copy;
        *LIST_PUSH(&copies) = copy;
    }
    return copies;
}

static void keep(void *group)
{
    (void)group;
}

size_t model_copy(struct model *copy, const struct model *model)
{
    struct copier copier = {.copy = copy, .size = sizeof *copy};
    size_t values_size = model->event_count * sizeof(struct value);

    *copy = *model;
    model_revise(copy);
    copy->groups.tree = NULL;
    copy->totals = duplicate(&copier, model->totals, values_size);
    copy->gc.pending = duplicate(&copier, model->gc.pending, values_size);
    copy->gc.totals = duplicate(&copier, model->gc.totals, values_size);
    copy->tasks = copy_tasks(&copier, &model->tasks);
    copy->folded = copy_tasks(&copier, &model->folded);
    for (enum process_set set = 0; set < PROCESS_SETS; set++)
        copy->folded_sets[set] = copy_tasks(&copier, &model->folded_sets[set]);
    tdestroy(copier.groups_by_id, keep);
    return copier.size;
}
