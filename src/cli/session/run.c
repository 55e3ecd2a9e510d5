#include "cli/session/run.h"

#include "backends/proc/procfs.h"
#include "collect/clock.h"
#include "core/bench/results.h"

#include <poll.h>
#include <signal.h>

#define KILL_AFTER_NS (2 * NS_PER_S)
/* Without perf_event, a thread's figures go with it: so look often. */
#define ATTACHED_TICK_NS (100 * NS_PER_MS)

static void on_tick(void *context)
{
    ((struct runner *)context)->timer_due = true;
}

static void on_signal(void *context, const struct signalfd_siginfo *signal)
{
    struct runner *runner = context;

    if (!loop_is_termination(signal))
        return;
    runner->signal = (int)signal->ssi_signo;
    /* The terminal's signals reach the program by themselves. The third is not waited out. */
    if (++runner->terminations > 2 && runner->launch.pid)
        kill(runner->launch.pid, SIGKILL);
    else if (signal->ssi_code != SI_KERNEL && runner->launch.pid)
        kill(runner->launch.pid, runner->signal);
}

bool runner_open(struct runner *runner, struct error *error)
{
    runner->loop = (struct loop){.on_tick = on_tick, .on_signal = on_signal, .context = runner};
    return loop_open(&runner->loop, error);
}

void runner_close(struct runner *runner)
{
    loop_close(&runner->loop);
}

void outcome_add(struct outcome *outcome, const char *measure, int64_t value)
{
    struct recorded_measure *added = &outcome->measures[outcome->measure_count++];

    *added = (struct recorded_measure){.value = value};
    text_copy(added->name, sizeof added->name, measure);
}

static void take_pending(struct runner *runner)
{
    while (poll(&(struct pollfd){.fd = runner->loop.epoll_fd, .events = POLLIN}, 1, 0) > 0)
        loop_step(&runner->loop);
}

/* A Ctrl-C between two runs came too early for the held child. */
static void pass_on_signal(struct runner *runner)
{
    take_pending(runner);
    if (runner->signal)
        kill(runner->launch.pid, runner->signal);
}

/* Returns the time of the end. `monitor` may be NULL. */
static uint64_t await_end(struct runner *runner, struct monitor *monitor, uint64_t timeout_ns,
                          bool *timed_out)
{
    uint64_t now_ns;

    runner->timer_due = false;
    loop_set_timer(&runner->loop, timeout_ns, KILL_AFTER_NS);
    do {
        if (runner->timer_due) {
            kill(runner->launch.pid, *timed_out ? SIGKILL : SIGTERM);
            *timed_out = true;
            runner->timer_due = false;
        }
        while (monitor && !monitor_wait(monitor, runner->loop.epoll_fd))
            continue;
        loop_step(&runner->loop);
        now_ns = clock_now();
    } while (!launch_has_ended(&runner->launch));
    loop_set_timer(&runner->loop, 0, 0);
    take_pending(runner);
    return now_ns;
}

/* The held child is a copy of pptop, and the kernel's peak is the larger of that and the program.
 */
static uint64_t peak_floor(int pid)
{
    enum { EXEC_KIB = 256 }; /* more than the copy touches between the gate and its exec */
    char status[8192];
    uint64_t kib;

    return procfs_read(status, sizeof status, "/proc/%d/status", pid) &&
                   procfs_field(status, "VmHWM", &kib)
               ? (kib + EXEC_KIB) * 1024
               : UINT64_MAX;
}

static bool finish(struct runner *runner, struct monitor *monitor, const struct frame *frame,
                   struct outcome *outcome, struct error *error)
{
    uint64_t spawned;

    if (monitor_spawned(monitor, &spawned))
        outcome_add(outcome, MEASURE_SPAWNED, (int64_t)spawned);
    bool ok = runner->take(runner->context, frame, outcome, error);
    monitor_free(monitor);
    return ok;
}

bool run_program(struct runner *runner, struct backend_chain *chain,
                 const struct launch_request *request, struct error *error)
{
    struct follow follow = runner->follow;
    struct outcome outcome = {0};
    struct rusage usage;

    follow.exact_totals = true;
    struct monitor *monitor = monitor_launch(chain, &runner->launch, request, &follow, error);
    if (!monitor)
        return false;
    uint64_t floor = peak_floor(runner->launch.pid);
    pass_on_signal(runner);
    uint64_t start_ns = clock_now();
    if (!launch_release(&runner->launch, error)) {
        monitor_free(monitor);
        return false;
    }
    uint64_t end_ns = await_end(runner, monitor, runner->timeout_ns, &outcome.timed_out);
    struct frame *frame = monitor_tick(monitor);
    frame->time_ns = end_ns - start_ns;
    int status = launch_reap(&runner->launch, &usage);
    outcome.status = outcome.timed_out ? 0 : status;
    uint64_t peak = (uint64_t)usage.ru_maxrss * 1024;
    outcome_add(&outcome, peak > floor ? MEASURE_MAX_RSS : MEASURE_RSS_BOUND, (int64_t)peak);
    return finish(runner, monitor, frame, &outcome, error);
}

/* False once the measuring is over. */
static bool await_tick(struct runner *runner, struct monitor *monitor, uint64_t deadline_ns)
{
    uint64_t now_ns = clock_now();

    if (now_ns >= deadline_ns)
        return false;
    bool is_last = deadline_ns - now_ns <= ATTACHED_TICK_NS;
    runner->timer_due = false;
    loop_set_timer(&runner->loop, is_last ? deadline_ns - now_ns : ATTACHED_TICK_NS, 0);
    while (!runner->timer_due && !runner->signal && !monitor_ended(monitor))
        if (monitor_wait(monitor, runner->loop.epoll_fd))
            loop_step(&runner->loop);
    return runner->timer_due && !is_last;
}

bool run_attached(struct runner *runner, struct backend_chain *chain, struct error *error)
{
    const struct targets targets = {.pids = runner->pids.items, .pid_count = runner->pids.count};
    struct monitor *monitor = monitor_attach(chain, &targets, &runner->follow, error);
    uint64_t deadline_ns = runner->timeout_ns ? clock_now() + runner->timeout_ns : UINT64_MAX;

    if (!monitor)
        return false;
    while (await_tick(runner, monitor, deadline_ns)) {
        if (!runner->take(runner->context, monitor_tick(monitor), NULL, error)) {
            monitor_free(monitor);
            return false;
        }
    }
    struct outcome outcome = {.timed_out = !monitor_ended(monitor)};
    return finish(runner, monitor, monitor_tick(monitor), &outcome, error);
}

bool run_unmeasured(struct runner *runner, const struct launch_request *request, int *status,
                    struct error *error)
{
    if (!launch_hold(&runner->launch, request, error))
        return false;
    pass_on_signal(runner);
    if (!launch_release(&runner->launch, error))
        return false;
    await_end(runner, NULL, 0, &(bool){false});
    *status = launch_reap(&runner->launch, NULL);
    return true;
}
