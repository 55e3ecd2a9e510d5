/* The data that the panes share. */
#ifndef PPTOP_UI_DASHBOARD_STATE_H
#define PPTOP_UI_DASHBOARD_STATE_H

#include "ui/detail_stats.h"
#include "ui/menu.h"
#include "ui/playback.h"
#include "ui/table_fields.h"
#include "ui/table_view.h"
#include "ui/transcript.h"

struct tab {
    char name[CATALOG_NAME_MAX];
    const struct view *view; /* NULL if no view is among its columns */
    struct columns *columns; /* NULL until it is first opened */
    bool regions;
    bool is_empty; /* none of its view's columns has values here */
    int x, width;  /* as last drawn */
};

/* What is sampled only while a pane wants it. */
struct sampling_wanted {
    bool stacks, waits;
};

enum notice_state { NOTICE_NEW, NOTICE_SHOWN, NOTICE_DISMISSED };

/* Start from all zeroes, and set the first part. The current tab must have columns. */
struct dashboard_state {
    struct canvas *canvas;
    const struct model *model;
    const struct notices *notices;
    const struct playback *playback; /* NULL when live */
    enum situation situation;
    char title[TASK_NAME_MAX + 32]; /* empty for the first process's name and pid */
    const char *source;
    bool saves_cmdline;   /* snapshots have that column */
    bool samples_unasked; /* waits, for the findings of a small target */
    bool lacks_pmu;       /* live, and no hardware event can be counted */
    uint64_t interval_ns;
    double self_pct; /* pptop's own use of a processor; NAN if unknown */
    struct {
        struct tab *items;
        size_t count, capacity;
    } tabs;

    char ended[128];      /* why nothing more is measured; or empty */
    char time_of_day[32]; /* at the end of the interval shown; empty if it is not known */
    bool program_runs;    /* a launched one */
    char message[512];    /* takes the place of the footer until the next key */
    bool message_is_error;
    bool had_input;
    enum notice_state notice_states[NOTICES_MAX];
    size_t notices_skipped;    /* those that had come before the last Esc */
    char stacks_refused[1024]; /* why stacks cannot be sampled, and the remedy; or empty */
    struct history history;
    unsigned resets; /* times that the history was emptied */
    struct transcript output;
    struct menu picker;
    struct settings settings;

    struct pane *panes; /* made by panes_open; ends with all zeroes */
    struct pane *focus; /* it gets every key; NULL while keys go by their bindings */

    /* Made by panes_measure. */
    struct sampling_wanted wanted;
    struct table_view table;
    struct fields fields;
    struct detail_stats stats;
};

/* Valid until the next is added. */
struct tab *dash_add_tab(struct dashboard_state *dash, const char *name);
/* After the current tab, or its columns, have changed. */
void dash_columns_changed(struct dashboard_state *dash);
/* Takes over the model's latest interval. */
void dash_add(struct dashboard_state *dash, struct interval *interval);
/* Returns the newest interval, and frees the rest. A pause goes on at the next that is added. */
struct interval *dash_reset(struct dashboard_state *dash);
/* The current view's; NULL if it has none, or if one of its parts is not among the columns. */
const struct view_bar *dash_bar(const struct dashboard_state *dash);
void dash_say(struct dashboard_state *dash, bool is_error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Leaves the tabs' columns to the caller. */
void dash_free(struct dashboard_state *dash);

static inline struct columns *dash_columns(const struct dashboard_state *dash)
{
    return dash->tabs.items[dash->settings.tab].columns;
}

/* NULL before the first. */
static inline const struct interval *dash_interval(const struct dashboard_state *dash)
{
    return dash->history.count ? dash->history.items[dash->settings.shown] : NULL;
}

/* NULL before the first interval. */
static inline const struct row *dash_selected(const struct dashboard_state *dash)
{
    return dash->table.count ? dash->table.items[dash->settings.cursor].row : NULL;
}

/* A row's history always shows rates, not totals. */
static inline struct track dash_track(const struct dashboard_state *dash, const struct row *row)
{
    return (struct track){&dash->history, dash->model, row,
                          dash->settings.rate == RATE_CPU ? RATE_CPU : RATE_WALL};
}

#endif
