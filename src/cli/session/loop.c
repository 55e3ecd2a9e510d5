#include "cli/session/loop.h"

#include "collect/clock.h"
#include "core/memory.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

static bool no_descriptor(struct error *error)
{
    return error_set(error, ERROR_SYSTEM, "cannot wait for events: %s; see 'ulimit -n'",
                     strerror(errno));
}

static void timer_ready(void *context)
{
    const struct loop_timer *timer = context;
    uint64_t expirations;

    if (read(timer->fd, &expirations, sizeof expirations) == sizeof expirations)
        timer->expired.ready(timer->expired.context);
}

static bool take_signal(struct loop *loop)
{
    struct signalfd_siginfo signal;
    bool is_pending = read(loop->signal_fd, &signal, sizeof signal) == sizeof signal;

    if (is_pending)
        loop->on_signal(loop->context, &signal);
    return is_pending;
}

static void signal_ready(void *loop)
{
    take_signal(loop);
}

void loop_take_signals(struct loop *loop)
{
    while (take_signal(loop))
        continue;
}

bool loop_open(struct loop *loop, struct error *error)
{
    static const int handled[] = {SIGINT, SIGTERM, SIGQUIT, SIGCHLD};
    struct sigaction hang_up;
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(handled); i++)
        sigaddset(&set, handled[i]);
    /* Under nohup it stays ignored. */
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP);
    sigprocmask(SIG_BLOCK, &set, NULL);
    loop->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    loop->signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (loop->epoll_fd < 0 || loop->signal_fd < 0)
        return no_descriptor(error);
    loop->signals = (struct loop_handler){signal_ready, loop};
    loop_watch(loop, loop->signal_fd, &loop->signals);
    loop->timer.expired = (struct loop_handler){loop->on_tick, loop->context};
    return loop_timer_open(loop, &loop->timer, error);
}

void loop_watch(struct loop *loop, int fd, struct loop_handler *handler)
{
    epoll_ctl(loop->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.ptr = handler}});
}

void loop_unwatch(struct loop *loop, int fd)
{
    epoll_ctl(loop->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
}

void loop_await_writable(struct loop *loop, int fd, struct loop_handler *handler)
{
    struct epoll_event event = {EPOLLOUT | EPOLLONESHOT, {.ptr = handler}};

    if (epoll_ctl(loop->epoll_fd, EPOLL_CTL_MOD, fd, &event) != 0)
        epoll_ctl(loop->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

bool loop_timer_open(struct loop *loop, struct loop_timer *timer, struct error *error)
{
    timer->fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (timer->fd < 0)
        return no_descriptor(error);
    timer->readable = (struct loop_handler){timer_ready, timer};
    loop_watch(loop, timer->fd, &timer->readable);
    return true;
}

void loop_timer_set(struct loop_timer *timer, uint64_t first_ns, uint64_t interval_ns)
{
    const struct itimerspec times = {clock_timespec(interval_ns), clock_timespec(first_ns)};

    if (timer->readable.ready)
        timerfd_settime(timer->fd, 0, &times, NULL);
}

void loop_timer_close(struct loop *loop, struct loop_timer *timer)
{
    if (!timer->readable.ready)
        return;
    loop_unwatch(loop, timer->fd);
    close(timer->fd);
    *timer = (struct loop_timer){0};
}

void loop_set_timer(struct loop *loop, uint64_t first_ns, uint64_t interval_ns)
{
    loop_timer_set(&loop->timer, first_ns, interval_ns);
}

/* The kernel takes ready descriptors in turn, so that a busy one starves no other. */
void loop_step(struct loop *loop)
{
    struct epoll_event event;

    if (epoll_wait(loop->epoll_fd, &event, 1, -1) == 1) {
        const struct loop_handler *handler = event.data.ptr;
        handler->ready(handler->context);
    }
}

void loop_close(struct loop *loop)
{
    const int fds[] = {loop->epoll_fd, loop->signal_fd};

    loop_timer_close(loop, &loop->timer);
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        if (fds[i] > 0)
            close(fds[i]);
}

bool loop_is_termination(const struct signalfd_siginfo *signal)
{
    return signal->ssi_signo == SIGINT || signal->ssi_signo == SIGTERM ||
           signal->ssi_signo == SIGHUP || signal->ssi_signo == SIGQUIT;
}
