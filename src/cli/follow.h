/* The options that say how a target is followed. */
#ifndef PPTOP_CLI_FOLLOW_H
#define PPTOP_CLI_FOLLOW_H

#include "cli/options.h"
#include "collect/sampler.h"

/* Takes a `struct follow`. */
extern const struct option_spec follow_options[];

#endif
