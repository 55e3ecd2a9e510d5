/* The plans of --multipass: one for each set of events that fits the PMU. */
#ifndef PPTOP_CLI_BENCH_MULTIPASS_H
#define PPTOP_CLI_BENCH_MULTIPASS_H

#include "cli/selection.h"

/* Its schema numbers the events as the selection's does, and wants only its own. */
struct pass {
    struct backend_chain chain;
    struct schema schema;
};

/* Adds to the columns the anchors that they lack and this machine counts. */
bool multipass_add_anchors(struct selection *selection, struct error *error);
/* Plans the passes and the selection itself, whose groups become what shares a pass. */
struct pass *multipass_plan(struct selection *selection, size_t *count);
void multipass_free(struct pass *passes, size_t count);

#endif
