/* The terminal that a launched program gets in place of the one with the dashboard on it. */
#ifndef PPTOP_CLI_CAPTURE_H
#define PPTOP_CLI_CAPTURE_H

#include "cli/session/loop.h"
#include "ui/transcript.h"

#include <stdio.h>

/* All zeroes is a closed one. It must stay in place while it is open. */
struct capture {
    int master, slave;
    struct loop *loop;
    struct loop_handler handler;
    struct transcript *output;
    void (*on_output)(void *context); /* set both after opening */
    void *context;
};

/* A terminal rather than a pipe, so that the program buffers and colours as it would alone. */
bool capture_open(struct capture *capture, struct loop *loop, struct transcript *output,
                  int real_fd, struct error *error);
/* Takes what is waiting, up to a bound. */
void capture_drain(struct capture *capture);
/* Prints all that was kept, and closes it. */
void capture_close(struct capture *capture, FILE *terminal);

#endif
