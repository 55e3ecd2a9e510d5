/* A whole run's totals and each row's CPU time, step by step, in bounded memory. */
#ifndef PPTOP_CORE_ROWS_TIMELINE_H
#define PPTOP_CORE_ROWS_TIMELINE_H

#include "core/key_map.h"
#include "core/rows/table.h"

/* When the steps run out, each two become one. Further rows share a lane named "(other)". */
enum { TIMELINE_STEPS_MAX = 480, TIMELINE_LANES_MAX = 1500 };

/* A row that has run. */
struct lane {
    uint64_t key;
    char name[TASK_NAME_MAX];
    int id;                    /* its tid or pid, or 0 */
    uint64_t start_ns, end_ns; /* the part of its life that the lane has */
    double cpu_ns;
    enum value_state state;          /* the worst of its CPU times */
    float steps[TIMELINE_STEPS_MAX]; /* nanoseconds of CPU time */
};

struct timeline_step {
    uint64_t end_ns;
    double seconds;
    struct value *totals; /* by event */
    bool marked;
};

/* Start from all zeroes. The events of the first table are the ones kept. */
struct timeline {
    struct timeline_step steps[TIMELINE_STEPS_MAX];
    size_t step_count, event_count;
    bool is_level[EVENTS_MAX]; /* a step has the last value of such an event, not the sum */
    uint64_t start_ns, intervals, per_step;
    struct {
        struct lane **items;
        size_t count, capacity;
    } lanes;
    struct lane other;
    struct key_map by_key;
    uint64_t crowded_ns; /* when a row last found no free lane */
};

void timeline_add(struct timeline *timeline, const struct table *table,
                  const struct schema *schema);
/* After the last table: joins a very short last step, whose rates are noise, to the one before. */
void timeline_finish(struct timeline *timeline);
/* Puts the busiest lanes first. */
void timeline_sort(struct timeline *timeline);
void timeline_free(struct timeline *timeline);

#endif
