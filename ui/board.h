/* All that the dashboard shows, apart from the terminal: keys go in, and a canvas comes out. */
#ifndef PPTOP_UI_BOARD_H
#define PPTOP_UI_BOARD_H

#include "ui/figures.h"
#include "ui/layout.h"
#include "ui/menu.h"
#include "ui/playback.h"
#include "ui/sheet.h"
#include "ui/transcript.h"

struct tab {
    char name[CATALOG_NAME_MAX];
    const struct view *view; /* NULL for the user's own columns, and for regions */
    struct columns *columns; /* NULL until it is first opened */
    bool regions;
    int x, width; /* as last painted */
};

/* Start from all zeroes, and set the first part. The current tab must have columns. */
struct board {
    const struct model *model;
    const struct notices *notices;
    const struct playback *playback; /* NULL when live */
    enum situation situation;
    char title[TASK_NAME_MAX + 32]; /* empty for the first process's name and pid */
    const char *source;
    uint64_t interval_ns;
    double self_pct; /* pptop's own use of a processor; NAN if unknown */
    struct {
        struct tab *items;
        size_t count, capacity;
    } tabs;

    char ended[128];   /* why nothing more is measured; or empty */
    bool program_runs; /* a launched one */
    char message[512]; /* takes the place of the footer until the next key */
    bool message_is_error;
    struct history history;
    struct transcript output;
    struct menu picker;
    struct state state;

    /* Made by board_prepare. */
    struct sheet sheet;
    struct figures figures;
    struct panes panes;
    struct fields fields;
    int name_width; /* only ever grows, so that the columns stand still */
    int help_lines;
};

/* Valid until the next is added. */
struct tab *board_add_tab(struct board *board, const char *name);
/* After the current tab, or its columns, have changed. */
void board_columns_changed(struct board *board);
/* Takes over the model's latest interval. */
void board_add(struct board *board, struct interval *interval);
/* Returns the newest interval, and frees the rest. A pause goes on at the next that is added. */
struct interval *board_reset(struct board *board);
void board_add_output(struct board *board, const char *bytes, size_t size);
void board_say(struct board *board, bool is_error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Brings the sheet and the layout up to date. Input and painting need that after any change. */
void board_prepare(struct board *board, const struct canvas *canvas);
/* Returns what the caller has to do. */
struct command board_input(struct board *board, struct input input);
void board_paint(struct board *board, struct canvas *canvas);
/* Leaves the tabs' columns to the caller. */
void board_free(struct board *board);

static inline struct columns *board_columns(const struct board *board)
{
    return board->tabs.items[board->state.tab].columns;
}

/* NULL before the first. */
static inline const struct interval *board_interval(const struct board *board)
{
    return board->history.count ? board->history.items[board->state.shown] : NULL;
}

/* Through time, a row is always shown by rates. */
static inline struct track board_track(const struct board *board, const struct row *row)
{
    return (struct track){&board->history, board->model, row,
                          board->state.rate == RATE_CPU ? RATE_CPU : RATE_WALL};
}

#endif
