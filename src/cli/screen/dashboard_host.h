/* What the dashboard asks of the command that runs it. */
#ifndef PPTOP_CLI_SCREEN_DASHBOARD_HOST_H
#define PPTOP_CLI_SCREEN_DASHBOARD_HOST_H

#include "cli/selection.h"

/*
 * Each is called from loop_step, and the screen is drawn after it.
 * They may add intervals and reset the dashboard, but not close it.
 */
struct dashboard_host {
    void *context;
    /* The user has left, or the terminal is lost. */
    void (*quit)(void *context);
    /* Makes a view's columns, which the dashboard frees; NULL on an error. */
    struct columns *(*make_columns)(void *context, const struct view *view, struct error *error);
    /* Whether none of a view's columns would have values. May be NULL. */
    bool (*is_empty)(void *context, const struct view *view);
    /* For the picker, which adds the catalog's metrics by itself. */
    void (*list_events)(void *context, event_visitor *visit, void *visitor_context);
    /* Whether an event or metric, named as in a view, would have values; if not, why. */
    bool (*can_count)(void *context, const char *name, struct error *error);

    /* Live only. */
    void (*count_columns)(void *context, const struct columns *columns);
    /* On an error, sampling stays off. */
    bool (*sample_stacks)(void *context, bool on, struct error *error);
    void (*set_interval)(void *context, uint64_t interval_ns);
    void (*mark)(void *context);
    void (*end_program)(void *context, int signal); /* NULL unless one was launched */

    /* Replay only. The dashboard has changed `playing` or `speed` before it calls `pace`. */
    void (*pace)(void *context);
    /* Add the next interval, if there is one. */
    void (*step)(void *context);
    /*
     * Reset, and add intervals up to the first that ends at or after `time_ns`, or the last. Those
     * added before that one fill the sparklines and statistics: a hundred or so are enough.
     */
    void (*seek)(void *context, uint64_t time_ns);
};

#endif
