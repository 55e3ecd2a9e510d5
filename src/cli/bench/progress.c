#include "cli/bench/progress.h"

#include "collect/clock.h"
#include "io/report/amount.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_CELLS = 16, WIDTH = 52 };

void progress_start(struct progress *progress, uint64_t total, bool shares_terminal)
{
    const char *terminal = getenv("TERM");
    struct winsize size = {0};

    *progress = (struct progress){.total = total, .start_ns = clock_now()};
    if (total > 1 && terminal && strcmp(terminal, "dumb") != 0 &&
        tcgetpgrp(STDERR_FILENO) == getpgrp() && ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 &&
        size.ws_col > WIDTH)
        progress->column = shares_terminal ? size.ws_col - WIDTH : 1;
}

/* The cursor goes back to where the program left it. */
static void draw(const struct progress *progress, const char *text)
{
    fprintf(stderr, "\0337\033[%dG\033[K%s\0338", progress->column, text);
}

/* The share of the whole that is done. With a budget, it may end sooner. */
static double share_done(const struct progress *progress, double done, double elapsed_ns)
{
    double share = done / (double)progress->total;

    return progress->budget_ns ? fmin(share, fmax(done / (double)progress->most,
                                                  elapsed_ns / (double)progress->budget_ns))
                               : share;
}

void progress_step(struct progress *progress, const char *stage)
{
    uint64_t now_ns = clock_now(), done = progress->done++;
    struct buffer text = {0};

    if (!progress->column || (done > 1 && now_ns - progress->drawn_ns < 50 * NS_PER_MS))
        return;
    progress->drawn_ns = now_ns;
    double elapsed_ns = (double)(now_ns - progress->start_ns);
    double share = fmin(share_done(progress, (double)done, elapsed_ns), 1);
    for (int cell = 0; cell < BAR_CELLS; cell++)
        buffer_text(&text,
                    cell < (int)(share * BAR_CELLS) ? unicode_or("█", "#") : unicode_or("░", "."));
    buffer_format(&text, " %s %" PRIu64, stage, done + 1);
    if (!progress->budget_ns)
        buffer_format(&text, "/%" PRIu64, progress->total);
    if (done > 0) {
        uint64_t left = (uint64_t)(elapsed_ns * (1 / share - 1) / NS_PER_S) + 1;
        buffer_format(&text, ", %s%" PRIu64 ":%02" PRIu64 " left",
                      progress->budget_ns ? "up to " : "", left / 60, left % 60);
    }
    draw(progress, buffer_string(&text));
    buffer_free(&text);
}

void progress_clear(struct progress *progress)
{
    if (progress->column && progress->drawn_ns)
        draw(progress, "");
    /* On a line of its own, only the echo of a Ctrl-C can have moved the cursor. */
    if (progress->column == 1 && progress->drawn_ns)
        fputc('\r', stderr);
    progress->drawn_ns = 0;
}
