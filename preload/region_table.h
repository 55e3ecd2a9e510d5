/* The target's side of the regions' sums in shared memory. All threads add to the same ones. */
#ifndef PPTOP_PRELOAD_REGION_TABLE_H
#define PPTOP_PRELOAD_REGION_TABLE_H

#include "meter.h"

/* Maps the first regions' pages now, so that no region is charged with faulting them in. */
void region_table_touch(const struct shared *shared);
/* The region of `key`, made as `name` inside `parent` if it is new; NULL if the table is full. */
struct region *region_table_find(struct shared *shared, uint64_t key, const struct region *parent,
                                 const char *name);
void region_table_add_call(struct region *region, const struct meter *meter,
                           const struct snapshot *begin, const struct snapshot *end);

#endif
