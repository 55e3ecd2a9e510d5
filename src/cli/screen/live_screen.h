/* The dashboard as a listener of a live session, and what its keys do to that session. */
#ifndef PPTOP_CLI_SCREEN_LIVE_SCREEN_H
#define PPTOP_CLI_SCREEN_LIVE_SCREEN_H

#include "cli/screen/dashboard.h"
#include "cli/session/session.h"

/* It must stay in place. */
struct live_screen {
    struct session *session;
    struct session_screen hooks;
    struct dashboard *dashboard;
    struct model model;
    struct frame held;       /* the readings since the screen's last interval */
    struct loop_timer timer; /* for the preview, and for intervals that are not the session's */
    uint64_t interval_ns;
    bool has_own_pace; /* the timer ends its intervals, as the session's must not change */
    bool has_preview;  /* the model has only an early look at the first interval */
    bool samples_stacks, marked, failure_shown, end_shown, program_ran;
    bool ending;  /* the user has asked for the end, so the totals need not stay up */
    bool leaving; /* the dashboard is to be closed */
};

/* Call it after session_open. */
bool live_screen_open(struct live_screen *screen, struct session *session, bool mouse,
                      struct error *error);
/* Restores the terminal, if it has not been yet, and prints the messages that were held back. */
void live_screen_close(struct live_screen *screen);

#endif
