/* A profile's call tree as a flame graph, with the outermost function at the top. */
#ifndef PPTOP_UI_FLAME_GRAPH_H
#define PPTOP_UI_FLAME_GRAPH_H

#include "core/why/profile.h"
#include "ui/canvas.h"
#include "ui/keys.h"

/* Start from all zeroes. */
struct flame_graph {
    struct call_tree tree;
    uint32_t selected,
        zoomed;  /* nodes; the second fills the width, and has the first in it or above it */
    bool pinned; /* the user has chosen; until then the hottest stack is selected */
    int top;     /* the depth on the first line */
};

/* After the profile has changed. The selection and the zoom stay on their stacks. */
void flame_graph_load(struct flame_graph *graph, const struct profile *profile);
/* Highlights the functions that match the query, unless it is empty. */
void flame_graph_draw(struct flame_graph *graph, const struct profile *profile, const char *query,
                      struct canvas *canvas, struct box box);
/* The arrows move, Enter zooms in, and Backspace out. */
void flame_graph_key(struct flame_graph *graph, int key);
void flame_graph_free(struct flame_graph *graph);

#endif
