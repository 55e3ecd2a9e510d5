/* Finds out how events and views would be counted here, without changing a chain's plans. */
#ifndef PPTOP_COLLECT_TRIAL_PLANS_H
#define PPTOP_COLLECT_TRIAL_PLANS_H

#include "collect/backend_chain.h"

/*
 * Makes the columns of a request and a view, which may be NULL, as they suit this machine: the
 * view's fallback where none of its hardware events counts, and without what cannot be counted.
 */
struct columns *chain_columns(const struct backend_chain *chain, const struct catalog *catalog,
                              struct column_request request, const struct view *view,
                              struct error *error);
bool chain_view_is_empty(const struct backend_chain *chain, const struct catalog *catalog,
                         const struct view *view);
/* How one resolved event would be counted by itself. */
struct event_plan chain_try(const struct backend_chain *chain, const struct event *event);

#endif
