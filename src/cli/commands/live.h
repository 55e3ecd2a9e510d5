/* The main command's state, shared by the files that parse it, run it and put it on the screen. */
#ifndef PPTOP_CLI_COMMANDS_LIVE_H
#define PPTOP_CLI_COMMANDS_LIVE_H

#include "cli/follow.h"
#include "cli/screen/dashboard.h"
#include "cli/session/outputs.h"
#include "cli/session/preview.h"
#include "core/text.h"

/* How soon the screen gets its first figures. */
#define PREVIEW_NS (100 * NS_PER_MS)

struct live {
    struct option_ids pids, tids;
    uint64_t interval_ns, count;
    struct follow follow;
    bool mouse, on_screen;
    char **program; /* NULL when attached */

    struct selection selection;
    struct outputs outputs;
    struct loop loop;
    struct launch launch;
    struct monitor *monitor; /* NULL once measuring has stopped */
    struct model model;
    struct interval *latest; /* the dashboard's, while there is one */
    size_t notices_printed;
    int terminations; /* signals that asked pptop alone to end */
    int program_status;
    bool failed;
    struct error failure;

    struct dashboard *dashboard;
    struct preview preview;
    bool wants_preview, marked;
    bool ending;  /* the user has asked for the end, so the totals need not stay up */
    bool leaving; /* the dashboard is to be closed */
};

/* Also decides whether there is a screen. */
bool live_parse(struct live *live, int argc, char **argv, struct error *error);

/* Wants the events that are counted whatever the columns are. */
bool live_want_unseen(struct live *live, struct error *error);
/* Ends the current interval. */
void live_sample(struct live *live, bool is_last);

bool live_open_screen(struct live *live, struct error *error);

#endif
