/* The one event loop: timers, signals, and any other descriptors. */
#ifndef PPTOP_CLI_SESSION_LOOP_H
#define PPTOP_CLI_SESSION_LOOP_H

#include "core/error.h"

#include <stdint.h>
#include <sys/signalfd.h>

struct loop_handler {
    void (*ready)(void *context);
    void *context;
};

/* Set `expired` first. It must stay in place while it is open. */
struct loop_timer {
    struct loop_handler expired, readable;
    int fd;
};

struct loop {
    int epoll_fd, signal_fd;
    struct loop_timer timer;
    struct loop_handler signals;
    void (*on_tick)(void *context);
    void (*on_signal)(void *context, const struct signalfd_siginfo *signal);
    void *context;
};

/*
 * Set the last three fields first. From here on SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGCHLD
 * arrive at `on_signal`, and no longer interrupt.
 */
bool loop_open(struct loop *loop, struct error *error);
/* The handler must stay in place while the descriptor is watched. */
void loop_watch(struct loop *loop, int fd, struct loop_handler *handler);
void loop_unwatch(struct loop *loop, int fd);
/* Calls the handler once, when `fd` can be written to. */
void loop_await_writable(struct loop *loop, int fd, struct loop_handler *handler);
bool loop_timer_open(struct loop *loop, struct loop_timer *timer, struct error *error);
/* Expires after `first_ns`, and then every `interval_ns` unless that is 0; `first_ns` 0 stops it.
 */
void loop_timer_set(struct loop_timer *timer, uint64_t first_ns, uint64_t interval_ns);
/* Takes one that was never opened. */
void loop_timer_close(struct loop *loop, struct loop_timer *timer);
/* Sets the loop's own timer, which calls `on_tick`. */
void loop_set_timer(struct loop *loop, uint64_t first_ns, uint64_t interval_ns);
/* Handles the signals that are pending, without waiting. */
void loop_take_signals(struct loop *loop);
/* Waits for one event, and handles it. */
void loop_step(struct loop *loop);
void loop_close(struct loop *loop);

/* Whether it is one of the signals that ask a program to end. */
bool loop_is_termination(const struct signalfd_siginfo *signal);

#endif
