/* The terminal, through curses. There can be one at a time. */
#ifndef PPTOP_UI_SCREEN_H
#define PPTOP_UI_SCREEN_H

#include "core/error.h"
#include "ui/canvas.h"
#include "ui/keys.h"

#include <stdio.h>

#define FALLBACK_TERMINAL "xterm"

/* Start from all zeroes. Paint on `canvas`, and then show it. */
struct display {
    struct canvas canvas, shown;
    void *screen;
    bool colour, mouse;
    const char
        *unknown_terminal;   /* a TERM that terminfo lacks, drawn as FALLBACK_TERMINAL; or NULL */
    char restore_bytes[128]; /* restore the terminal without curses */
};

bool screen_open(struct display *display, FILE *terminal, bool mouse, struct error *error);
/* The next screen_show draws every cell. */
void screen_resize(struct display *display, int width, int height);
/* Takes the terminal again if it was left. */
void screen_show(struct display *display);
/* INPUT_NONE once no more is waiting. */
struct input screen_read(void);
/* Makes the current terminal modes the ones that curses draws in. */
void screen_keep_modes(void);
/* Restores the terminal until the next screen_show. */
void screen_leave(void);
void screen_close(struct display *display);

#endif
