/* The one event loop: a timer, a deadline, signals, and any other descriptors. */
#ifndef PPTOP_CLI_SESSION_LOOP_H
#define PPTOP_CLI_SESSION_LOOP_H

#include "core/error.h"

#include <stdint.h>
#include <sys/signalfd.h>

struct loop_handler {
    void (*ready)(void *context);
    void *context;
};

struct loop {
    int epoll_fd, timer_fd, deadline_fd, signal_fd;
    struct loop_handler timer, signals;
    void (*on_tick)(void *context);
    void (*on_deadline)(void *context); /* NULL if no deadline is ever set */
    void (*on_signal)(void *context, const struct signalfd_siginfo *signal);
    void *context;
};

/*
 * Set the last four fields first. From here on SIGINT, SIGTERM, SIGHUP, SIGQUIT and SIGCHLD
 * arrive at `on_signal`, and no longer interrupt.
 */
bool loop_open(struct loop *loop, struct error *error);
/* The handler must stay in place while the descriptor is watched. */
void loop_watch(struct loop *loop, int fd, struct loop_handler *handler);
void loop_unwatch(struct loop *loop, int fd);
/* Calls the handler once, when `fd` can be written to. */
void loop_await_writable(struct loop *loop, int fd, struct loop_handler *handler);
/* Ticks after `first_ns` and then every `interval_ns`; a `first_ns` of 0 stops it. */
void loop_set_timer(struct loop *loop, uint64_t first_ns, uint64_t interval_ns);
/* Calls `on_deadline` once, after that time; 0 cancels it. */
void loop_set_deadline(struct loop *loop, uint64_t after_ns);
/* Handles the signals that are pending, without waiting. */
void loop_take_signals(struct loop *loop);
/* Waits for one event, and handles it. */
void loop_step(struct loop *loop);
void loop_close(struct loop *loop);

/* Whether it is one of the signals that ask a program to end. */
bool loop_is_termination(const struct signalfd_siginfo *signal);

#endif
