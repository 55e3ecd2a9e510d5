/* The contents of a perf-PID.map file: lines of "START SIZE NAME", with which a runtime names code.
 */
#ifndef PPTOP_COLLECT_STACKS_PERF_MAP_H
#define PPTOP_COLLECT_STACKS_PERF_MAP_H

#include "collect/stacks/ranges.h"
#include "core/why/stack_table.h"

enum { PERF_MAP_BYTES_MAX = 64 << 20 }; /* of memory; further names are passed over */

struct perf_map_entry {
    struct range range;
    uint32_t frame; /* for the caller to fill */
    char name[];
};

/* Start from all zeroes. */
struct perf_map {
    void *entries;
    size_t bytes;
    bool is_full;              /* a name has been passed over */
    char line[STACK_TEXT_MAX]; /* the start of one that has not ended yet */
    size_t length;
};

/* Takes the file in pieces of any size. A line replaces the earlier ones that it overlaps. */
void perf_map_feed(struct perf_map *map, const char *bytes, size_t size);
/* NULL if there is none. */
struct perf_map_entry *perf_map_find(const struct perf_map *map, uint64_t address);
/* Leaves it empty and usable. */
void perf_map_free(struct perf_map *map);

#endif
