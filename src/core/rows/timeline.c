#include "core/rows/timeline.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdlib.h>

static void halve_lane(struct lane *lane)
{
    for (size_t i = 0; i < TIMELINE_STEPS_MAX; i++)
        lane->steps[i] =
            2 * i < TIMELINE_STEPS_MAX ? lane->steps[2 * i] + lane->steps[2 * i + 1] : 0;
}

static void add_to_step(const struct timeline *timeline, struct timeline_step *step,
                        const struct timeline_step *more)
{
    if (!step->totals)
        step->totals = memcpy(mem_alloc(timeline->event_count, sizeof *step->totals), more->totals,
                              timeline->event_count * sizeof *step->totals);
    else
        for (size_t i = 0; i < timeline->event_count; i++)
            if (timeline->is_level[i])
                step->totals[i] = more->totals[i];
            else
                value_add(&step->totals[i], &more->totals[i]);
    step->end_ns = more->end_ns;
    step->seconds += more->seconds;
    step->marked |= more->marked;
}

static void halve(struct timeline *timeline)
{
    for (size_t i = 0; i < TIMELINE_STEPS_MAX; i++) {
        struct timeline_step step = timeline->steps[i];
        timeline->steps[i] = (struct timeline_step){0};
        add_to_step(timeline, &timeline->steps[i / 2], &step);
        free(step.totals);
    }
    for (size_t i = 0; i < timeline->lanes.count; i++)
        halve_lane(timeline->lanes.items[i]);
    halve_lane(&timeline->other);
    timeline->per_step *= 2;
}

static int busiest_first(const void *a, const void *b)
{
    const struct lane *first = *(struct lane *const *)a, *second = *(struct lane *const *)b;

    if (first->cpu_ns != second->cpu_ns)
        return first->cpu_ns > second->cpu_ns ? -1 : 1;
    return (first->key > second->key) - (first->key < second->key);
}

static void index_lanes(struct timeline *timeline)
{
    key_map_free(&timeline->by_key);
    for (size_t i = 0; i < timeline->lanes.count; i++)
        key_map_set(&timeline->by_key, timeline->lanes.items[i]->key, (uint32_t)i + 1);
}

void timeline_sort(struct timeline *timeline)
{
    if (timeline->lanes.count > 0)
        qsort(timeline->lanes.items, timeline->lanes.count, sizeof(struct lane *), busiest_first);
    index_lanes(timeline);
}

/* Moves the ended rows among the less busy half into the shared lane. */
static void make_room(struct timeline *timeline, uint64_t now_ns)
{
    size_t kept = timeline->lanes.count / 2;

    timeline_sort(timeline);
    for (size_t i = kept; i < timeline->lanes.count; i++) {
        struct lane *lane = timeline->lanes.items[i];
        if (lane->end_ns >= now_ns) {
            timeline->lanes.items[kept++] = lane;
            continue;
        }
        for (size_t s = 0; s < TIMELINE_STEPS_MAX; s++)
            timeline->other.steps[s] += lane->steps[s];
        timeline->other.cpu_ns += lane->cpu_ns;
        free(lane);
    }
    timeline->lanes.count = kept;
    index_lanes(timeline);
}

/* NULL for a row that has never run. */
static struct lane *lane_of(struct timeline *timeline, const struct row *row, uint64_t start_ns,
                            bool has_run)
{
    uint64_t key = row->key * ROW_KINDS + row->kind;
    uint32_t place = key_map_get(&timeline->by_key, key);

    if (place || !has_run)
        return place ? timeline->lanes.items[place - 1] : NULL;
    if (timeline->lanes.count == TIMELINE_LANES_MAX) {
        timeline->crowded_ns = timeline->steps[timeline->step_count - 1].end_ns;
        return &timeline->other;
    }
    struct lane *lane = *LIST_PUSH(&timeline->lanes) = mem_alloc(1, sizeof *lane);
    key_map_set(&timeline->by_key, key, (uint32_t)timeline->lanes.count);
    lane->key = key;
    /* A pool or a program may have one process now, and others later. */
    lane->id = row->kind == ROW_PROCESS ? row->pid : row->tid;
    /* Its earlier work may be in the shared lane, so it must not be drawn as idle then. */
    uint64_t known_ns = timeline->crowded_ns && row->start_ns < timeline->crowded_ns
                            ? start_ns
                            : timeline->start_ns;
    lane->start_ns = row->start_ns > known_ns ? row->start_ns : known_ns;
    return lane;
}

static void add_row(struct timeline *timeline, const struct row *row,
                    const struct interval *interval)
{
    const struct value *cpu = &row->values[EVENT_TASK_CLOCK];
    double cpu_ns = value_known(cpu) ? cpu->amount : 0;
    struct lane *lane = lane_of(timeline, row, interval->end_ns - interval->length_ns, cpu_ns > 0);

    if (!lane)
        return;
    lane->steps[timeline->step_count - 1] += (float)cpu_ns;
    lane->cpu_ns += cpu_ns;
    if (cpu->state > lane->state)
        lane->state = value_known(cpu) ? cpu->state : VALUE_PARTIAL;
    lane->end_ns = row->flags & TASK_EXITED ? row->end_ns : interval->end_ns;
    if (strcmp(lane->name, row->name) != 0)
        text_copy(lane->name, sizeof lane->name, row->name);
}

void timeline_add(struct timeline *timeline, const struct table *table, const struct schema *schema)
{
    const struct interval *interval = table->interval;
    const struct row *total = &table->items[table->count - 1];

    if (timeline->intervals == 0) {
        timeline->per_step = 1;
        timeline->event_count = table->event_count;
        timeline->start_ns = interval->end_ns - interval->length_ns;
        for (size_t i = 0; i < table->event_count; i++)
            timeline->is_level[i] = event_is_of(&schema->events[i], GENERIC_LEVEL);
    }
    if (timeline->intervals == TIMELINE_STEPS_MAX * timeline->per_step)
        halve(timeline);
    if (timeline->lanes.count == TIMELINE_LANES_MAX)
        make_room(timeline, interval->end_ns - interval->length_ns);
    timeline->step_count = timeline->intervals++ / timeline->per_step + 1;
    add_to_step(timeline, &timeline->steps[timeline->step_count - 1],
                &(struct timeline_step){interval->end_ns, (double)interval->length_ns / 1e9,
                                        (struct value *)total->values, interval->marked});
    for (const struct row *row = table->items; row < total; row++)
        if (row_kinds[row->kind].adds_up)
            add_row(timeline, row, interval);
}

void timeline_finish(struct timeline *timeline)
{
    size_t last = timeline->step_count - 1;

    if (timeline->step_count < 2 ||
        timeline->steps[last].seconds >= timeline->steps[last - 1].seconds / 2)
        return;
    add_to_step(timeline, &timeline->steps[last - 1], &timeline->steps[last]);
    free(timeline->steps[last].totals);
    for (size_t i = 0; i <= timeline->lanes.count; i++) {
        struct lane *lane = i < timeline->lanes.count ? timeline->lanes.items[i] : &timeline->other;
        lane->steps[last - 1] += lane->steps[last];
    }
    timeline->step_count = last;
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->step_count; i++)
        free(timeline->steps[i].totals);
    for (size_t i = 0; i < timeline->lanes.count; i++)
        free(timeline->lanes.items[i]);
    free(timeline->lanes.items);
    key_map_free(&timeline->by_key);
}
