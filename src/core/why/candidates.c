#include "core/why/candidates.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The cause, and what divides it: the pool for running and sleeping, the activity for a wait. */
static int compare_kinds(const struct portion *a, const struct portion *b)
{
    int order = COMPARE(a->cause, b->cause);

    if (order || a->cause == CAUSE_CPU || a->cause == CAUSE_SLEEP)
        return order ? order : COMPARE(a->thread->evidence->pool, b->thread->evidence->pool);
    if (a->cause >= CAUSE_GC && a->cause != CAUSE_UNKNOWN)
        return 0;
    order = a->cause == CAUSE_CHILD ? 0 : COMPARE(a->least_score, b->least_score);
    order = order ? order : COMPARE(a->is_queued, b->is_queued);
    return order ? order : strcmp(a->wait ? a->wait->doing : "", b->wait ? b->wait->doing : "");
}

static int compare_things(const struct portion *a, const struct portion *b)
{
    int order = compare_kinds(a, b);

    return order ? order : strcmp(a->thing, b->thing);
}

static int compare_threads(const struct portion *a, const struct portion *b)
{
    return COMPARE(a->thread, b->thread);
}

static int compare_portions(const void *first, const void *second)
{
    const struct portion *a = first, *b = second;
    int order = compare_things(a, b);

    order = order ? order : compare_threads(a, b);
    return order ? order : COMPARE((uintptr_t)a->share, (uintptr_t)b->share);
}

/* Neighbours that compare as equal. */
struct run {
    struct portion *begin, *end;
    double ns;
};

static bool next_run(struct run *run, const struct portion *limit,
                     int (*compare)(const struct portion *, const struct portion *))
{
    *run = (struct run){run->end, run->end, 0};
    for (; run->end != limit && compare(run->begin, run->end) == 0; run->end++)
        run->ns += run->end->ns;
    return run->end != run->begin;
}

/* A lock or a peer with a large part of its kind stands alone; the rest of them go together. */
static void sort_by_thing(struct portions *portions)
{
    struct portion *end = portions->items + portions->count;

    for (struct portion *portion = portions->items; portion < end; portion++)
        portion->thing =
            portion->wait && (portion->cause == CAUSE_LOCK || portion->cause == CAUSE_NETWORK)
                ? portion->wait->object
                : "";
    qsort(portions->items, portions->count, sizeof *portions->items, compare_portions);
    for (struct run kind = {.end = portions->items}; next_run(&kind, end, compare_kinds);)
        for (struct run thing = {.end = kind.begin}; next_run(&thing, kind.end, compare_things);)
            for (struct portion *portion = thing.begin;
                 thing.ns < 0.3 * kind.ns && portion < thing.end; portion++)
                portion->thing = "";
    qsort(portions->items, portions->count, sizeof *portions->items, compare_portions);
}

static double share_of(const struct run *run)
{
    return ratio_of(run->ns, run->begin->thread->life);
}

static double score_of(const struct run *whole, const struct candidate *candidate, double length_ns)
{
    double strong_ns = 0, weak_ns = 0, least_ns = 0, least_score = 0;

    for (const struct portion *portion = whole->begin; portion < whole->end; portion++)
        strong_ns += portion->least_score > 0 ? 0 : portion->credit_ns;
    for (size_t i = 0; i < candidate->portions.count; i++) {
        const struct portion *portion = &candidate->portions.items[i];
        weak_ns += portion->least_score > 0 ? portion->credit_ns : 0;
        least_ns += 2 * portion->ns * portion->least_score;
        least_score = fmax(least_score, portion->least_score);
    }
    /* Weak evidence counts as one thread at most. */
    double span_ns = fmax(candidate->life_ns, length_ns);
    return fmax(ratio_of(strong_ns, length_ns),
                fmax(ratio_of(weak_ns, span_ns), fmin(least_score, ratio_of(least_ns, span_ns))));
}

static struct candidate make_candidate(const struct run *whole, double length_ns)
{
    struct candidate candidate = {.cause = whole->begin->cause};
    double typical_share = 0;

    for (const struct portion *portion = whole->begin; portion < whole->end; portion++)
        candidate.running_ns += portion->wait ? 0 : portion->ns;
    for (struct run own = {.end = whole->begin}; next_run(&own, whole->end, compare_threads);)
        typical_share += share_of(&own) * own.ns / whole->ns;
    for (struct run own = {.end = whole->begin}; next_run(&own, whole->end, compare_threads);) {
        if (share_of(&own) < typical_share / 3)
            continue;
        *LIST_PUSH(&candidate.members) = own.begin->thread;
        for (const struct portion *portion = own.begin; portion < own.end; portion++)
            *LIST_PUSH(&candidate.portions) = *portion;
        candidate.ns += own.ns;
        candidate.life_ns += own.begin->thread->life;
    }
    candidate.score =
        candidate.cause == CAUSE_IDLE ? SCORE_LEADING : score_of(whole, &candidate, length_ns);
    return candidate;
}

static int compare_scores(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    int order = COMPARE(b->score, a->score);

    return order ? order : compare_portions(a->portions.items, b->portions.items);
}

struct candidates candidates_rank(struct portions *portions, double length_ns)
{
    struct candidates candidates = {0};

    if (portions->count > 0)
        sort_by_thing(portions);
    for (struct run run = {.end = portions->items};
         next_run(&run, portions->items + portions->count, compare_things);)
        *LIST_PUSH(&candidates) = make_candidate(&run, length_ns);
    if (candidates.items)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, compare_scores);
    return candidates;
}

void candidates_free(struct candidates *candidates)
{
    for (size_t i = 0; i < candidates->count; i++) {
        free(candidates->items[i].portions.items);
        free(candidates->items[i].members.items);
    }
    free(candidates->items);
}
