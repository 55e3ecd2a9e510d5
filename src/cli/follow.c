#include "cli/follow.h"

#define FIELD(name) offsetof(struct follow, name)

const struct option_spec follow_options[] = {
    {0, "no-children", NULL, option_flag, FIELD(no_children), "do not follow child processes"},
    {0, "no-preload", NULL, option_flag, FIELD(no_preload), "do not inject libpptop into CMD"},
    {0},
};
