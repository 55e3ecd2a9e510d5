/*
 * An early look for the screen alone. Its frame is merged into the next, so that the first interval
 * is as long as the others.
 */
#ifndef PPTOP_CLI_SESSION_PREVIEW_H
#define PPTOP_CLI_SESSION_PREVIEW_H

#include "core/rows/model.h"

/* Start from all zeroes. */
struct preview {
    struct model model;
    struct frame frame;
    bool taken;
};

/* Returns an interval of the preview's own model. */
struct interval *preview_take(struct preview *preview, const struct schema *schema,
                              const struct frame *frame);
/* The frame that would have come without the early look; valid until the preview is freed. */
struct frame *preview_merge(struct preview *preview, const struct frame *next);
/* Free its interval first. */
void preview_free(struct preview *preview);

#endif
