#include "collect/stacks/sampler.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "collect/stacks/sample_unwind.h"
#include "collect/stacks/unsampled.h"
#include "collect/threads/thread.h"
#include "core/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    /* Soon enough to open the files of most processes while they live. */
    DRAIN_NS = 100 * NS_PER_MS,
    /* Past this many descriptors, only a thread that has run gets events of its own. */
    IDLE_DESCRIPTORS_MAX = 4096,
};

/* Samples may come before the monitor has found a thread, and after it has removed it. */
struct sampled {
    int tid;       /* first, as the key of the index */
    uint64_t task; /* 0 until the monitor has found it */
    enum { WITHOUT_EVENTS, WITH_EVENTS, REFUSED } state;
    uint32_t attachment; /* whose samples count, should it have inherited several */
    bool has_run;        /* since the last tick */
    int ticks_unknown;
    uint64_t cpu_start_ns, system_start_ns;
    struct time_account time;
};

struct sampler {
    struct sampler_options options;
    struct unwinder *unwinder;
    struct notices *notices;
    bool samples_time, from_start, held, finishes;
    struct thread_table *threads;
    struct thread_listener listener; /* its descriptor is an epoll set of the rings and the timer */
    int timer_fd;
    size_t starts;
    struct perf_sampling *perf;
    size_t attachments, attachments_max;
    bool has_new_threads, has_losses;
    struct sample_account account;
    void *by_tid;
    struct {
        struct sampled **items;
        size_t count, capacity;
    } known;
    struct stack_samples pending; /* with tids for tasks */
};

struct sampler *sampler_new(const struct sampler_options *options, struct unwinder *unwinder,
                            struct notices *notices)
{
    struct sampler *sampler = mem_alloc(1, sizeof *sampler);

    *sampler = (struct sampler){.options = *options, .unwinder = unwinder, .notices = notices};
    sampler->options.hz = options->hz ? options->hz : SAMPLER_HZ;
    sampler->options.stack_kib = options->stack_kib ? options->stack_kib : SAMPLER_STACK_KIB;
    return sampler;
}

static struct sampled *sampled_of(struct sampler *sampler, int tid)
{
    struct sampled *sampled = id_index_find(&sampler->by_tid, tid);

    if (sampled)
        return sampled;
    sampled = mem_alloc(1, sizeof *sampled);
    sampled->tid = tid;
    id_index_add(&sampler->by_tid, sampled);
    return *LIST_PUSH(&sampler->known) = sampled;
}

static void forget(struct sampler *sampler, size_t index)
{
    id_index_remove(&sampler->by_tid, sampler->known.items[index]);
    free(sampler->known.items[index]);
    sampler->known.items[index] = sampler->known.items[--sampler->known.count];
}

static void take_sample(struct sampler *sampler, const struct sampling_record *record)
{
    struct sampled *sampled = sampled_of(sampler, record->tid);

    sampler->account.samples++;
    sampler->account.weight += record->amount;
    if (sampled->attachment && sampled->attachment != record->attachment)
        return;
    sampled->attachment = record->attachment;
    sampled->state = WITH_EVENTS;
    sampled->time.shown_ns += record->amount;
    stack_samples_add(&sampler->pending,
                      &(struct stack_sample){.task = (uint64_t)record->tid,
                                             .weight = record->amount,
                                             .stack = sample_unwind(sampler->unwinder, record),
                                             .count = 1});
}

static void drain(struct sampler *sampler)
{
    struct sampling_record record;

    perf_sampling_begin(sampler->perf);
    while (perf_sampling_next(sampler->perf, &record)) {
        if (record.kind == SAMPLING_SAMPLE) {
            take_sample(sampler, &record);
            continue;
        }
        sample_unwind(sampler->unwinder, &record);
        /* At an exec, another thread may have taken over the tid. */
        if (record.kind == SAMPLING_BIRTH || record.kind == SAMPLING_EXEC) {
            struct sampled *sampled = sampled_of(sampler, record.tid);
            sampled->state = WITH_EVENTS;
            sampled->attachment = 0;
        }
        sampler->account.reported_lost += record.kind == SAMPLING_LOST ? record.amount : 0;
        sampler->pending.sampling.throttled += record.kind == SAMPLING_THROTTLED;
        sampler->has_losses |= record.kind == SAMPLING_LOST || record.kind == SAMPLING_THROTTLED;
    }
}

static bool needs_system_time(const struct sampler *sampler)
{
    return sampler->samples_time && !perf_sampling_sees_kernel(sampler->perf);
}

static void attach(struct sampler *sampler, struct thread *thread, struct sampled *sampled)
{
    const struct process *process = thread_process(thread);
    unsigned flags = (process->role == PROCESS_SOME_THREADS ? 0 : OPEN_INHERIT) |
                     (sampler->held ? OPEN_ON_EXEC : 0);
    int code = sampler->attachments < sampler->attachments_max
                   ? perf_sampling_attach(sampler->perf, sampled->tid, flags)
                   : EMFILE;

    sampled->state = code == 0 ? WITH_EVENTS : code == EMFILE ? WITHOUT_EVENTS : REFUSED;
    sampler->attachments += code == 0;
    if (code == 0 && !sampler->held)
        unwinder_read_process(sampler->unwinder, process->pid, sampled->tid);
    if (code == EMFILE)
        notices_add(sampler->notices,
                    "some threads are not sampled, for lack of descriptors; raise 'ulimit -n'");
    else if (code && code != ESRCH)
        notices_add(sampler->notices, "some threads are not sampled: %s; see 'pptop doctor'",
                    strerror(code));
}

/* New threads mostly inherit their creator's events, which a record says: drain the rings first. */
static void attach_missing(struct sampler *sampler, bool is_start)
{
    size_t idle_max = IDLE_DESCRIPTORS_MAX / perf_sampling_width(sampler->perf);
    size_t count = thread_table_count(sampler->threads);

    idle_max = idle_max < sampler->attachments_max / 2 ? idle_max : sampler->attachments_max / 2;
    for (size_t i = 0; i < count; i++) {
        struct thread *thread = thread_table_at(sampler->threads, i);
        struct sampled *sampled = sampled_of(sampler, thread_info(thread)->tid);
        if (sampled->state != WITHOUT_EVENTS)
            continue;
        if (sampled->has_run || sampler->attachments < idle_max)
            attach(sampler, thread, sampled);
        sampled->time.missed_start |= !is_start || sampled->state != WITH_EVENTS;
    }
    sampler->has_new_threads = false;
}

static void on_readable(void *context)
{
    struct sampler *sampler = context;
    uint64_t expirations;
    bool timer_expired = read(sampler->timer_fd, &expirations, sizeof expirations) > 0;

    if (sampler->starts == 0)
        return;
    drain(sampler);
    if (timer_expired && sampler->has_new_threads)
        attach_missing(sampler, false);
}

static void on_added(void *context, struct thread *thread)
{
    struct sampler *sampler = context;

    if (sampler->starts == 0)
        return;
    struct sampled *sampled = sampled_of(sampler, thread_info(thread)->tid);
    if (sampled->time.ended)
        *sampled = (struct sampled){.tid = sampled->tid, .state = sampled->state};
    sampled->task = thread_info(thread)->id;
    sampler->has_new_threads = true;
}

static void on_ran(void *context, struct thread *thread)
{
    struct sampler *sampler = context;
    const struct task_info *info = thread_info(thread);
    struct procfs_stat stat;

    if (sampler->starts == 0)
        return;
    struct sampled *sampled = sampled_of(sampler, info->tid);
    struct time_account *time = &sampled->time;
    sampled->has_run = true;
    sampler->has_new_threads |= sampled->state == WITHOUT_EVENTS;
    time->cpu_ns = thread_cpu_ns(thread) - sampled->cpu_start_ns;
    time->system_is_current = needs_system_time(sampler) && time->cpu_ns > time->shown_ns &&
                              procfs_stat(info->pid, info->tid, &stat) &&
                              stat.own.system_ns >= sampled->system_start_ns;
    if (time->system_is_current)
        time->system_ns = stat.own.system_ns - sampled->system_start_ns;
}

static void on_removed(void *context, struct thread *thread)
{
    struct sampler *sampler = context;
    struct sampled *sampled = id_index_find(&sampler->by_tid, thread_info(thread)->tid);

    if (sampled && sampled->task == thread_info(thread)->id)
        sampled->time.ended = true;
}

static void add_without_samples(struct stack_samples *stacks, uint64_t task, uint32_t stack,
                                uint64_t weight)
{
    if (weight)
        stack_samples_add(stacks,
                          &(struct stack_sample){.task = task, .weight = weight, .stack = stack});
}

static void report_unsampled(struct sampler *sampler, struct sampled *sampled,
                             struct stack_samples *stacks)
{
    uint64_t period_ns = NS_PER_S / sampler->options.hz;
    bool hides_loss = perf_sampling_hides_loss(sampler->perf);
    const struct sampling_facts facts = {perf_sampling_sees_kernel(sampler->perf),
                                         sampler->has_losses || hides_loss,
                                         period_ns * perf_sampling_width(sampler->perf)};

    sampled->time.missed_start |= sampled->state != WITH_EVENTS;
    struct unsampled parts = unsampled_take(&sampled->time, &facts);
    sampled->time.missed_start = sampled->state != WITH_EVENTS;
    add_without_samples(stacks, sampled->task, STACK_KERNEL, parts.kernel_ns);
    add_without_samples(stacks, sampled->task, STACK_NOT_SAMPLED, parts.not_sampled_ns);
    if (hides_loss)
        sampler->account.inferred_lost += parts.unexplained_ns / period_ns;
}

/* Which threads had those events is not known, so they may be a child's that is left out. */
static void report_unsampled_events(struct sampler *sampler, uint64_t counted,
                                    struct stack_samples *stacks)
{
    uint64_t events =
        unsampled_take_events(&sampler->account, counted, perf_sampling_hides_loss(sampler->perf));

    if (!sampler->options.no_children)
        add_without_samples(stacks, 0, STACK_NOT_SAMPLED, events);
}

/* The samples of a thread that the monitor has not found wait for one more tick. */
static void report_pending(struct sampler *sampler, struct stack_samples *stacks)
{
    struct stack_samples pending = sampler->pending;

    sampler->pending = (struct stack_samples){0};
    for (size_t i = 0; i < pending.count; i++) {
        struct stack_sample sample = pending.items[i];
        const struct sampled *sampled = sampled_of(sampler, (int)sample.task);
        if (!sampled->task && sampled->ticks_unknown == 0 && sampler->starts > 0 &&
            !sampler->finishes) {
            stack_samples_add(&sampler->pending, &sample);
        } else if (sampled->task || !sampler->options.no_children) {
            sample.task = sampled->task;
            stack_samples_add(stacks, &sample);
        }
    }
    stacks->table = unwinder_table(sampler->unwinder);
    stacks->sampling = pending.sampling;
    stacks->sampling.hz = (uint32_t)sampler->options.hz;
    text_copy(stacks->sampling.event, sizeof stacks->sampling.event,
              sampler->samples_time ? "" : sampler->options.event.label);
    stack_samples_free(&pending);
}

static void on_report(void *context, struct frame *frame)
{
    struct sampler *sampler = context;
    bool is_on = sampler->starts > 0;
    uint64_t counted = 0;

    if (!is_on && sampler->known.count == 0)
        return;
    if (is_on) {
        /* Polling the events takes the rings' wake-ups, so it comes before the draining. */
        sampler->attachments = perf_sampling_sweep(sampler->perf);
        if (sampler->finishes || sampler->attachments == 0) {
            const struct sampling_totals totals = perf_sampling_totals(sampler->perf);
            counted = sampler->samples_time ? 0 : totals.counted;
            sampler->account.counted_lost = totals.lost;
        }
        drain(sampler);
    }
    report_pending(sampler, &frame->stacks);
    if (counted)
        report_unsampled_events(sampler, counted, &frame->stacks);
    if (is_on && sampler->has_new_threads)
        attach_missing(sampler, false);
    for (size_t i = sampler->known.count; i-- > 0;) {
        struct sampled *sampled = sampler->known.items[i];
        sampled->time.ended |= sampler->finishes;
        if (is_on && sampler->samples_time && sampled->task &&
            (sampled->has_run || sampled->time.ended))
            report_unsampled(sampler, sampled, &frame->stacks);
        sampled->has_run = false;
        if (!is_on || sampled->time.ended || (!sampled->task && sampled->ticks_unknown++ > 0))
            forget(sampler, i);
    }
    frame->stacks.sampling.lost = unsampled_take_lost(&sampler->account);
    unwinder_tick(sampler->unwinder);
}

static bool open_rings(struct sampler *sampler, bool least_memory, struct error *error)
{
    const struct sampler_options *options = &sampler->options;
    uint64_t stack_bytes = options->stack_kib * 1024;

    sampler->samples_time = !*options->event.name ||
                            strcmp(sampler->options.event.name, "task-clock") == 0 ||
                            strcmp(sampler->options.event.name, "cpu-clock") == 0;
    if (sampler->samples_time && options->period)
        return error_set(error, ERROR_USAGE, "-c is for an event given with -e; for time, use -F");
    const struct sampling_request request = {
        .event = sampler->samples_time ? NULL : &sampler->options.event,
        .hz = options->hz,
        .period = options->period,
        .stack_bytes = stack_bytes < SAMPLED_STACK_MAX ? (uint32_t)stack_bytes : SAMPLED_STACK_MAX,
        .registers = sample_registers_wanted(),
        .least_memory = least_memory};
    perf_sampling_close(sampler->perf);
    sampler->perf = perf_sampling_open(&request, error);
    return sampler->perf != NULL;
}

bool sampler_reserve(struct sampler *sampler, bool held, struct error *error)
{
    sampler->from_start = true;
    sampler->held = held;
    return open_rings(sampler, true, error);
}

static bool listen_to(struct sampler *sampler, struct thread_table *threads, struct error *error)
{
    struct thread_listener *listener = &sampler->listener;

    if (!listener->context) {
        *listener = (struct thread_listener){.context = sampler,
                                             .added = on_added,
                                             .ran = on_ran,
                                             .removed = on_removed,
                                             .report = on_report,
                                             .readable = on_readable,
                                             .fd = epoll_create1(EPOLL_CLOEXEC)};
        sampler->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
        epoll_ctl(listener->fd, EPOLL_CTL_ADD, sampler->timer_fd,
                  &(struct epoll_event){.events = EPOLLIN});
    }
    if (listener->fd < 0 || sampler->timer_fd < 0)
        return error_set(error, ERROR_SYSTEM,
                         "cannot sample stacks, for lack of descriptors; raise 'ulimit -n'");
    if (sampler->threads != threads)
        thread_table_listen(threads, listener);
    sampler->threads = threads;
    return true;
}

static void set_timer(const struct sampler *sampler, uint64_t period_ns)
{
    struct timespec period = clock_timespec(period_ns);

    timerfd_settime(sampler->timer_fd, 0, &(struct itimerspec){period, period}, NULL);
}

static void begin_thread(struct sampler *sampler, struct thread *thread)
{
    const struct task_info *info = thread_info(thread);
    struct sampled *sampled = sampled_of(sampler, info->tid);
    struct procfs_stat stat;

    *sampled =
        (struct sampled){.tid = info->tid, .task = info->id, .cpu_start_ns = thread_cpu_ns(thread)};
    sampled->time.began_midway = !sampler->from_start;
    if (procfs_stat(info->pid, info->tid, &stat)) {
        sampled->system_start_ns = stat.own.system_ns;
        sampled->has_run = stat.is_running;
    }
}

bool sampler_start(struct sampler *sampler, struct thread_table *threads, struct error *error)
{
    struct rlimit limit;

    if (sampler->starts > 0) {
        sampler->starts++;
        return true;
    }
    if (!listen_to(sampler, threads, error) || !open_rings(sampler, false, error))
        return false;
    if (!sampler->samples_time && !sampler->options.event.modes &&
        !perf_sampling_sees_kernel(sampler->perf))
        notices_add(sampler->notices,
                    "%s is sampled in user mode only; the kernel's part needs root or CAP_PERFMON",
                    sampler->options.event.label);
    /* The counters keep most of the descriptors. */
    getrlimit(RLIMIT_NOFILE, &limit);
    sampler->attachments_max = limit.rlim_cur / 3 / perf_sampling_width(sampler->perf);
    sampler->attachments = 0;
    sampler->has_losses = false;
    sampler->account = (struct sample_account){0};
    sampler->starts = 1;
    perf_sampling_watch(sampler->perf, sampler->listener.fd);
    set_timer(sampler, DRAIN_NS);
    for (size_t i = 0; i < thread_table_count(threads); i++)
        begin_thread(sampler, thread_table_at(threads, i));
    attach_missing(sampler, true);
    sampler->from_start = sampler->held = false;
    return true;
}

static void close_rings(struct sampler *sampler)
{
    if (sampler->starts > 0)
        set_timer(sampler, 0);
    perf_sampling_close(sampler->perf);
    sampler->perf = NULL;
    sampler->starts = 0;
}

void sampler_stop(struct sampler *sampler)
{
    if (sampler->starts > 1) {
        sampler->starts--;
    } else if (sampler->starts == 1) {
        drain(sampler);
        close_rings(sampler);
    }
}

void sampler_finish(struct sampler *sampler)
{
    sampler->finishes = true;
}

void sampler_detach(struct sampler *sampler)
{
    close_rings(sampler);
    while (sampler->known.count > 0)
        forget(sampler, 0);
    stack_samples_free(&sampler->pending);
    sampler->threads = NULL;
    sampler->finishes = false;
}

void sampler_free(struct sampler *sampler)
{
    if (!sampler)
        return;
    sampler_detach(sampler);
    if (sampler->listener.context) {
        close(sampler->listener.fd);
        close(sampler->timer_fd);
    }
    free(sampler->known.items);
    free(sampler);
}
