#include "cli/bench/window.h"

#include "core/memory.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static bool take_delay(void *field, const char *value, struct error *error)
{
    uint64_t *ns = field;

    *ns = strcmp(value, "-1") == 0 ? DELAY_UNTIL_ENABLED : 0;
    return *ns || strcmp(value, "0") == 0 || text_to_duration(value, NS_PER_MS, ns) ||
           error_set(error, ERROR_USAGE,
                     "'%s' is not a time; write 250 (ms), 0.5s, or -1 to wait for --control",
                     value);
}

const struct option_spec window_options[] = {
    {'D', "delay", "TIME", take_delay, offsetof(struct window, delay_ns),
     .help = "start counting after TIME; -1 waits for --control"},
    {0, "control", "fifo:CTL[,ACK]", option_string, offsetof(struct window, control),
     .help = "read enable, disable and ping from CTL, and answer on ACK; fd:CTL[,ACK] names "
             "descriptors"},
    {0},
};

/* A FIFO is opened for writing too, so that it does not end when a writer closes it. */
static bool open_end(bool is_fifo, const char *name, int *fd, struct error *error)
{
    uint64_t number;
    struct stat status;

    if (is_fifo)
        *fd = open(name, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    else
        *fd = text_to_count(name, 0, INT_MAX, &number) ? (int)number : -1;
    bool is_open = *fd >= 0 && fstat(*fd, &status) == 0;
    if (is_open && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return true;
    if (!is_fifo)
        return error_set(error, ERROR_USAGE,
                         "--control: descriptor '%s' is no open pipe or socket; open it with "
                         "'exec {fd}<>FIFO'",
                         name);
    return error_set(error, ERROR_USAGE, "--control: %s: %s; make it with mkfifo", name,
                     is_open ? "not a FIFO" : strerror(errno));
}

bool window_open_control(struct window *window, struct error *error)
{
    if (!window->control)
        return window->delay_ns != DELAY_UNTIL_ENABLED ||
               error_set(error, ERROR_USAGE, "with -D -1 nothing is counted; add --control");
    bool is_fifo = strncmp(window->control, "fifo:", 5) == 0;
    if (!is_fifo && strncmp(window->control, "fd:", 3) != 0)
        return error_set(error, ERROR_USAGE,
                         "--control: write fifo:CTL[,ACK] or fd:CTL[,ACK], not '%s'",
                         window->control);
    char *names = mem_string(strchr(window->control, ':') + 1), *ack = names;
    window->ack_fd = -1;
    bool ok = open_end(is_fifo, strsep(&ack, ","), &window->control_fd, error) &&
              (!ack || !*ack || open_end(is_fifo, ack, &window->ack_fd, error));
    free(names);
    return ok;
}

static void set_counting(struct window *window, bool counts)
{
    if (window->pause.is_on != counts)
        return;
    session_read(window->session);
    window->pause.is_on = !counts;
}

static void end_delay(void *context)
{
    struct window *window = context;
    struct session *session = window->session;

    set_counting(window, true);
    window->start_ns = window->pause.skipped_ns;
    if (session->monitor)
        loop_set_timer(&session->loop, session->interval_ns, session->interval_ns);
}

static void obey(struct window *window, const char *command)
{
    /* perf sends the NUL too, and programs read five bytes. */
    static const char ack[] = "ack\n";
    struct pollfd writable = {.fd = window->ack_fd, .events = POLLOUT};
    struct session *session = window->session;
    bool enables = strcmp(command, "enable") == 0;

    if (enables || strcmp(command, "disable") == 0) {
        set_counting(window, enables);
    } else if (strcmp(command, "ping") != 0 && !session->failed) {
        /* The counts would not be those that the sender meant. */
        session->failed = !error_set(&session->failure, ERROR_USAGE,
                                     "--control: '%s' is not known; send enable, disable or ping, "
                                     "which hold for all events",
                                     command);
    }
    if (poll(&writable, 1, 0) == 1)
        (void)!write(window->ack_fd, ack, sizeof ack);
}

static void read_commands(void *context)
{
    struct window *window = context;
    char bytes[256];
    ssize_t count = read(window->control_fd, bytes, sizeof bytes);

    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        loop_unwatch(&window->session->loop, window->control_fd);
    for (ssize_t i = 0; i <= count; i++) {
        /* As in perf, the end of a write also ends a command. */
        bool ends = i == count ? count < (ssize_t)sizeof bytes : !bytes[i] || bytes[i] == '\n';
        if (!ends && i < count && window->command_length + 1 < sizeof window->command)
            window->command[window->command_length++] = bytes[i];
        if (!ends)
            continue;
        window->command[window->command_length] = '\0';
        window->command_length = 0;
        const char *command = text_trim(window->command);
        if (*command)
            obey(window, command);
    }
}

static bool begin_run(void *context, struct error *error)
{
    struct window *window = context;

    (void)error;
    pause_free(&window->pause);
    window->pause.is_on = window->delay_ns != 0;
    window->start_ns = 0;
    if (window->delay_ns && window->delay_ns != DELAY_UNTIL_ENABLED) {
        loop_set_timer(&window->session->loop, 0, 0);
        loop_timer_set(&window->delay, window->delay_ns, 0);
    }
    return true;
}

static bool end_run(void *context, struct error *error)
{
    struct window *window = context;

    (void)error;
    loop_timer_set(&window->delay, 0, 0);
    window->missed_a_run |= window->pause.skipped_ns == window->pause.time_ns;
    if (window->missed_a_run)
        notices_add(&window->session->selection->notices,
                    "the run ended before counting was enabled; shorten -D, or send 'enable'");
    return true;
}

bool window_listen(struct window *window, struct session *session, struct error *error)
{
    if (!window_is_given(window))
        return true;
    if (waits_are_counted(session->chain->schema))
        return error_set(error, ERROR_USAGE,
                         "waits are sampled over whole runs; leave out -D and --control");
    window->session = session;
    session->pause = &window->pause;
    session_listen(session,
                   (struct listener){window, .begin = begin_run, .end = end_run, .discards = true});
    window->commands = (struct loop_handler){read_commands, window};
    if (window->control)
        loop_watch(&session->loop, window->control_fd, &window->commands);
    window->delay.expired = (struct loop_handler){end_delay, window};
    return loop_timer_open(&session->loop, &window->delay, error);
}

void window_close(struct window *window)
{
    if (window->session)
        loop_timer_close(&window->session->loop, &window->delay);
    pause_free(&window->pause);
}
