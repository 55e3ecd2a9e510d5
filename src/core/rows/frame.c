#include "core/rows/frame.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

const char *const task_kind_names[] = {"thread", "unattributed", "region", "gc", NULL};
const char *const spread_names[] = {"first", "min", "best", "median", "max", NULL};

void frame_reset(struct frame *frame, size_t event_count)
{
    frame->marked = false;
    frame->event_count = event_count;
    frame->count = frame->spreads.count = frame->waits.count = frame->residents.count = 0;
    stack_samples_clear(&frame->stacks);
    frame->host = (struct host_facts){0};
}

void frame_add(struct frame *frame, const struct task_info *info, const struct reading *readings)
{
    size_t offset = frame->count * frame->event_count;

    *LIST_PUSH(frame) = (struct frame_entry){.info = *info, .has_readings = readings != NULL};
    if (!readings)
        return;
    frame->readings = mem_reserve(frame->readings, &frame->readings_capacity,
                                  offset + frame->event_count, sizeof *readings);
    memcpy(frame->readings + offset, readings, frame->event_count * sizeof *readings);
}

const struct reading *frame_readings(const struct frame *frame, size_t entry)
{
    return frame->items[entry].has_readings ? frame->readings + entry * frame->event_count : NULL;
}

void frame_free(struct frame *frame)
{
    free(frame->items);
    free(frame->spreads.items);
    free(frame->readings);
    stack_samples_free(&frame->stacks);
    wait_shares_free(&frame->waits);
    free(frame->residents.items);
    *frame = (struct frame){0};
}
