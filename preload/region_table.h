/* The target's side of the regions' sums in shared memory. All threads add to the same ones. */
#ifndef PPTOP_PRELOAD_REGION_TABLE_H
#define PPTOP_PRELOAD_REGION_TABLE_H

#include "meter.h"

/* Maps the pages that the region's calls will be added to, if this process has not yet. */
void region_table_touch(struct shared *shared, struct region *region, const struct meter *meter);
/* After a fork, which does not copy such mappings. */
void region_table_forget(void);

/* The region of `key` if it is there and mapped, else NULL. This much never faults. */
struct region *region_table_peek(struct shared *shared, uint64_t key);
/* The same, made as `name` inside `parent` if it is new; NULL if the table is full. */
struct region *region_table_find(struct shared *shared, uint64_t key, const struct region *parent,
                                 const char *name);
void region_table_add_call(struct region *region, const struct meter *meter,
                           const struct snapshot *begin, const struct snapshot *end);

/* NULL if too many are under way. Close it before adding the call. */
struct collection *region_table_open_collection(struct shared *shared, int tid,
                                                const struct meter *meter,
                                                const struct snapshot *begin);
void region_table_close_collection(struct collection *collection);

#endif
