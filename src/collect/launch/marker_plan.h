/* Turns the backends' plans into what libpptop's markers read, and its usage into accounts. */
#ifndef PPTOP_COLLECT_LAUNCH_MARKER_PLAN_H
#define PPTOP_COLLECT_LAUNCH_MARKER_PLAN_H

#include "backends/proc/accounts.h"
#include "collect/backend_chain.h"
#include "preload/protocol.h"

/* All but the generation. */
void marker_plan_write(struct marker_plan *plan, const struct backend_chain *chain);
/* Whether a marker reads this event. Collections are rare, so they also read hidden ones. */
bool marker_plan_serves_regions(const struct schema *schema, size_t event);
bool marker_plan_serves_gc(const struct schema *schema, size_t event);
struct accounts accounts_from_target(const struct thread_usage *usage);

#endif
