/* An open recording, with the columns that the file and the options give it. */
#ifndef PPTOP_CLI_REPLAY_REPLAY_INPUT_H
#define PPTOP_CLI_REPLAY_REPLAY_INPUT_H

#include "cli/selection.h"
#include "io/recording/player.h"

struct replay_input {
    struct selection selection;
    struct player player;
    size_t notices_printed;
};

/* `options` has only its first part filled. NULL after an error. */
struct replay_input *replay_input_open(const char *path, const struct selection *options,
                                       bool with_index, struct error *error);
/* Those of a view's columns that were recorded; NULL after an error. */
struct columns *replay_input_view(struct replay_input *input, const struct view *view,
                                  struct error *error);
/* Whether an event or a metric, named as in a view, has its readings in the file. */
bool replay_input_has(struct replay_input *input, const char *name, struct error *error);
/* Takes NULL. */
void replay_input_close(struct replay_input *input);

#endif
