/* The options that say how stacks are sampled and named. */
#ifndef PPTOP_CLI_SESSION_STACK_OPTIONS_H
#define PPTOP_CLI_SESSION_STACK_OPTIONS_H

#include "cli/options.h"
#include "collect/stacks/sampler.h"

struct stack_settings {
    bool wanted;      /* sample from start to end, and keep the samples in a recording */
    bool is_optional; /* where that cannot be done, say so and go on */
    struct sampler_options sampler;
    struct unwinder_options unwinder;
};

/* All take a `struct stack_settings`: --stacks; -e and -c; and those of any sampling. */
extern const struct option_spec stacks_switch_options[], sampled_event_options[], stack_options[];

#endif
