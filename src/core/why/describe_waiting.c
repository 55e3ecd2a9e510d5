/* The sentences for blocked time, which follow a wait to whoever makes it last. */
#include "core/memory.h"
#include "core/why/describe.h"
#include "core/why/phrases.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { CHAIN_MAX = 4 };

/* Adds a sentence to the lines, and to the detail. */
static void add_link(struct description *description, struct buffer *sentence)
{
    sentences_add(&description->finding->lines, "%s.", buffer_string(sentence));
    buffer_format(&description->detail, "%s%s", description->detail.length ? ". " : "",
                  buffer_string(sentence));
    sentence->length = 0;
}

static void write_running(struct buffer *out, const struct thread_times *times,
                          const struct thread_time *const *threads, size_t count)
{
    struct hot_path path = phrase_running_path(times, threads, count, false);

    buffer_text(out, "running");
    if (path.text.length)
        buffer_format(out, ", %s %s", path.is_spread ? "under" : "in", buffer_string(&path.text));
    buffer_free(&path.text);
}

/* What the candidate's threads do, after "is mostly". */
static void write_activity(struct buffer *out, const struct thread_times *times,
                           const struct candidate *candidate)
{
    static const char *const activities[CAUSES] = {
        [CAUSE_GC] = "collecting garbage",
        [CAUSE_PAGING] = "in page faults",
        [CAUSE_CONTENTION] = "waiting for a processor",
        [CAUSE_QUOTA] = "held back by the CPU quota",
        [CAUSE_STEAL] = "held back by the hypervisor",
        [CAUSE_IDLE] = "idle",
        [CAUSE_UNKNOWN] = "in a wait that pptop cannot name",
    };

    if (activities[candidate->cause])
        buffer_text(out, activities[candidate->cause]);
    else if (candidate_spins(candidate))
        buffer_text(out, "spinning for a lock");
    else if (candidate->cause == CAUSE_CPU)
        write_running(out, times, candidate->members.items, candidate->members.count);
    else
        phrase_wait(out, times, candidate);
}

/* The candidate that takes most of the time of the marked threads; idle only if no other does. */
static const struct candidate *main_activity(const struct description *description,
                                             const bool *marked)
{
    const struct candidate *best = NULL;
    double most = 0;

    for (size_t i = 0; i < description->all->count; i++) {
        const struct candidate *candidate = &description->all->items[i];
        double ns = 0;
        for (size_t at = 0; at < candidate->portions.count; at++)
            if (marked[candidate->portions.items[at].thread - description->times->items])
                ns += candidate->portions.items[at].ns;
        if (candidate->cause == CAUSE_IDLE)
            ns = fmin(ns, SCORE_LISTED * description->times->evidence->length_ns);
        /* That is seldom what the threads are there for. */
        if (candidate->cause == CAUSE_CONTENTION)
            ns /= 10;
        if (candidate != description->candidate && ns > most) {
            best = candidate;
            most = ns;
        }
    }
    return best;
}

/* For each thread, whether it is in a process that the candidate waits for. */
static bool *mark_peers(const struct thread_times *times, const struct candidate *candidate)
{
    bool *marked = mem_alloc(times->count, sizeof *marked);
    struct key_map peers = {0}, parents = {0};

    for (size_t i = 0; i < candidate->portions.count; i++) {
        const struct portion *portion = &candidate->portions.items[i];
        const struct thread_time *peer = thread_times_find(times, portion->wait->peer);
        if (peer && peer->process != portion->thread->process)
            key_map_set(&peers, (uint64_t)peer->process->pid, 1);
        else if (!peer && candidate->cause == CAUSE_CHILD)
            key_map_set(&parents, (uint64_t)portion->thread->process->pid, 1);
    }
    for (size_t i = 0; i < times->count; i++)
        marked[i] = key_map_get(&peers, (uint64_t)times->items[i].process->pid) ||
                    key_map_get(&parents, (uint64_t)times->items[i].process->ppid);
    key_map_free(&peers);
    key_map_free(&parents);
    return marked;
}

static void follow_peers(struct description *description)
{
    const struct candidate *link = description->candidate;
    struct buffer sentence = {0};

    for (int depth = 0;
         depth < CHAIN_MAX && (link->cause == CAUSE_CHILD || link->cause == CAUSE_PIPE); depth++) {
        bool *marked = mark_peers(description->times, link);
        const struct candidate *next = main_activity(description, marked);
        free(marked);
        if (!next || next == link)
            break;
        buffer_text(&sentence, link->cause == CAUSE_CHILD ? "The child" : "The other end");
        buffer_text(&sentence, " is mostly ");
        write_activity(&sentence, description->times, next);
        add_link(description, &sentence);
        link = next;
    }
    buffer_free(&sentence);
}

/* Whether the thread has long waited for a lock whose holders, in a circle, wait for it. */
static bool is_deadlocked(const struct thread_times *times, const struct thread_time *start)
{
    enum { CIRCLE_MAX = 64 };
    const struct thread_time *thread = start;

    for (int step = 0; step < CIRCLE_MAX; step++) {
        const struct wait_share *share = thread->longest;
        if (!share || share->arrivals > 1 || (double)share->ns < thread->life / 2 ||
            thread_times_wait(times, share->wait)->kind != WAIT_LOCK)
            return false;
        thread = thread_times_find(times, share->holder);
        if (!thread || thread == start)
            return thread != NULL;
    }
    return false;
}

/* What the holders of a lock were seen to do, the commonest first. */
struct holding {
    struct tally activities;
    const struct thread_time **threads; /* those that were seen to hold it */
    size_t count;
};

static const struct wait *holder_wait_of(const struct thread_times *times,
                                         const struct portion *portion)
{
    return thread_times_wait(times, portion->share->holder_wait);
}

/* The waiters count as holders if any of them was one: they take turns. */
static void find_holders(struct holding *holding, const struct thread_times *times,
                         const struct candidate *candidate)
{
    bool *marked = mem_alloc(times->count, sizeof *marked), take_turns = false;

    for (size_t i = 0; i < candidate->portions.count; i++) {
        const struct thread_time *holder =
            thread_times_find(times, candidate->portions.items[i].share->holder);
        if (holder)
            marked[holder - times->items] = true;
    }
    for (size_t i = 0; i < candidate->members.count; i++)
        take_turns |= marked[candidate->members.items[i] - times->items];
    for (size_t i = 0; take_turns && i < candidate->members.count; i++)
        marked[candidate->members.items[i] - times->items] = true;
    holding->threads = mem_alloc(times->count, sizeof(struct thread_time *));
    for (size_t i = 0; i < times->count; i++)
        if (marked[i])
            holding->threads[holding->count++] = &times->items[i];
    free(marked);
}

/*
 * On a busy machine pptop gets its turn when others do, and so sees too many threads running. The
 * holders' own clocks limit that share.
 */
static struct holding holding_of(const struct thread_times *times,
                                 const struct candidate *candidate)
{
    const struct portions *portions = &candidate->portions;
    struct holding holding = {0};
    double running = 0, blocked = 0, awake = 0;

    find_holders(&holding, times, candidate);
    for (size_t i = 0; i < holding.count; i++)
        awake += holding.threads[i]->cpu + holding.threads[i]->queue;
    for (const struct portion *at = portions->items; at < portions->items + portions->count; at++) {
        running += at->share->holder_wait == WAIT_RUNNING ? at->ns : 0;
        blocked += at->share->holder_wait > WAIT_RUNNING ? at->ns : 0;
    }
    double most = ratio_of(awake * (double)candidate->members.count, candidate->ns);
    double kept =
        most < 1 && blocked > 0 ? fmin(1, ratio_of(blocked * most, running * (1 - most))) : 1;
    for (const struct portion *at = portions->items; at < portions->items + portions->count; at++)
        if (at->share->holder_wait != WAIT_NONE)
            tally_add(&holding.activities, holder_wait_of(times, at)->doing,
                      at->ns * (at->share->holder_wait == WAIT_RUNNING ? kept : 1), 1);
    tally_sort(&holding.activities);
    if (running + blocked < candidate->ns / 3)
        holding.activities.count = 0;
    return holding;
}

/* All that is known without a holder: those that wait for a lock also take turns to hold it. */
static void describe_other_activity(struct description *description, struct buffer *sentence)
{
    const struct candidate *candidate = description->candidate;
    const struct thread_times *times = description->times;
    bool *marked = mem_alloc(times->count, sizeof *marked);

    for (size_t i = 0; i < candidate->members.count; i++)
        marked[candidate->members.items[i] - times->items] = true;
    const struct candidate *other = main_activity(description, marked);
    free(marked);
    if (candidate->members.count < 2 || !other || other->cause == CAUSE_IDLE ||
        other->score < SCORE_LISTED)
        return;
    buffer_text(sentence, "Otherwise they are mostly ");
    write_activity(sentence, times, other);
}

/*
 * Stack samples do not say whether the lock was held. A function is named only if the holders do
 * most of their running with the lock, which they had for at least `held_ns` of it.
 */
static void write_holder_running(struct buffer *out, const struct thread_times *times,
                                 const struct thread_time *const *holders, size_t count,
                                 double held_ns)
{
    double cpu = 0, queue = 0;

    for (size_t i = 0; i < count; i++) {
        cpu += holders[i]->cpu;
        queue += holders[i]->queue;
    }
    if (held_ns - queue > cpu / 2)
        write_running(out, times, holders, count);
    else
        buffer_text(out, queue > held_ns / 2 ? "running, or waiting for a processor" : "running");
}

/* The longest portion in which the holder was doing that. */
static const struct portion *portion_of(const struct description *description, const char *doing)
{
    const struct portions *portions = &description->candidate->portions;
    const struct portion *longest = NULL;

    for (const struct portion *at = portions->items; at < portions->items + portions->count; at++)
        if (strcmp(holder_wait_of(description->times, at)->doing, doing) == 0 &&
            (!longest || at->ns > longest->ns))
            longest = at;
    return longest;
}

static void write_holding(struct buffer *out, const struct description *description,
                          const struct holding *holding, const struct tally_item *activity)
{
    const struct candidate *candidate = description->candidate;
    const struct portion *portion = portion_of(description, activity->text);
    const struct wait *wait = holder_wait_of(description->times, portion);

    if (portion->share->holder_wait == WAIT_RUNNING) {
        write_holder_running(out, description->times, holding->threads, holding->count,
                             activity->ns / holding->activities.ns * candidate->ns /
                                 (double)candidate->members.count);
        return;
    }
    buffer_format(out, "%s%s%s", wait->doing, *wait->object ? " " : "", wait->object);
    if (is_deadlocked(description->times, portion->thread))
        buffer_text(out, ": a deadlock");
    else if (*wait->call && wait->kind != WAIT_LOCK && !strstr(wait->doing, wait->call))
        buffer_format(out, ", in %s", wait->call);
}

static void describe_holder(struct description *description, struct buffer *sentence)
{
    struct holding holding = holding_of(description->times, description->candidate);
    const struct tally *activities = &holding.activities;

    if (activities->count == 0) {
        describe_other_activity(description, sentence);
    } else {
        buffer_text(sentence, "Its holder");
        if (holding.count == 1)
            buffer_format(sentence, ", %s (%d),", holding.threads[0]->evidence->info.name,
                          holding.threads[0]->evidence->info.tid);
        buffer_text(sentence,
                    activities->items[0].ns > activities->ns / 2 ? " is mostly " : " is often ");
    }
    for (size_t i = 0;
         i < activities->count && (i == 0 || activities->items[i].ns > activities->ns / 5); i++) {
        buffer_text(sentence, i ? "; also " : "");
        write_holding(sentence, description, &holding, &activities->items[i]);
    }
    free(holding.activities.items);
    free(holding.threads);
}

/* Says how often, where the samples can have seen every wait, or that it never ended. */
static void write_frequency(struct description *description)
{
    const struct candidate *candidate = description->candidate;
    double arrivals = 0, samples = 0;

    for (size_t i = 0; i < candidate->portions.count; i++) {
        arrivals += candidate->portions.items[i].share->arrivals;
        samples += candidate->portions.items[i].share->samples;
    }
    if (arrivals == 0 && candidate->ns > 0.95 * (double)candidate->members.count *
                                             description->times->evidence->length_ns) {
        buffer_text(&description->doing, ", without a break");
    } else if (arrivals >= 3 * (double)candidate->members.count && samples > 3 * arrivals) {
        buffer_format(&description->doing, ", about %.0f ms at a time",
                      candidate->ns / arrivals / 1e6);
    }
}

static void describe_place(struct description *description)
{
    struct hot_path path = phrase_wait_path(description->times, description->candidate);

    if (path.text.length) {
        sentences_add(&description->finding->lines, "%s %s",
                      path.is_spread  ? "under"
                      : path.pct > 80 ? "in"
                                      : "most often in",
                      buffer_string(&path.text));
        buffer_format(&description->detail, "%s%s", description->detail.length ? " in " : "",
                      buffer_string(&path.text));
    }
    buffer_free(&path.text);
}

void describe_wait(struct description *description)
{
    const struct candidate *candidate = description->candidate;
    struct buffer sentence = {0};

    phrase_wait(&description->doing, description->times, candidate);
    phrase_objects(&description->detail, description->times, candidate);
    if (!description->detail.length)
        buffer_text(&description->detail, buffer_string(&description->doing));
    write_frequency(description);
    describe_place(description);
    if (candidate->cause == CAUSE_LOCK)
        describe_holder(description, &sentence);
    if (sentence.length)
        add_link(description, &sentence);
    follow_peers(description);
    buffer_free(&sentence);
}

static bool is_goroutine_scheduler(const struct thread_times *times, const struct wait *wait)
{
    return wait->stack != STACK_NONE &&
           strncmp(stack_function(times->evidence->waits.table->stacks, wait->stack)->name,
                   "runtime.", 8) == 0;
}

void describe_idle(struct description *description)
{
    const struct portions *portions = &description->candidate->portions;
    bool is_go = false;

    for (size_t i = 0; i < portions->count; i++)
        is_go |= is_goroutine_scheduler(description->times, portions->items[i].wait);
    buffer_format(&description->detail, "using %.1f%% of one processor",
                  100 * ratio_of(description->times->cpu, description->times->evidence->length_ns));
    buffer_text(&description->doing, "waiting for work");
    sentences_add(&description->finding->lines,
                  "Nothing holds it up, and it is %s. If it seems slow, look at what should be "
                  "sending it work.",
                  buffer_string(&description->detail));
    if (is_go)
        sentences_add(&description->finding->lines,
                      "A goroutine that waits for a lock or a channel blocks no thread, so it "
                      "would not be seen.");
}

void describe_unknown(struct description *description)
{
    const struct portion *first = description->candidate->portions.items;
    struct sentences *lines = &description->finding->lines;

    if (first->is_queued) {
        buffer_text(&description->doing, "ready to run, but without a processor");
        sentences_add(lines, "Other programs or a quota may be the reason.");
    } else if (!first->wait) {
        buffer_text(&description->doing, "blocked, in waits that were not sampled");
    } else {
        phrase_wait(&description->doing, description->times, description->candidate);
        if (isalpha((unsigned char)*first->wait->call) &&
            !strstr(first->wait->doing, first->wait->call))
            buffer_format(&description->doing, " (%s)", first->wait->call);
    }
    buffer_text(&description->detail, buffer_string(&description->doing));
    describe_place(description);
    if (first->wait && (strstr(first->wait->call, "futex") || wait_is_for_requests(first->wait)))
        sentences_add(lines, "pptop cannot tell whether that is a delay or a wait for work.");
}
