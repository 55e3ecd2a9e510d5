#include "core/why/wait_tally.h"

#include "core/memory.h"

#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Further waits of one thread in one interval count as WAIT_UNSEEN. */
enum { ITEMS_MAX = 512 };

static bool is_blocked(const struct sighting *seen)
{
    return seen->waits[0] > WAIT_RUNNING;
}

static struct tally_item *item_of(struct wait_tally *tally, struct sighting seen)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        for (size_t i = tally->count; i-- > 0;) {
            struct tally_item *item = &tally->items[i];
            if (item->seen.waits[0] == seen.waits[0] &&
                item->seen.holder_wait == seen.holder_wait) {
                item->seen = seen;
                return item;
            }
        }
        if (tally->count < ITEMS_MAX)
            break;
        seen = sighting_of(WAIT_UNSEEN);
    }
    *LIST_PUSH(tally) = (struct tally_item){.seen = seen};
    return &tally->items[tally->count - 1];
}

static uint64_t advance(struct wait_tally *tally, uint64_t until_ns)
{
    uint64_t ns = until_ns > tally->seen_ns ? until_ns - tally->seen_ns : 0;

    tally->seen_ns += ns;
    return ns;
}

static void place_sample(struct wait_tally *tally)
{
    if (!tally->unplaced_ns)
        return;
    struct tally_item *item = item_of(tally, tally->current);
    item->likely_ns += tally->unplaced_ns;
    item->samples++;
    item->arrivals += tally->has_arrived;
    tally->unplaced_ns = 0;
    tally->last_blocked = tally->current;
}

void wait_tally_stay(struct wait_tally *tally, uint64_t until_ns)
{
    uint64_t ns = advance(tally, until_ns);

    place_sample(tally);
    if (ns > 0 && is_blocked(&tally->current)) {
        struct tally_item *item = item_of(tally, tally->current);
        item->certain_ns += ns;
        item->samples++;
    }
}

void wait_tally_move(struct wait_tally *tally, uint64_t now_ns, const struct sighting *seen)
{
    bool is_first = tally->current.waits[0] == WAIT_NONE;

    place_sample(tally);
    tally->moved_after_ns = tally->seen_ns;
    tally->moved_before_ns = now_ns;
    uint64_t ns = advance(tally, now_ns);
    if (is_blocked(&tally->current))
        item_of(tally, tally->current)->likely_ns += ns / 2;
    tally->current = *seen;
    tally->has_arrived = !is_first;
    if (is_blocked(seen))
        tally->unplaced_ns = (is_first ? ns : ns / 2) + 1;
}

void wait_tally_set_holder(struct wait_tally *tally, uint64_t now_ns, int holder, uint32_t wait)
{
    if (now_ns > tally->seen_ns)
        wait_tally_stay(tally, now_ns);
    tally->current.holder = holder;
    tally->current.holder_wait = wait;
}

/*
 * The kernel adds a wait on the run queue to its total only when the wait ends. So a wait that
 * goes on across a tick is reported ahead of the kernel, and left out when the kernel has it.
 */
static uint64_t take_queued(struct wait_tally *tally, const struct thread_times *times,
                            uint64_t off_cpu_ns)
{
    bool is_ready = !is_blocked(&tally->current);
    int64_t due = tally->queued_to_report_ns + (int64_t)times->queued_ns;
    int64_t ongoing = is_ready && tally->seen_ns > tally->moved_before_ns
                          ? (int64_t)(tally->seen_ns - tally->moved_before_ns)
                          : 0;
    int64_t queued = MIN(MAX(due + ongoing, 0), (int64_t)off_cpu_ns);

    if (!times->ran && !is_ready)
        queued = due = 0;
    else if (tally->count == 0 && (times->never_blocked || !times->ran))
        queued = (int64_t)off_cpu_ns;
    /* The kernel will never confirm more than this: the rest was stolen by the hypervisor. */
    int64_t most_ahead = is_ready ? (int64_t)(times->end_ns - tally->moved_after_ns) : 0;
    tally->queued_to_report_ns = MIN(MAX(due - queued, -most_ahead), (int64_t)times->queued_ns);
    return (uint64_t)queued;
}

static struct wait_share share_of(const struct tally_item *item, uint64_t task,
                                  enum wait_verdict verdict)
{
    return (struct wait_share){.task = task,
                               .wait = item->seen.waits[verdict],
                               .samples = item->samples,
                               .arrivals = item->arrivals,
                               .holder = item->seen.holder,
                               .holder_wait = item->seen.holder_wait};
}

/* What is certain is taken as it is, and the samples divide the rest. */
static void divide(struct wait_tally *tally, uint64_t task, uint64_t blocked_ns,
                   enum wait_verdict verdict, struct wait_shares *shares)
{
    uint64_t certain_ns = 0, likely_ns = 0, given_ns = 0;
    double exact_ns = 0;

    for (size_t i = 0; i < tally->count; i++) {
        certain_ns += tally->items[i].certain_ns;
        likely_ns += tally->items[i].likely_ns;
    }
    if (certain_ns + likely_ns == 0) {
        struct sighting last = tally->last_blocked;
        item_of(tally, is_blocked(&last) ? last : sighting_of(WAIT_UNSEEN))->likely_ns = 1;
        likely_ns = 1;
    }
    bool only_certain = certain_ns >= blocked_ns || likely_ns == 0;
    double per_certain = only_certain ? (double)blocked_ns / (double)certain_ns : 1;
    double per_likely = only_certain ? 0 : (double)(blocked_ns - certain_ns) / (double)likely_ns;
    for (size_t i = 0; i < tally->count; i++) {
        const struct tally_item *item = &tally->items[i];
        struct wait_share share = share_of(item, task, verdict);
        exact_ns += per_certain * (double)item->certain_ns + per_likely * (double)item->likely_ns;
        share.ns =
            (i + 1 < tally->count ? MIN((uint64_t)exact_ns, blocked_ns) : blocked_ns) - given_ns;
        given_ns += share.ns;
        if (share.ns > 0)
            *LIST_PUSH(shares) = share;
    }
}

static bool is_same_stay(const struct wait_share *a, const struct wait_share *b)
{
    return a->stays_from_ns && b->stays_from_ns && a->wait == b->wait && a->holder == b->holder &&
           a->holder_wait == b->holder_wait;
}

void wait_tally_finish(struct wait_tally *tally, const struct thread_times *times,
                       enum wait_verdict verdict, struct wait_shares *shares)
{
    uint64_t span_ns = times->end_ns > tally->start_ns ? times->end_ns - tally->start_ns : 0;
    uint64_t off_cpu_ns = span_ns > times->cpu_ns ? span_ns - times->cpu_ns : 0;
    size_t first = shares->count;
    struct wait_share stay = {0};

    place_sample(tally);
    /* Only the holder of its lock can have changed while it did not run. */
    if (!times->ran && tally->count > 0 &&
        tally->items[0].seen.waits[0] != tally->current.waits[0]) {
        tally->count = 0;
        tally->seen_ns = tally->start_ns;
    }
    if (!times->ran)
        wait_tally_stay(tally, times->end_ns);
    uint64_t queued_ns = take_queued(tally, times, off_cpu_ns);
    if (times->ran && is_blocked(&tally->current))
        item_of(tally, tally->current)->likely_ns += advance(tally, times->end_ns);
    if (queued_ns > 0 || off_cpu_ns == 0)
        *LIST_PUSH(shares) = (struct wait_share){times->task, queued_ns, .wait = WAIT_RUNNING};
    if (off_cpu_ns > queued_ns)
        divide(tally, times->task, off_cpu_ns - queued_ns, verdict, shares);
    if (!times->ran && is_blocked(&tally->current) && tally->count == 1 &&
        shares->count == first + 1) {
        shares->items[first].stays_from_ns = times->end_ns;
        stay = shares->items[first];
        shares->count -= is_same_stay(&stay, &tally->stay);
    }
    tally->stay = stay;
    tally->count = 0;
    tally->start_ns = MAX(tally->start_ns, times->end_ns);
    advance(tally, times->end_ns);
}

void wait_tally_free(struct wait_tally *tally)
{
    free(tally->items);
    *tally = (struct wait_tally){0};
}
