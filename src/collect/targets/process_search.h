/* Follows the processes that a query means, as they come and go. */
#ifndef PPTOP_COLLECT_TARGETS_PROCESS_SEARCH_H
#define PPTOP_COLLECT_TARGETS_PROCESS_SEARCH_H

#include "collect/targets/process_filter.h"
#include "collect/threads/discover.h"

struct process_search;

/* Follows those that are there now. Sets `*search` even if it fails. Free it after the table. */
bool process_search_open(struct process_search **search, struct discovery *discovery,
                         const struct process_query *query, struct error *error);
/* At each tick. Between ticks it runs by itself, unless every process is wanted. */
void process_search_run(struct process_search *search);
/* Takes NULL. */
void process_search_free(struct process_search *search);

#endif
