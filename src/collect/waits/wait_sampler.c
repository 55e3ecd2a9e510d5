#include "collect/waits/wait_sampler.h"

#include "collect/clock.h"
#include "collect/waits/sampled_threads.h"
#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    PERIOD_MIN_NS = 7000000, /* the mean time between rounds */
    PERIOD_MAX_NS = 500000000,
    WAKE_UP_NS = 25000,     /* what a round costs beyond its own work */
    TIME_PER_COST = 65,     /* so that the rounds take 1.5% of a processor */
    TIME_PER_SCAN = 333,    /* and the searches for a thread that ran, 0.3% */
    ACTIVE_NS = 1000000000, /* for so long after it ran, a thread without a ring is checked */
};

static const char *const counted_events[] = {"task-clock", "run-queue-wait", "voluntary-switches"};

struct wait_sampler {
    struct thread_listener listener;
    struct sampled_threads all;
    struct wait_context context;
    bool is_on;
    int events[COUNT_OF(counted_events)]; /* their indexes in the schema, or -1 */
    uint64_t round_ns;                    /* the time of the latest round */
    uint64_t tick_ns, round_at_tick;      /* of the latest tick */
    uint64_t cost_ns;                     /* of a round, smoothed */
    unsigned short seed[3];
};

/* The jitter spans a whole period, so that no period of the target's can lock onto it. */
static void set_timer(struct wait_sampler *sampler)
{
    /* Many threads make the ticks expensive too, so the rounds get down to half as much. */
    uint64_t for_ticks = MIN(thread_table_count(sampler->all.table) / 20, TIME_PER_COST);
    uint64_t period_ns = (sampler->cost_ns + WAKE_UP_NS) * (TIME_PER_COST + for_ticks);

    period_ns = MIN(MAX(period_ns, PERIOD_MIN_NS), PERIOD_MAX_NS);
    uint64_t wait_ns = (uint64_t)((0.5 + erand48(sampler->seed)) * (double)period_ns);
    timerfd_settime(sampler->listener.fd, 0,
                    &(struct itimerspec){.it_value = clock_timespec(sampler->is_on ? wait_ns : 0)},
                    NULL);
}

static uint64_t own_cpu_ns(void)
{
    uint64_t ns = 0;

    clock_read(CLOCK_THREAD_CPUTIME_ID, &ns);
    return ns;
}

/* 0 if it is gone. */
static uint64_t process_cpu_ns(const struct sampled_process *process)
{
    clockid_t clock;
    uint64_t ns = 0;

    if (clock_getcpuclockid(process->pid, &clock) == 0)
        clock_read(clock, &ns);
    return ns;
}

static const volatile uint32_t *run_word_of(const struct thread *thread)
{
    const struct counters *counters = thread_counters(thread, CAN_WATCH);

    return counters ? counters->run_word : NULL;
}

static bool is_unseen_or_running(const struct sampled_thread *thread)
{
    return thread->tally.current.waits[0] <= WAIT_RUNNING;
}

static void begin_round(struct wait_sampler *sampler, uint64_t now_ns)
{
    sampler->all.round++;
    wait_reader_next_round(sampler->all.reader, now_ns);
}

/* A ring's word changes whenever its thread is scheduled in. */
static void check_threads_with_rings(struct wait_sampler *sampler, uint64_t now_ns)
{
    struct thread_table *table = sampler->all.table;

    for (size_t i = 0; (i = thread_table_next_due(table, i)) < thread_table_count(table); i++) {
        const volatile uint32_t *run_word = run_word_of(thread_table_at(table, i));
        if (!run_word)
            continue;
        struct sampled_thread *thread = thread_data(thread_table_at(table, i), &sampler->listener);
        uint32_t word = *run_word;
        if (thread->process && (word != thread->run_word || is_unseen_or_running(thread)))
            sampled_thread_check(&sampler->all, thread, sampler->round_ns, now_ns, false);
        thread->run_word = word;
    }
}

static void check_unchecked(struct wait_sampler *sampler, struct sampled_process *process,
                            uint64_t now_ns, bool only_active)
{
    for (struct sampled_thread *thread = LIST_FIRST(&process->threads); thread;
         thread = LIST_NEXT(thread, in_process)) {
        bool is_active = is_unseen_or_running(thread) ||
                         (thread->last_moved_ns && now_ns < thread->last_moved_ns + ACTIVE_NS);
        if (thread->round == sampler->all.round || (only_active && !is_active) ||
            run_word_of(thread->thread))
            continue;
        sampled_thread_check(&sampler->all, thread, process->verified_ns, now_ns, false);
        thread->source.files.keep |= 1U << FILE_SCHEDSTAT;
    }
}

/*
 * Without rings, the process's CPU clock is a checksum. If it has risen by no more than the active
 * threads account for, no other thread has run. Returns the CPU time of a search of the others.
 */
static uint64_t check_threads_without_rings(struct wait_sampler *sampler,
                                            struct sampled_process *process, uint64_t now_ns)
{
    enum { ROUNDS_TO_SETTLE = 3 };
    uint64_t clock_ns = process_cpu_ns(process), cost_ns = 0;
    bool is_new = !LIST_FIRST(&process->threads)->round;

    if (clock_ns != process->clock_ns || is_new)
        check_unchecked(sampler, process, now_ns, true);
    process->clock_ns = clock_ns;
    if ((int64_t)(clock_ns - process->cpu_ns - process->rest_ns) <= 0) {
        process->verified_ns = now_ns;
    } else if (now_ns >= process->next_scan_ns) {
        uint64_t start_ns = own_cpu_ns();
        check_unchecked(sampler, process, now_ns, false);
        cost_ns = own_cpu_ns() - start_ns;
        process->verified_ns = now_ns;
        process->next_scan_ns = now_ns + MIN(cost_ns * TIME_PER_SCAN, 4 * NS_PER_S);
        process->rest_ns = UINT64_MAX;
        process->rounds_since_scan = 0;
    }
    /* The threads run on while they are read, so the lowest of a few differences is taken. */
    if (process->rounds_since_scan++ < ROUNDS_TO_SETTLE)
        process->rest_ns = MIN(process->rest_ns, process_cpu_ns(process) - process->cpu_ns);
    return cost_ns;
}

static void sample(void *context)
{
    struct wait_sampler *sampler = context;
    struct sampled_threads *all = &sampler->all;
    uint64_t start_ns = own_cpu_ns(), now_ns = thread_table_now(all->table);

    begin_round(sampler, now_ns);
    check_threads_with_rings(sampler, now_ns);
    for (struct sampled_process *process = LIST_FIRST(&all->processes); process;
         process = LIST_NEXT(process, link))
        if (thread_process(LIST_FIRST(&process->threads)->thread)->unwatched > 0 ||
            !run_word_of(LIST_FIRST(&process->threads)->thread))
            start_ns += check_threads_without_rings(sampler, process, now_ns);
    sampled_threads_end_round(all, now_ns, now_ns - sampler->round_ns);
    sampler->round_ns = now_ns;
    /* Loading a file's symbols is paid for once, and must not hold up the later rounds. */
    uint64_t cost_ns = MIN(own_cpu_ns() - start_ns, 4 * (sampler->cost_ns + WAKE_UP_NS));
    sampler->cost_ns = (7 * sampler->cost_ns + cost_ns) / 8;
    set_timer(sampler);
}

/* The increases since the last call; `known` has a bit for each that was counted. */
static unsigned take_counts(const struct wait_sampler *sampler, struct sampled_thread *thread,
                            uint64_t increases[COUNT_OF(counted_events)])
{
    const struct reading *readings = thread_readings(thread->thread);
    unsigned known = 0;

    for (size_t i = 0; i < COUNT_OF(counted_events); i++) {
        const struct reading *reading =
            readings && sampler->events[i] >= 0 ? &readings[sampler->events[i]] : NULL;
        increases[i] = reading ? reading->value - thread->counted[i] : 0;
        thread->counted[i] += increases[i];
        known |= (unsigned)(reading && reading_known(reading)) << i;
    }
    return known;
}

static struct thread_times times_of(const struct wait_sampler *sampler,
                                    struct sampled_thread *thread, uint64_t end_ns)
{
    uint64_t counts[COUNT_OF(counted_events)];
    unsigned known = take_counts(sampler, thread, counts);

    return (struct thread_times){.task = thread_info(thread->thread)->id,
                                 .end_ns = end_ns,
                                 .cpu_ns = counts[0],
                                 .queued_ns = counts[1],
                                 .ran = counts[0] > 0 || !(known & 1),
                                 .never_blocked = (known & 4) && counts[2] == 0};
}

static void finish(struct sampled_thread *thread, const struct thread_times *times,
                   struct frame *frame)
{
    wait_tally_finish(&thread->tally, times, sampled_thread_verdict(thread), &frame->waits);
}

/* A tick is no random time, so a thread is read at one only if no round has done it. */
static void report(void *context, struct frame *frame)
{
    struct wait_sampler *sampler = context;
    struct sampled_threads *all = &sampler->all;

    if (!sampler->is_on)
        return;
    frame->waits.table = sampler->context.table;
    frame->stacks.table = sampler->context.table->stacks;
    begin_round(sampler, frame->time_ns);
    for (size_t i = 0; i < thread_table_count(all->table); i++) {
        struct sampled_thread *thread = thread_data(thread_table_at(all->table, i), all->listener);
        struct thread_times times = times_of(sampler, thread, frame->time_ns);
        bool may_be_stale = times.ran || thread->quiet_ticks == 0;
        thread->quiet_ticks = times.ran ? 0 : thread->quiet_ticks + 1;
        bool again = thread->may_change && !times.ran && powerof2(thread->quiet_ticks);
        if (again || (may_be_stale && thread->round <= sampler->round_at_tick))
            sampled_thread_check(all, thread,
                                 run_word_of(thread->thread) ? sampler->round_ns
                                                             : thread->process->verified_ns,
                                 frame->time_ns, again);
        finish(thread, &times, frame);
    }
    sampler->round_at_tick = all->round;
    sampler->tick_ns = frame->time_ns;
    unwinder_tick(sampler->context.unwinder);
}

static void added(void *context, struct thread *thread)
{
    struct wait_sampler *sampler = context;

    if (sampler->is_on)
        sampled_thread_add(&sampler->all, thread,
                           MAX(thread_info(thread)->born_ns, sampler->tick_ns));
}

static void removed(void *context, struct thread *thread)
{
    struct wait_sampler *sampler = context;
    struct sampled_thread *sampled = thread_data(thread, &sampler->listener);
    const struct task_info *info = thread_info(thread);

    if (sampler->is_on && (info->flags & TASK_EXITED)) {
        if (!sampled->process)
            added(sampler, thread);
        struct thread_times times = times_of(sampler, sampled, info->exit_ns);
        times.ran = true;
        finish(sampled, &times, thread_table_frame(sampler->all.table));
    }
    if (sampled->process)
        sampled_thread_remove(&sampler->all, sampled);
}

struct wait_sampler *wait_sampler_new(struct thread_table *table,
                                      const struct wait_context *context)
{
    int fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);

    if (fd < 0) {
        notices_add(context->notices, "cannot sample waits: timerfd_create: %s", strerror(errno));
        return NULL;
    }
    struct wait_sampler *sampler = mem_alloc(1, sizeof *sampler);
    uint64_t now_ns = clock_now();
    *sampler = (struct wait_sampler){
        .listener = {.context = sampler,
                     .data_size = sizeof(struct sampled_thread),
                     .added = added,
                     .removed = removed,
                     .report = report,
                     .readable = sample,
                     .fd = fd},
        .all = {.table = table,
                .listener = &sampler->listener,
                .reader = wait_reader_new(context),
                .waits = context->table},
        .context = *context,
    };
    memcpy(sampler->seed, &now_ns, sizeof sampler->seed);
    thread_table_listen(table, &sampler->listener);
    return sampler;
}

void wait_sampler_free(struct wait_sampler *sampler)
{
    if (!sampler)
        return;
    close(sampler->listener.fd);
    wait_reader_free(sampler->all.reader);
    free(sampler);
}

void wait_sampler_follow_plans(struct wait_sampler *sampler, uint64_t tick_ns)
{
    struct sampled_threads *all = &sampler->all;
    const struct schema *schema = thread_table_chain(all->table)->schema;
    bool was_on = sampler->is_on;

    sampler->is_on = schema_counts_kind(schema, GENERIC_WAIT);
    for (size_t i = 0; i < COUNT_OF(counted_events); i++)
        sampler->events[i] = schema_find(schema, counted_events[i], 0);
    if (sampler->is_on == was_on)
        return;
    sampler->round_ns = sampler->tick_ns = tick_ns;
    for (size_t i = 0; i < thread_table_count(all->table); i++) {
        struct thread *thread = thread_table_at(all->table, i);
        if (sampler->is_on) {
            added(sampler, thread);
            times_of(sampler, thread_data(thread, all->listener), tick_ns);
        } else {
            removed(sampler, thread);
        }
    }
    set_timer(sampler);
}
