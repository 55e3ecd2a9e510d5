/* The dashboard's tabs, and the picker that changes their columns. */
#ifndef PPTOP_CLI_TABS_H
#define PPTOP_CLI_TABS_H

#include "cli/screen/dashboard_host.h"
#include "ui/dashboard_state.h"

struct tabs {
    struct dashboard_state *dash;
    const struct dashboard_host *host;
    const struct selection *selection; /* its columns are borrowed; all others are owned */
    struct columns *counted;           /* as last given to the host, or NULL */
};

/* One for the user's own columns, if there are any, one for each view, and one for regions. */
void tabs_init(struct tabs *tabs);
void tabs_open(struct tabs *tabs, int index);
/* Has the host count the current columns, and the waits if a pane wants them. */
void tabs_count(struct tabs *tabs);
void tabs_open_picker(struct tabs *tabs);
/* Finds out whether the choices in sight can be counted; all of them would take too long. */
void tabs_check_picker(struct tabs *tabs);
/* Adds the picker's choice to the current tab, or removes it. */
void tabs_toggle(struct tabs *tabs);
void tabs_free(struct tabs *tabs);

#endif
