/* The terminal, through curses. There can be one at a time. */
#ifndef PPTOP_UI_SCREEN_H
#define PPTOP_UI_SCREEN_H

#include "core/error.h"
#include "ui/canvas.h"
#include "ui/keys.h"

#include <stdio.h>

/* Start from all zeroes. Paint on `canvas`, and then show it. */
struct display {
    struct canvas canvas, shown;
    void *screen;
    bool colour, mouse;
    char farewell[128]; /* the bytes that give the terminal back */
};

bool screen_open(struct display *display, FILE *terminal, bool mouse, struct error *error);
/* Also makes the next showing start afresh. */
void screen_resize(struct display *display, int width, int height);
/* Takes the terminal again if it was left. */
void screen_show(struct display *display);
/* INPUT_NONE once no more is waiting. */
struct input screen_read(void);
/* Takes the terminal modes as they are now for those to draw in. */
void screen_keep_modes(void);
/* Gives the terminal back until the next showing. */
void screen_leave(void);
void screen_close(struct display *display);

#endif
