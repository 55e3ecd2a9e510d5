#include "core/rows/gc.h"

#include <math.h>

void gc_take(struct gc_split *split, const struct schema *schema, const struct task_info *task,
             const struct value *values, size_t event_count)
{
    if (task->kind == TASK_GC)
        split->task_id = task->id;
    else if (!(task->flags & TASK_COLLECTOR))
        return;
    split->seen = true;
    for (size_t i = 0; values && i < event_count; i++)
        if (task->kind == TASK_GC || !event_is_of(&schema->events[i], GENERIC_REGION))
            value_add(&split->pending[i], &values[i]);
}

struct value gc_mutator(const struct value *total, const struct value *gc)
{
    struct value mutator = *total;

    if (!value_known(total))
        return mutator;
    if (!value_known(gc))
        return (struct value){.state = gc->state};
    mutator.amount = fmax(total->amount - gc->amount, 0);
    mutator.unbounded = true;
    mutator.state = gc->state > total->state ? gc->state : total->state;
    return mutator;
}

void gc_split(struct gc_split *split, const struct schema *schema, const struct value *total,
              size_t event_count, struct value *gc, struct value *mutator)
{
    for (size_t i = 0; i < event_count; i++) {
        double carried = 0;
        gc[i] = split->pending[i];
        if (event_is_of(&schema->events[i], GENERIC_REGION)) {
            /* Threads alone do not tell how many collections there were. */
            if (!split->task_id)
                gc[i] = (struct value){.state = VALUE_NOT_COUNTED, .missed = 1};
        } else if (!value_known(&total[i])) {
            gc[i] = total[i];
        } else if (gc[i].amount > total[i].amount) {
            carried = gc[i].amount - total[i].amount;
            gc[i].amount = total[i].amount;
        }
        mutator[i] = gc_mutator(&total[i], &gc[i]);
        split->pending[i] = (struct value){.amount = carried};
        value_add(&split->totals[i], &gc[i]);
    }
}
