#include "core/rows/frame_merge.h"

#include "core/memory.h"

#include <stdlib.h>

/* Readings are totals, so the later ones hold everything; but a state covers only its own span. */
static void add_both(struct frame *to, const struct task_info *info, const struct reading *early,
                     size_t early_count, const struct reading *late)
{
    struct reading readings[to->event_count];

    for (size_t i = 0; early && i < to->event_count; i++) {
        const struct reading first =
            i < early_count ? early[i] : (struct reading){.state = VALUE_NOT_COUNTED};
        readings[i] = late ? late[i] : first;
        if (first.state > readings[i].state)
            readings[i].state = reading_known(&first) ? first.state : VALUE_PARTIAL;
    }
    frame_add(to, info, early ? readings : late);
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = (*(const struct frame_entry *const *)a)->info.id;
    uint64_t second = (*(const struct frame_entry *const *)b)->info.id;

    return (first > second) - (first < second);
}

/* Everything but the tasks and their readings. */
static void append_extras(struct frame *to, const struct frame *from)
{
    for (size_t i = 0; i < from->spreads.count; i++)
        *LIST_PUSH(&to->spreads) = from->spreads.items[i];
    for (size_t i = 0; i < from->residents.count; i++)
        *LIST_PUSH(&to->residents) = from->residents.items[i];
    for (size_t i = 0; i < from->details.count; i++) {
        const struct process_detail *each = &from->details.items[i];
        frame_add_detail(to, each->task, each->detail, each->text);
    }
    stack_samples_merge(&to->stacks, &from->stacks);
    wait_shares_append(&to->waits, &from->waits);
    host_facts_merge(&to->host, &from->host);
}

void frame_merge(struct frame *frame, const struct frame *next)
{
    struct frame early = *frame;
    const struct frame_entry **by_id = mem_alloc(next->count + 1, sizeof *by_id);
    bool *used = mem_alloc(next->count + 1, sizeof *used);

    *frame = (struct frame){.time_ns = next->time_ns, .event_count = next->event_count};
    for (size_t i = 0; i < next->count; i++)
        by_id[i] = &next->items[i];
    qsort(by_id, next->count, sizeof *by_id, compare_ids);
    for (size_t i = 0; i < early.count; i++) {
        const struct frame_entry **found = bsearch(&(const struct frame_entry *){&early.items[i]},
                                                   by_id, next->count, sizeof *by_id, compare_ids);
        size_t late = found ? (size_t)(*found - next->items) : next->count;
        used[late] = true;
        add_both(frame, found ? &(*found)->info : &early.items[i].info, frame_readings(&early, i),
                 early.event_count, found ? frame_readings(next, late) : NULL);
    }
    for (size_t i = 0; i < next->count; i++)
        if (!used[i])
            frame_add(frame, &next->items[i].info, frame_readings(next, i));
    append_extras(frame, &early);
    append_extras(frame, next);
    frame_free(&early);
    free(by_id);
    free(used);
}

void frame_keep_last_readings(struct frame *frame, const struct frame *early,
                              const struct model *model)
{
    enum { DYING_NS = 2000000 };

    for (size_t entry = 0; entry < frame->count; entry++) {
        const struct task *task = model_find(model, frame->items[entry].info.id);
        const struct reading *before = entry < early->count ? frame_readings(early, entry) : NULL;
        size_t count = before ? early->event_count : task ? task->event_count : 0;
        if (count == 0 || !frame->items[entry].has_readings ||
            frame->items[entry].info.kind != TASK_THREAD)
            continue;
        before = before ? before : task->readings;
        struct reading *now = &frame->readings[entry * frame->event_count];
        if (!reading_known(&now[EVENT_TASK_CLOCK]) ||
            now[EVENT_TASK_CLOCK].value - before[EVENT_TASK_CLOCK].value > DYING_NS)
            continue;
        for (size_t i = 0; i < count; i++)
            if (now[i].state == VALUE_NOT_COUNTED && reading_known(&before[i]))
                now[i] = before[i];
    }
}
