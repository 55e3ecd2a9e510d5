#include "core/rows/pause.h"

#include "core/memory.h"

#include <search.h>
#include <stdlib.h>

struct paused_task {
    uint64_t id, born_ns;
    struct {
        struct reading latest;  /* as it came */
        struct reading counted; /* outside the pauses */
    } events[];
};

static int compare_tasks(const void *a, const void *b)
{
    uint64_t first = ((const struct paused_task *)a)->id;
    uint64_t second = ((const struct paused_task *)b)->id;

    return (first > second) - (first < second);
}

/* For a moment since the latest frame. An earlier one is taken as that frame's. */
static uint64_t without_pauses(const struct pause *pause, uint64_t time_ns)
{
    return (pause->is_on || time_ns < pause->time_ns ? pause->time_ns : time_ns) -
           pause->skipped_ns;
}

static struct paused_task *find_task(struct pause *pause, const struct task_info *info,
                                     size_t event_count)
{
    struct paused_task **found =
        tfind(&(struct paused_task){.id = info->id}, &pause->tasks, compare_tasks);

    if (found)
        return *found;
    struct paused_task *task = mem_alloc(1, sizeof *task + event_count * sizeof *task->events);
    task->id = info->id;
    task->born_ns = info->born_ns ? without_pauses(pause, info->born_ns) : 0;
    if (!tsearch(task, &pause->tasks, compare_tasks))
        abort();
    return task;
}

static void advance(uint64_t *latest, uint64_t *counted, uint64_t now, bool counts)
{
    if (now <= *latest)
        return;
    *counted += counts ? now - *latest : 0;
    *latest = now;
}

static void apply_readings(const struct pause *pause, struct paused_task *task,
                           struct reading *readings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct reading *latest = &task->events[i].latest, *counted = &task->events[i].counted;
        advance(&latest->value, &counted->value, readings[i].value, !pause->is_on);
        advance(&latest->enabled, &counted->enabled, readings[i].enabled, !pause->is_on);
        advance(&latest->running, &counted->running, readings[i].running, !pause->is_on);
        /* What was missed during a pause was not wanted. */
        counted->state = pause->is_on && readings[i].state <= VALUE_NOT_COUNTED ? VALUE_EXACT
                                                                                : readings[i].state;
        readings[i] = *counted;
    }
}

void pause_apply(struct pause *pause, struct frame *frame)
{
    for (size_t i = 0; i < frame->count; i++) {
        struct task_info *info = &frame->items[i].info;
        struct paused_task *task = find_task(pause, info, frame->event_count);
        info->born_ns = task->born_ns;
        if (frame->items[i].has_readings)
            apply_readings(pause, task, &frame->readings[i * frame->event_count],
                           frame->event_count);
        if (info->flags & TASK_EXITED) {
            info->exit_ns = without_pauses(pause, info->exit_ns);
            tdelete(task, &pause->tasks, compare_tasks);
            free(task);
        }
    }
    pause->skipped_ns += pause->is_on ? frame->time_ns - pause->time_ns : 0;
    pause->time_ns = frame->time_ns;
    frame->time_ns -= pause->skipped_ns;
    /* A region's least and largest calls may have been in a pause. */
    if (pause->skipped_ns)
        frame->spreads.count = 0;
}

void pause_free(struct pause *pause)
{
    tdestroy(pause->tasks, free);
    *pause = (struct pause){0};
}
