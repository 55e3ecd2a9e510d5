#include "cli/session/preview.h"

#include "core/memory.h"

#include <stdlib.h>

static void append(struct frame *to, const struct frame *from, size_t entry)
{
    frame_add(to, &from->items[entry].info, frame_readings(from, entry));
}

static void append_spreads(struct frame *to, const struct frame *from)
{
    for (size_t i = 0; i < from->spreads.count; i++)
        *LIST_PUSH(&to->spreads) = from->spreads.items[i];
}

struct interval *preview_take(struct preview *preview, const struct schema *schema,
                              const struct frame *frame)
{
    preview->taken = true;
    frame_reset(&preview->frame, frame->event_count);
    for (size_t entry = 0; entry < frame->count; entry++)
        append(&preview->frame, frame, entry);
    append_spreads(&preview->frame, frame);
    model_init(&preview->model, schema);
    return model_apply(&preview->model, frame);
}

/* Readings are totals, so the later ones hold all; but a state speaks only of its own span. */
static void add_both(struct frame *to, const struct task_info *info, const struct reading *early,
                     const struct reading *late)
{
    struct reading readings[EVENTS_MAX];

    for (size_t i = 0; early && late && i < to->event_count; i++) {
        readings[i] = late[i];
        if (early[i].state > late[i].state)
            readings[i].state = reading_known(&early[i]) ? early[i].state : VALUE_PARTIAL;
    }
    frame_add(to, info, early && late ? readings : late ? late : early);
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = (*(const struct frame_entry *const *)a)->info.id;
    uint64_t second = (*(const struct frame_entry *const *)b)->info.id;

    return (first > second) - (first < second);
}

struct frame *preview_merge(struct preview *preview, const struct frame *next)
{
    struct frame early = preview->frame, *merged = &preview->frame;
    const struct frame_entry **by_id = mem_alloc(next->count + 1, sizeof *by_id);
    bool *used = mem_alloc(next->count + 1, sizeof *used);

    *merged = (struct frame){.time_ns = next->time_ns, .event_count = next->event_count};
    for (size_t i = 0; i < next->count; i++)
        by_id[i] = &next->items[i];
    qsort(by_id, next->count, sizeof *by_id, compare_ids);
    for (size_t i = 0; i < early.count; i++) {
        const struct frame_entry **found = bsearch(&(const struct frame_entry *){&early.items[i]},
                                                   by_id, next->count, sizeof *by_id, compare_ids);
        size_t late = found ? (size_t)(*found - next->items) : next->count;
        used[late] = true;
        add_both(merged, found ? &(*found)->info : &early.items[i].info, frame_readings(&early, i),
                 found ? frame_readings(next, late) : NULL);
    }
    for (size_t i = 0; i < next->count; i++)
        if (!used[i])
            append(merged, next, i);
    append_spreads(merged, &early);
    append_spreads(merged, next);
    frame_free(&early);
    free(by_id);
    free(used);
    return merged;
}

void preview_free(struct preview *preview)
{
    model_free(&preview->model);
    frame_free(&preview->frame);
    preview->taken = false;
}
