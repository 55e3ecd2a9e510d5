/* A searchable list to choose from: events and metrics, or processes. */
#ifndef PPTOP_UI_MENU_H
#define PPTOP_UI_MENU_H

#include "ui/canvas.h"
#include "ui/keys.h"

enum { MENU_FRAME_LINES = 4 }; /* around the choices: the query, headings and so on */

struct choice {
    char *name, *kind, *help; /* for a process: its name, its user and its command line */
    /* An event or metric. */
    bool checked;
    char *why_not; /* why it cannot be counted, or NULL */
    /* A process. */
    int pid, threads;
    double cpu_pct; /* NAN until it is known */
};

/* Start from all zeroes. */
struct menu {
    struct choice *items;
    size_t count, capacity;
    struct {
        struct choice **items;
        size_t count, capacity;
    } matches;
    char query[QUERY_MAX];
    int cursor, top, page;
};

/* Copies the strings. Call menu_search after the last. */
struct choice *menu_add(struct menu *menu, const char *name, const char *kind, const char *help);
/* Finds the choices that hold every word of the query, the likeliest first. */
void menu_search(struct menu *menu);
/* Types or moves, if it is such a key. */
void menu_key(struct menu *menu, int key);
/* NULL if nothing matches. */
struct choice *menu_current(const struct menu *menu);
/* Scrolls the cursor into a page of that many lines. */
void menu_fit(struct menu *menu, int page);
void menu_draw_query(struct pen pen, const struct menu *menu, const char *nouns);
/* The choice on a line of the page, or NULL. It highlights the pen's line if that is the current
 * one. */
const struct choice *menu_start_line(const struct menu *menu, int line, struct pen *pen);
/* Draws a menu of processes on the whole canvas. */
void menu_draw_processes(struct menu *menu, struct canvas *canvas);
void choice_free(struct choice *choice);
/* Drops the choices, and keeps the query. */
void menu_empty(struct menu *menu);

#endif
