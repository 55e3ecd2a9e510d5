#include "core/why/portions.h"

#include "core/memory.h"
#include "core/why/turns.h"

#include <math.h>

/*
 * Time is ranked by its length, times these weights. They make a cause lead before it takes more
 * time than the work that it delays, which is when it is the thing to mend.
 */
#define WEIGHT_LOCK 1.25
#define WEIGHT_COMPETITORS 1.5 /* leads from 40% of a busy thread's time */
#define WEIGHT_GC 2.0          /* from a third */
#define WEIGHT_WITHHELD 3.0    /* a quota or steal time: from a quarter */
#define WEIGHT_OWN_THREADS 0.6 /* from about three busy threads for each processor */

/* The least scores of weak evidence. Those above SCORE_LEADING lead if nothing else does. */
#define SCORE_ASIDE 0.1
#define SCORE_MOTIONLESS 0.16
#define SCORE_SLEEP 0.17
#define SCORE_STUCK 0.2

/* Work for this share of its life makes a thread a worker; below a tenth of it, it does none. */
#define WORKER_SHARE 0.1

struct divider {
    const struct thread_times *times;
    struct portions portions;
    struct turns turns;
    struct key_map sleepers;         /* how many of a pool often sleep at one place */
    double steal_share, quota_share; /* of CPU time, and of time in the run queue */
    double queue_weight;
    bool has_saturated, mostly_unknown;
};

static struct portion *add(struct divider *divider, const struct thread_time *thread,
                           enum cause cause, double ns, double weight)
{
    struct portion *portion = LIST_PUSH(&divider->portions);

    *portion = (struct portion){cause, thread, .ns = ns, .credit_ns = ns * weight};
    return portion;
}

static double worker_weight(const struct thread_time *thread)
{
    return fmin(1, thread->work_share / WORKER_SHARE);
}

static bool does_no_work(const struct thread_time *thread)
{
    return worker_weight(thread) < 0.1;
}

static bool is_named_as_timer(const char *name)
{
    static const char *const words[] = {"timer",   "tick",     "heartbeat", "watchdog",
                                        "monitor", "periodic", "housekeep", "cron"};

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

/*
 * Whether a sleeper shows signs of handling requests: it also waits for them, or lives only for
 * one, or blocks between its sleeps too briefly for a sample to see.
 */
static bool handles_requests(const struct thread_times *times, const struct thread_time *thread)
{
    const struct wait_share *longest = thread->longest;
    bool all_were_seen = longest->arrivals >= 3 && longest->samples > 4 * longest->arrivals;

    return thread->waited[WAIT_IDLE] > 0 || thread->life < 0.5 * times->evidence->length_ns ||
           (all_were_seen && thread->wakeups > 2 + 1.5 * (double)thread->arrivals);
}

static bool wakes_often(const struct thread_time *thread)
{
    enum { WAKEUPS_A_SECOND = 3 };

    return (double)thread->arrivals >= 1 + WAKEUPS_A_SECOND * thread->life / 1e9;
}

static uint64_t sleep_key(const struct thread_time *thread, const struct wait_share *share)
{
    return key_of_bytes(thread->evidence->pool, &share->wait, sizeof share->wait);
}

static void count_sleeper(struct divider *divider, const struct thread_time *thread)
{
    if (thread->waited[WAIT_SLEEP] > thread->life / 2 && wakes_often(thread) &&
        thread_times_wait(divider->times, thread->longest->wait)->stack != STACK_NONE) {
        uint64_t key = sleep_key(thread, thread->longest);
        key_map_set(&divider->sleepers, key, key_map_get(&divider->sleepers, key) + 1);
    }
}

/*
 * A thread that only sleeps, in a process whose other threads wait for work, or in which another
 * does far more between its sleeps.
 */
static bool is_timer(const struct divider *divider, const struct portion *portion)
{
    const struct thread_time *thread = portion->thread;
    const struct process_time *process = thread->process;

    if (!does_no_work(thread))
        return false;
    if (process->awaits_work && is_named_as_timer(thread->evidence->info.name))
        return true;
    /* Timers come singly, and handlers in pools. */
    if (handles_requests(divider->times, thread) ||
        (wakes_often(thread) &&
         key_map_get(&divider->sleepers, sleep_key(thread, portion->share)) > 1))
        return false;
    return 4 * thread->cpu < process->sleeper_cpu ||
           (process->awaits_work && (process->serves || !wakes_often(thread)));
}

/* The time in the kernel that page faults account for. */
static double faulting_ns(const struct thread_time *thread)
{
    enum { MINOR_FAULT_MOST_NS = 8000, MAJOR_FAULT_MOST_NS = 200000 };
    double most =
        thread->minor_faults * MINOR_FAULT_MOST_NS + thread->major_faults * MAJOR_FAULT_MOST_NS;

    return most >= thread->system && thread->system > 0.5 * thread->cpu
               ? fmin(thread->system, thread->cpu - thread->collecting - thread->spinning)
               : 0;
}

/* A thread that waits much for a disk or a lock is in the kernel mostly for the same calls. */
static enum wait_kind kind_of_system_time(const struct thread_time *thread)
{
    enum wait_kind kind =
        thread->waited[WAIT_DISK] >= thread->waited[WAIT_LOCK] ? WAIT_DISK : WAIT_LOCK;

    return thread->waited[kind] > 0.25 * thread->system && !faulting_ns(thread) ? kind : WAIT_KINDS;
}

/* Threads that mostly sleep must not add up to outrank their own sleep: theirs is weak evidence. */
static double awake_score(const struct thread_time *thread)
{
    return thread->waited[WAIT_SLEEP] > thread->cpu + thread->queue ? SCORE_LISTED / 2 : 0;
}

static void divide_running(struct divider *divider, const struct thread_time *thread)
{
    double kept = 1 - divider->steal_share, faulting = faulting_ns(thread);
    double computing = thread->cpu - thread->collecting - thread->spinning - faulting;
    double collecting = thread->collecting;

    /* A busy collector's faults are its own: it gives memory back, and takes it again. */
    if (thread->major_faults == 0 && collecting > computing / 2) {
        collecting += faulting;
        faulting = 0;
    }
    double weight = kind_of_system_time(thread) == WAIT_KINDS
                        ? 1
                        : fmax(0, 1 - ratio_of(thread->system, computing));

    /* It may as well be blocked by something that matters more. */
    if (thread->unsampled > 0)
        weight *= 1 - ratio_of(thread->unsampled, thread->life);
    add(divider, thread, CAUSE_CPU, computing * kept, weight)->least_score = awake_score(thread);
    add(divider, thread, CAUSE_LOCK, thread->spinning * kept, WEIGHT_LOCK);
    add(divider, thread, CAUSE_GC, collecting * kept, WEIGHT_GC);
    add(divider, thread, CAUSE_PAGING, faulting * kept, 1);
    add(divider, thread, CAUSE_STEAL, thread->cpu * divider->steal_share, WEIGHT_WITHHELD);
}

static void divide_queue(struct divider *divider, const struct thread_time *thread)
{
    /* A thread that hardly runs, and is late at each wake-up, delays little. */
    double weight = fmin(1, fmax(worker_weight(thread), ratio_of(thread->queue, thread->life)));
    double throttled = thread->queue * divider->quota_share;
    /* Waits for a lock or a disk, and collections, wake threads: mending those mends this too. */
    double waiting = thread->waited[WAIT_LOCK] + thread->waited[WAIT_DISK];
    double own =
        1 - 0.75 * ratio_of(waiting + thread->collecting + thread->spinning, waiting + thread->cpu);

    if (!divider->times->evidence->host.numbers[HOST_SPAN_NS]) {
        add(divider, thread, CAUSE_UNKNOWN, thread->queue, weight)->is_queued = true;
        return;
    }
    add(divider, thread, CAUSE_QUOTA, throttled, weight * WEIGHT_WITHHELD);
    add(divider, thread, CAUSE_CONTENTION, thread->queue - throttled,
        weight * own * divider->queue_weight)
        ->least_score = awake_score(thread);
}

/* Without samples, a thread that never ran may be idle or stuck. */
static void divide_unsampled(struct divider *divider, const struct thread_time *thread)
{
    bool has_waits = divider->times->evidence->waits.table != NULL;

    add(divider, thread, CAUSE_UNKNOWN, thread->unsampled, 0.9 * worker_weight(thread))
        ->least_score = has_waits ? SCORE_LISTED / 2 : SCORE_UNKNOWN;
}

static void make_weak(struct portion *portion, double weight, double least_score)
{
    portion->credit_ns = portion->ns * weight;
    portion->least_score = least_score;
}

/* A wait for a child, a thread, a pipe or the network. */
static void judge_wait_for_peer(const struct thread_times *times, struct portion *portion)
{
    const struct thread_time *thread = portion->thread;
    const struct wait *wait = portion->wait;
    const struct thread_time *other = thread_times_find(times, wait->peer);
    struct process_time peer = thread_times_peer(times, thread, wait);
    bool is_inside = other && other->process == thread->process, is_stuck = thread->arrivals <= 1;
    bool joins = wait->kind == WAIT_CHILD && thread->process->threads > 1 &&
                 (is_inside || (!other && strstr(wait->call, "futex")));

    if (joins || (is_stuck && is_inside && thread->process->is_at_rest) ||
        (peer.is_at_rest && does_no_work(thread)))
        portion->cause = CAUSE_IDLE;
    /* A shell, make or a stage of a pipeline: what the other process does is the cause. */
    else if (peer.is_busy && thread->process->threads == 1)
        make_weak(portion, 0, SCORE_ASIDE);
    else if (is_stuck)
        make_weak(portion, 0, SCORE_STUCK);
    /* The same in a program of its own, which may be able to do without the wait. */
    else if (peer.is_busy)
        portion->credit_ns *= WEIGHT_LOCK;
}

static void judge_sleep(const struct divider *divider, struct portion *portion)
{
    const struct thread_time *thread = portion->thread;

    if (is_timer(divider, portion))
        portion->cause = CAUSE_IDLE;
    /* The sleeps of a lightly loaded pool are spread over its threads, and so they add up. */
    else if (divider->has_saturated || thread->waited[WAIT_SLEEP] > thread->waited[WAIT_IDLE])
        make_weak(portion, divider->has_saturated ? 0 : worker_weight(thread), SCORE_SLEEP);
}

/* It comes back to a futex between other waits, as a lock's waiter does. */
static bool takes_turns(const struct portion *portion)
{
    return strstr(portion->wait->call, "futex") && portion->share->arrivals > 3 &&
           portion->thread->arrivals > portion->share->arrivals;
}

static void judge_wait(const struct divider *divider, struct portion *portion)
{
    const struct thread_time *thread = portion->thread;

    switch (portion->wait->kind) {
    case WAIT_LOCK:
        portion->credit_ns *= WEIGHT_LOCK;
        if (turns_are_for_work(&divider->turns, portion->share))
            portion->cause = CAUSE_IDLE;
        break;
    case WAIT_NETWORK:
    case WAIT_PIPE:
    case WAIT_CHILD:
        judge_wait_for_peer(divider->times, portion);
        break;
    case WAIT_SLEEP:
        judge_sleep(divider, portion);
        break;
    case WAIT_OTHER:
        if (does_no_work(thread))
            make_weak(portion, 0,
                      !divider->mostly_unknown && !takes_turns(portion) ? SCORE_ASIDE
                      : thread->arrivals <= 1                           ? SCORE_MOTIONLESS
                                                                        : SCORE_UNKNOWN);
        else
            portion->credit_ns *= worker_weight(thread);
        break;
    default:
        break;
    }
}

static void divide_wait(struct divider *divider, const struct wait_share *share)
{
    static const enum cause causes[WAIT_KINDS] = {
        [WAIT_LOCK] = CAUSE_LOCK, [WAIT_DISK] = CAUSE_DISK,    [WAIT_NETWORK] = CAUSE_NETWORK,
        [WAIT_PIPE] = CAUSE_PIPE, [WAIT_CHILD] = CAUSE_CHILD,  [WAIT_SLEEP] = CAUSE_SLEEP,
        [WAIT_IDLE] = CAUSE_IDLE, [WAIT_OTHER] = CAUSE_UNKNOWN};
    const struct thread_time *thread = &divider->times->items[share->task];
    const struct wait *wait = thread_times_wait(divider->times, share->wait);
    struct portion *portion = add(divider, thread, causes[wait->kind], (double)share->ns, 1);

    portion->share = share;
    portion->wait = wait;
    if (wait->kind == kind_of_system_time(thread))
        portion->credit_ns *= 1 + ratio_of(thread->system, thread->waited[wait->kind]);
    if (wait->cause == WAIT_CAUSE_PAGING) {
        portion->cause = CAUSE_PAGING;
    } else if (thread->evidence->info.flags & TASK_COLLECTOR) {
        portion->cause = CAUSE_IDLE;
    } else if (wait->cause == WAIT_CAUSE_GC) {
        portion->cause = CAUSE_GC;
        portion->credit_ns *= WEIGHT_GC;
    } else {
        judge_wait(divider, portion);
    }
}

double portions_foreign_ns(const struct thread_times *times)
{
    const uint64_t *numbers = times->evidence->host.numbers;
    double covered = ratio_of((double)numbers[HOST_SPAN_NS], times->evidence->length_ns);

    return fmax(0, (double)numbers[HOST_BUSY_NS] - times->cpu * covered);
}

bool portions_mask_binds(const struct host_facts *host)
{
    return host->numbers[HOST_OTHER_IDLE_NS] > host->numbers[HOST_SPAN_NS] / 4;
}

static void weigh_host(struct divider *divider)
{
    const struct thread_times *times = divider->times;
    const struct host_facts *host = &times->evidence->host;
    double steal = (double)host->numbers[HOST_STEAL_NS], busy = (double)host->numbers[HOST_BUSY_NS];
    /* Throttled time is counted once for each processor, however many threads wait on it. */
    double waiting = ratio_of(times->cpu + times->queue, (double)host->numbers[HOST_ALLOWED_NS]);
    double foreign = fmin(1, 2 * ratio_of(portions_foreign_ns(times), busy));

    /* Less than this is the noise of any virtual machine. */
    if (steal > 0.05 * (steal + busy) && steal > 50e6)
        divider->steal_share = steal / (steal + busy);
    divider->quota_share = fmin(
        1, ratio_of((double)host->numbers[HOST_THROTTLED_NS] * fmax(1, waiting), times->queue));
    divider->queue_weight = portions_mask_binds(host)
                                ? WEIGHT_COMPETITORS
                                : foreign * WEIGHT_COMPETITORS + (1 - foreign) * WEIGHT_OWN_THREADS;
}

struct portions portions_make(const struct thread_times *times)
{
    const struct wait_shares *waits = &times->evidence->waits;
    struct divider divider = {.times = times, .turns = turns_find(times)};
    double idle = 0, other = 0;

    weigh_host(&divider);
    for (const struct thread_time *thread = times->items; thread < times->items + times->count;
         thread++) {
        divider.has_saturated |=
            thread_time_is_saturated(thread) && thread->life > times->evidence->length_ns / 2;
        idle += thread->waited[WAIT_IDLE];
        other += thread->waited[WAIT_OTHER];
        count_sleeper(&divider, thread);
        divide_running(&divider, thread);
        divide_queue(&divider, thread);
        divide_unsampled(&divider, thread);
    }
    divider.mostly_unknown = other > idle / 2;
    for (size_t i = 0; i < waits->count; i++)
        divide_wait(&divider, &waits->items[i]);
    key_map_free(&divider.sleepers);
    turns_free(&divider.turns);
    size_t kept = 0;
    for (size_t i = 0; i < divider.portions.count; i++)
        if (divider.portions.items[i].ns > 0)
            divider.portions.items[kept++] = divider.portions.items[i];
    divider.portions.count = kept;
    return divider.portions;
}
