/* The interface of a pane, and the functions that lay out, draw and send keys to all of them. */
#ifndef PPTOP_UI_PANE_H
#define PPTOP_UI_PANE_H

#include "ui/dashboard_state.h"

struct pane {
    const struct pane_ops *ops;
    struct dashboard_state *dash;
    struct box box;      /* without height while the pane is hidden */
    struct pane *opener; /* had the focus before it; or NULL */
    void *data;          /* its own: `data_size` bytes, zero at first */
};

enum pane_place { PANE_BODY, PANE_TOP, PANE_BOTTOM };

/* `draw` is required, and `prompt` for a pane that takes the focus. */
struct pane_ops {
    enum pane_place place;
    bool covers; /* while it has the focus, it is the only pane of the body */
    const struct binding *keys;
    const struct binding *focus_keys; /* go before all others while it has the focus */
    const char *title;                /* of those in the help */
    size_t data_size;

    /* Brings the pane up to date, and returns the lines that it wants of `room`. */
    int (*measure)(struct pane *pane, struct box room);
    void (*draw)(struct pane *pane);
    /* Gets its own keys and the clicks in its box; while it has the focus, all input. */
    struct command (*key)(struct pane *pane, struct input input);
    /* Writes the footer while it has the focus. */
    void (*prompt)(struct pane *pane, struct pen *pen);
    /* Frees what `data` points to. */
    void (*close)(struct pane *pane);
};

void panes_open(struct dashboard_state *dash);
/* Input and drawing need this after any change. */
void panes_measure(struct dashboard_state *dash);
void panes_draw(struct dashboard_state *dash);
/* Returns what the caller has to do. */
struct command panes_input(struct dashboard_state *dash, struct input input);
void panes_close(struct dashboard_state *dash);

/*
 * Gives the pane the focus, or gives that back at the pane's own key, Esc or q. Returns whether it
 * did either.
 */
bool pane_toggle(struct pane *pane, struct input input);
/* As many hints as fit: for the `focus_keys` of the pane that has the focus, or else for all keys.
 */
void panes_draw_hints(const struct dashboard_state *dash, struct pen *pen);
/* The prompt of a pane that only scrolls. */
void pane_prompt_scroll(struct pane *pane, struct pen *pen);

/* Whether a key is for the help or for moving in time, which work over a pane that has the focus.
 */
static inline bool pane_passes_on(struct input input)
{
    return input.binding > 0 && input.binding < 0x80 && strchr("? +]}", input.binding);
}

static inline bool pane_has_focus(const struct pane *pane)
{
    return pane->dash->focus == pane;
}

static inline struct pen pane_line(const struct pane *pane, int line)
{
    return pen_at(pane->dash->canvas, pane->box, line);
}

#endif
