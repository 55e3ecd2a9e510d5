#include "cli/screen/terminal.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGABRT, SIGBUS,  SIGFPE,  SIGILL, SIGSEGV,
                                    SIGSYS,  SIGUSR1, SIGUSR2, SIGXCPU};

/* For the handler of fatal signals. */
static struct {
    const struct terminal *terminal;
    int pid;
    struct sigaction before[COUNT_OF(fatal_signals)];
} guard;

bool terminal_is(int fd)
{
    return tcgetsid(fd) == getsid(0);
}

bool terminal_in_foreground(void)
{
    int fd = open("/dev/tty", O_RDWR | O_CLOEXEC);
    bool foreground = fd >= 0 && tcgetpgrp(fd) == getpgrp();

    if (fd >= 0)
        close(fd);
    return foreground;
}

void terminal_restore(const struct terminal_backup *backup)
{
    if (write(backup->fd, backup->restore_bytes, strlen(backup->restore_bytes)) >= 0)
        tcsetattr(backup->fd, TCSANOW, &backup->before);
}

/* Safe in a signal handler. */
static void terminal_report_restored(const struct terminal_backup *backup)
{
    if (backup->restored_fd >= 0 && write(backup->restored_fd, "", 1) >= 0)
        close(backup->restored_fd);
}

static void release_fatal_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &guard.before[i], NULL);
}

static void on_fatal_signal(int number)
{
    if (getpid() == guard.pid && !guard.terminal->away)
        terminal_restore(&guard.terminal->backup);
    if (getpid() == guard.pid)
        terminal_report_restored(&guard.terminal->backup);
    release_fatal_signals();
    raise(number);
}

static void catch_fatal_signals(const struct terminal *terminal)
{
    guard.terminal = terminal;
    guard.pid = getpid();
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &guard.before[i]);
        if (guard.before[i].sa_handler != SIG_IGN)
            signal(fatal_signals[i], on_fatal_signal);
    }
}

static void fit_size(struct terminal *terminal)
{
    struct winsize size = {0};

    ioctl(terminal->backup.fd, TIOCGWINSZ, &size);
    screen_resize(&terminal->display, size.ws_col, size.ws_row);
}

/* Later ones are the terminal's own, which also reach a program that pptop may not signal. */
static void interrupt(struct terminal *terminal)
{
    struct terminal_backup *backup = &terminal->backup;

    terminal->before_interrupt(terminal->context);
    kill(0, SIGINT);
    backup->during.c_cc[VINTR] = backup->before.c_cc[VINTR];
    tcsetattr(backup->fd, TCSANOW, &backup->during);
    screen_keep_modes();
}

static void keys_ready(void *context)
{
    enum { KEYS_MAX = 256 };
    struct terminal *terminal = context;
    struct pollfd state = {.fd = terminal->backup.fd};

    if (poll(&state, 1, 0) > 0) {
        loop_unwatch(terminal->loop, state.fd);
        terminal->lost = true;
        terminal->on_loss(terminal->context);
        return;
    }
    struct input input;
    for (int keys = 0; keys < KEYS_MAX && (input = screen_read()).key; keys++) {
        if (input.key == INPUT_REPAINT)
            fit_size(terminal);
        else if (terminal->before_interrupt && input.key == terminal->backup.before.c_cc[VINTR])
            interrupt(terminal);
        else
            terminal->on_input(terminal->context, input);
    }
    terminal->on_change(terminal->context);
}

static sigset_t own_signals(void)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGTSTP);
    sigaddset(&set, SIGWINCH);
    sigaddset(&set, SIGCONT);
    return set;
}

/* Never called. Finding no handler, ncurses would ignore SIGTSTP while it draws, and lose it. */
static void on_stop(int number)
{
    (void)number;
}

/* Unlike SIGSTOP, SIGTSTP does not stop a process that no shell would wake again. */
static void suspend(void)
{
    sigset_t stop;

    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &stop, NULL);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    signal(SIGTSTP, on_stop);
}

static void signal_ready(void *context)
{
    struct terminal *terminal = context;
    struct signalfd_siginfo signal;

    if (read(terminal->signal_fd, &signal, sizeof signal) != sizeof signal || terminal->lost)
        return;
    if (signal.ssi_signo != SIGWINCH && !terminal->away) {
        loop_unwatch(terminal->loop, terminal->backup.fd);
        terminal->away = true;
        screen_leave();
    }
    if (signal.ssi_signo == SIGTSTP)
        suspend();
    if (!terminal->away)
        fit_size(terminal);
    terminal->on_change(terminal->context);
}

struct canvas *terminal_canvas(struct terminal *terminal)
{
    /* In the background, drawing would stop pptop, and a launched program with it. */
    if (terminal->away && tcgetpgrp(terminal->backup.fd) == getpgrp()) {
        terminal->away = false;
        loop_watch(terminal->loop, terminal->backup.fd, &terminal->keys);
        fit_size(terminal);
    }
    return terminal->away || terminal->lost ? NULL : &terminal->display.canvas;
}

bool terminal_open(struct terminal *terminal, struct loop *loop, bool mouse, struct error *error)
{
    const sigset_t signals = own_signals();
    struct terminal_backup *backup = &terminal->backup;
    struct termios modes;

    backup->restored_fd = -1;
    terminal->file = fopen("/dev/tty", "r+e");
    terminal->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (!terminal->file || terminal->signal_fd < 0)
        return error_set(error, ERROR_SYSTEM, "cannot open the terminal: %s; use -b for plain text",
                         strerror(errno));
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGTSTP, on_stop);
    /* The shell may take the terminal as soon as a launched program stops; it is restored anyway.
     */
    signal(SIGTTOU, SIG_IGN);
    backup->fd = fileno(terminal->file);
    tcgetattr(backup->fd, &backup->before);
    if (!screen_open(&terminal->display, terminal->file, mouse, error))
        return false;
    /* A stray Ctrl-S would block the drawing, and with it the sampling. */
    tcgetattr(backup->fd, &modes);
    modes.c_iflag &= ~IXON;
    if (terminal->before_interrupt)
        modes.c_cc[VINTR] = _POSIX_VDISABLE;
    tcsetattr(backup->fd, TCSANOW, &modes);
    screen_keep_modes();
    backup->during = modes;
    backup->restore_bytes = terminal->display.restore_bytes;
    catch_fatal_signals(terminal);
    terminal->loop = loop;
    terminal->keys = (struct loop_handler){keys_ready, terminal};
    terminal->signals = (struct loop_handler){signal_ready, terminal};
    loop_watch(loop, backup->fd, &terminal->keys);
    loop_watch(loop, terminal->signal_fd, &terminal->signals);
    return true;
}

void terminal_leave(struct terminal *terminal)
{
    const sigset_t signals = own_signals();

    if (!terminal->loop)
        return;
    loop_unwatch(terminal->loop, terminal->backup.fd);
    loop_unwatch(terminal->loop, terminal->signal_fd);
    terminal->loop = NULL;
    screen_close(&terminal->display);
    release_fatal_signals();
    signal(SIGTSTP, SIG_DFL);
    signal(SIGWINCH, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}

void terminal_close(struct terminal *terminal)
{
    terminal_leave(terminal);
    terminal_report_restored(&terminal->backup);
    if (terminal->file)
        fclose(terminal->file);
    if (terminal->signal_fd > 0)
        close(terminal->signal_fd);
}
