#include "core/bench/scaling.h"

static void gather(const struct scaling *scaling, int measure, struct curve *curve)
{
    curve->count = 0;
    curve->state = curve->subject->series[measure].samples.state;
    for (size_t i = 0; i < scaling->count; i++) {
        const struct run_series *series = subject_counted(
            results_find_subject(scaling->results[i], curve->subject->kind, curve->subject->name),
            measure);
        if (!series)
            continue;
        if (curve->count == 0 || series->samples.state > curve->state)
            curve->state = series->samples.state;
        curve->points[curve->count++] = (struct growth_point){scaling->sizes[i], series->summary};
    }
}

bool scaling_next(const struct scaling *scaling, size_t *position, struct curve *curve)
{
    const struct results *largest = scaling->results[scaling->count - 1];
    size_t measures = largest->measures.count;

    while (*position < largest->subjects.count * measures) {
        int measure = (int)(*position % measures);
        curve->subject = largest->subjects.items[(*position)++ / measures];
        curve->measure = &largest->measures.items[measure];
        /* A share or a ratio has no order of growth, unless the user defined it. */
        if (!subject_series(curve->subject, measure) ||
            (curve->measure->is_metric &&
             (curve->measure->section == SECTION_RESOURCES || curve->measure->explains >= 0)))
            continue;
        gather(scaling, measure, curve);
        curve->fitted = curve->count >= GROWTH_SIZES_LEAST;
        if (curve->fitted)
            curve->growth = growth_fit(curve->points, curve->count);
        return true;
    }
    return false;
}
