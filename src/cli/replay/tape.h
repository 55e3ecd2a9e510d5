/* An open recording, with the columns that the file and the options give it. */
#ifndef PPTOP_CLI_TAPE_H
#define PPTOP_CLI_TAPE_H

#include "cli/selection.h"
#include "io/recording/player.h"

struct tape {
    struct selection selection;
    struct player player;
    size_t notices_printed;
};

/* `options` has only its first part filled. NULL after an error. */
struct tape *tape_open(const char *path, const struct selection *options, bool with_index,
                       struct error *error);
/* Those of a view's columns that were recorded; NULL after an error. */
struct columns *tape_view(struct tape *tape, const struct view *view, struct error *error);
/* Whether an event or a metric, named as in a view, has its readings in the file. */
bool tape_has(struct tape *tape, const char *name, struct error *error);
/* Takes NULL. */
void tape_close(struct tape *tape);

#endif
