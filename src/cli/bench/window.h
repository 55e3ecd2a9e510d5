/* The part of each run that is counted: after -D, and between the commands of --control. */
#ifndef PPTOP_CLI_BENCH_WINDOW_H
#define PPTOP_CLI_BENCH_WINDOW_H

#include "cli/session/session.h"

#define DELAY_UNTIL_ENABLED UINT64_MAX

/* Start from all zeroes, and let the options fill the first part. It must stay in place. */
struct window {
    uint64_t delay_ns;
    const char *control;

    uint64_t start_ns; /* when the delay ended in the run under way; or 0 */
    bool missed_a_run; /* one ended before counting was enabled */
    struct pause pause;
    struct session *session;
    struct loop_timer delay;
    struct loop_handler commands;
    int control_fd, ack_fd; /* the second is -1 if there is none */
    char command[64];
    size_t command_length;
};

/* Takes a `struct window`. */
extern const struct option_spec window_options[];

static inline bool window_is_given(const struct window *window)
{
    return window->delay_ns || window->control;
}

/* Call it before pptop opens any descriptor, which might get a number that --control names. */
bool window_open_control(struct window *window, struct error *error);
/* After session_open. Does nothing unless the window is given. */
bool window_listen(struct window *window, struct session *session, struct error *error);
void window_close(struct window *window);

#endif
