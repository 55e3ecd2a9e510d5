/* Bounds the model's memory: the threads that exited long ago are added up by their sets. */
#include "core/rows/model.h"

#include "core/memory.h"

/* `set` is PROCESS_SETS for a pool. */
static struct task *folded_task_of(struct model *model, struct thread_group *pool,
                                   enum process_set set)
{
    struct task_list *list = set < PROCESS_SETS ? &model->folded_sets[set] : &model->folded;

    if (pool->folded)
        return pool->folded;
    if (list->count >= MODEL_FOLDED_MAX) {
        pool = set < PROCESS_SETS ? group_join_set(&model->groups, set, "(other)")
                                  : group_join_pool(&model->groups, "(other)");
        if (pool->folded) {
            pool->references--;
            return pool->folded;
        }
    } else {
        pool->references++;
    }
    struct task *task = pool->folded = mem_alloc(1, sizeof *task);
    *task = (struct task){.info = {.id = pool->id, .kind = TASK_FOLDED, .flags = TASK_EXITED},
                          .pool = pool,
                          .references = 1};
    *LIST_PUSH(list) = task;
    return task;
}

static void add_to_folded(const struct model *model, struct task *folded, const struct task *task)
{
    folded->members++;
    folded->processes += task->processes;
    folded->info.flags |= task->info.flags & TASK_PARTIAL;
    if (task->info.exit_ns > folded->info.exit_ns)
        folded->info.exit_ns = task->info.exit_ns;
    model_widen_task(folded, model->event_count);
    for (size_t i = 0; i < model->event_count; i++) {
        struct value total = model_task_total(model, task, i);
        value_add(&folded->totals[i], &total);
    }
}

static void fold(struct model *model, struct task *task)
{
    add_to_folded(model, folded_task_of(model, task->pool, PROCESS_SETS), task);
    for (enum process_set set = 0; set < PROCESS_SETS; set++)
        add_to_folded(model, folded_task_of(model, task->process->sets[set], set), task);
    model->exited_unfolded--;
    model_release_task(task);
}

void model_fold_oldest(struct model *model)
{
    size_t kept = 0;

    if (model->exited_unfolded <= MODEL_EXITED_MAX)
        return;
    for (size_t i = 0; i < model->tasks.count; i++) {
        struct task *task = model->tasks.items[i];
        if (task->exit_order && task->exit_order + MODEL_EXITED_MAX <= model->exited)
            fold(model, task);
        else
            model->tasks.items[kept++] = task;
    }
    model->tasks.count = kept;
}
