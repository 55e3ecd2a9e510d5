/* The target's side of the regions' sums in shared memory. All threads add to the same ones. */
#ifndef PPTOP_PRELOAD_REGION_TABLE_H
#define PPTOP_PRELOAD_REGION_TABLE_H

#include "region_counters.h"

/* After a fork, which does not copy the page tables of shared memory. */
void region_table_forget(void);

/* The region of `key` if this process has used it, else NULL. This never faults. */
struct region *region_table_peek(struct segment *segment, uint64_t key);
/*
 * The same, made as `name` inside `parent` if it is new, with the pages that its calls will write
 * faulted in. NULL if the table is full or it cannot be mapped.
 */
struct region *region_table_find(struct segment *segment, uint64_t key, const struct region *parent,
                                 const char *name, const struct region_counters *counters);
struct region *region_table_gc(struct segment *segment, const struct region_counters *counters);
void region_table_add_call(struct region *region, const struct region_counters *counters,
                           const struct snapshot *begin, const struct snapshot *end);

/* NULL if too many are under way. Close it before adding the call. */
struct counter_reading *region_table_open_collection(struct segment *segment, int tid,
                                                     const struct region_counters *counters,
                                                     const struct snapshot *begin);
void region_table_close_collection(struct counter_reading *collection);

#endif
