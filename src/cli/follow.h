/* The options that say how a target is followed. */
#ifndef PPTOP_CLI_FOLLOW_H
#define PPTOP_CLI_FOLLOW_H

#include "cli/selection.h"
#include "collect/monitor.h"

/* Takes a `struct follow`. */
extern const struct option_spec follow_options[];

/*
 * Call it after selection_resolve and before planning. It adds what libpptop counts: the columns of
 * --alloc, and the events of regions, which no column shows.
 */
bool follow_prepare(struct follow *follow, struct selection *selection, bool launches,
                    struct error *error);
/* Wants those events again, after `wanted` was reset. */
bool follow_want(const struct follow *follow, struct schema *schema, bool launches,
                 struct error *error);

#endif
