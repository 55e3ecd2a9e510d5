#include "core/rows/frame.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>
#include <string.h>

const char *const task_kind_names[] = {"thread", "unattributed", "region", "gc", NULL};
const char *const spread_names[] = {"first", "min", "best", "median", "max", NULL};
const char *const detail_names[] = {"cmdline", "cgroup", "role", NULL};

static void clear_details(struct frame *frame)
{
    while (frame->details.count > 0)
        free(frame->details.items[--frame->details.count].text);
}

/* The first frame has every thread, and later ones often have only a few. */
static void release_spare_room(struct frame *frame)
{
    enum { ENTRIES_KEPT = 256, SPARE_FACTOR = 8 };

    if (frame->capacity <= ENTRIES_KEPT || frame->capacity < SPARE_FACTOR * frame->count)
        return;
    free(frame->items);
    free(frame->readings);
    frame->items = NULL;
    frame->readings = NULL;
    frame->capacity = frame->readings_capacity = 0;
}

void frame_reset(struct frame *frame, size_t event_count)
{
    release_spare_room(frame);
    clear_details(frame);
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

void frame_add_detail(struct frame *frame, uint64_t task, enum detail_kind detail, const char *text)
{
    char clean[DETAIL_TEXT_MAX];

    text_copy(clean, sizeof clean, text);
    text_clean(clean);
    *LIST_PUSH(&frame->details) = (struct process_detail){task, detail, mem_string(clean)};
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
    clear_details(frame);
    free(frame->details.items);
    *frame = (struct frame){0};
}
