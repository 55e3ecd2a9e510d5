/* Turns the backends' plans into the recipe that libpptop follows, and its tallies into accounts.
 */
#ifndef PPTOP_COLLECT_LAUNCH_RECIPE_H
#define PPTOP_COLLECT_LAUNCH_RECIPE_H

#include "backends/proc/accounts.h"
#include "collect/backend_chain.h"
#include "preload/protocol.h"

/* All but the generation. Returns the number of descriptors for each thread. */
size_t recipe_write(struct recipe *recipe, const struct backend_chain *chain);
/* Whether a marker reads this event. A collection, being rare, also reads those that are not shown.
 */
bool recipe_serves_regions(const struct schema *schema, size_t event);
bool recipe_serves_gc(const struct schema *schema, size_t event);
struct accounts recipe_accounts(const struct tallies *tallies);

#endif
