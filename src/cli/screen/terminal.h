/* The controlling terminal while pptop draws on it: keys, resizing, suspension, loss and crashes.
 */
#ifndef PPTOP_CLI_TERMINAL_H
#define PPTOP_CLI_TERMINAL_H

#include "cli/session/loop.h"
#include "ui/screen.h"

#include <termios.h>

/* What is needed to restore the terminal without curses. */
struct terminal_backup {
    int fd;
    struct termios before, during;
    const char *restore_bytes;
    int restored_fd; /* a byte written here tells the guard that the terminal is restored; or -1 */
};

/* Start from all zeroes, and set the first part. It must stay in place while it is open. */
struct terminal {
    void (*on_input)(void *context, struct input input);
    void (*on_change)(void *context); /* after input or a resize: time to draw */
    void (*on_loss)(void *context);
    /* If set, the first Ctrl-C is read as a key, and this is called before SIGINT is sent. */
    void (*before_interrupt)(void *context);
    void *context;

    struct loop *loop;
    FILE *file;
    int signal_fd;
    struct loop_handler keys, signals;
    struct terminal_backup backup;
    struct display display;
    bool away, lost;
};

/* Whether `fd` is the controlling terminal. */
bool terminal_is(int fd);
bool terminal_in_foreground(void);
bool terminal_open(struct terminal *terminal, struct loop *loop, bool mouse, struct error *error);
/* The canvas to paint on; NULL while the terminal is someone else's, or lost. */
struct canvas *terminal_canvas(struct terminal *terminal);
/* Safe in a signal handler. */
void terminal_restore(const struct terminal_backup *backup);
/* Ends the drawing; `file` stays open for text. */
void terminal_leave(struct terminal *terminal);
void terminal_close(struct terminal *terminal);

#endif
