/* The dashboard, as the live and replay commands drive it. */
#ifndef PPTOP_CLI_DASHBOARD_H
#define PPTOP_CLI_DASHBOARD_H

#include "cli/screen/dashboard_host.h"
#include "cli/session/loop.h"
#include "core/rows/table.h"
#include "io/wall_clock.h"
#include "ui/playback.h"

/* Whatever it points to must outlive the dashboard. */
struct dashboard_request {
    struct dashboard_host host;
    struct loop *loop; /* open */
    /* Gives the catalog, the notices and the first tab: `columns`, and `view` if there is one. */
    const struct selection *selection;
    const struct model *model;
    const char *title;              /* NULL for the name and pid of the first process */
    const char *source;             /* the backend's name, or the recording's */
    const struct wall_clock *clock; /* may be NULL */
    uint64_t interval_ns;
    enum row_kind by;
    bool active_only, mouse;
    bool samples_unasked;
    bool is_flat; /* processes are a folded list, as in top */
    bool saves_cmdline;
    struct playback *playback; /* NULL when live */
};

/* --mouse. Takes a `bool`. */
extern const struct option_spec dashboard_options[];

struct dashboard;

/* Whether pptop is in the foreground of a controlling terminal. */
bool dashboard_possible(void);
/* Takes over the terminal, and serves its keys and signals from the loop. */
struct dashboard *dashboard_open(const struct dashboard_request *request, struct error *error);
/* For launch_request: puts the output pane in place of each stream that is the terminal. */
void dashboard_streams(const struct dashboard *dashboard, int streams[3]);
/* Takes the model's latest interval, and frees it in time; never before the next is added. */
void dashboard_add(struct dashboard *dashboard, struct interval *interval);
/* Call it after adding. Calls that come within 40 ms are merged. */
void dashboard_draw(struct dashboard *dashboard);
/* Frees all intervals, after which their model may be freed. The next come from `model`. */
void dashboard_reset(struct dashboard *dashboard, const struct model *model);
/* Shows it until the next key. */
void dashboard_alert(struct dashboard *dashboard, const char *text);
enum row_kind dashboard_grouping(const struct dashboard *dashboard);
/* Whether the notice with that index has been on the screen. */
bool dashboard_has_shown(const struct dashboard *dashboard, size_t notice);
/* Live: nothing more will be added. Shows the totals under `reason`: "exited". */
void dashboard_finish(struct dashboard *dashboard, const char *reason, bool program_runs);
/*
 * Restores the terminal, prints what a launched program wrote, and frees all intervals. Takes NULL.
 * Returns the newest interval instead of freeing it, or NULL if there is none.
 */
struct interval *dashboard_close(struct dashboard *dashboard);

#endif
