/* The dashboard as a listener of a live session, and what its keys do to that session. */
#ifndef PPTOP_CLI_SCREEN_LIVE_SCREEN_H
#define PPTOP_CLI_SCREEN_LIVE_SCREEN_H

#include "cli/screen/dashboard.h"
#include "cli/session/session.h"

/* Start from all zeroes. It must stay in place. */
struct live_screen {
    struct session *session;
    struct session_screen hooks;
    struct dashboard *dashboard;
    struct model preview; /* the dashboard's model before the first interval */
    bool has_preview, failure_shown, end_shown, program_ran;
    bool ending;  /* the user has asked for the end, so the totals need not stay up */
    bool leaving; /* the dashboard is to be closed */
};

/* Call it after session_open. */
bool live_screen_open(struct live_screen *screen, struct session *session, bool mouse,
                      struct error *error);
/* Restores the terminal, if it has not been yet, and prints the messages that were held back. */
void live_screen_close(struct live_screen *screen);

#endif
