/* Finds which of many address ranges holds an address. */
#ifndef PPTOP_COLLECT_STACKS_RANGES_H
#define PPTOP_COLLECT_STACKS_RANGES_H

#include <stddef.h>
#include <stdint.h>

/* The first member of each item. */
struct range {
    uint64_t start, end;
};

/* For qsort: by rising start. */
int range_compare(const void *a, const void *b);
/* How many of the sorted items start at or before the address. */
size_t ranges_before(const void *items, size_t count, size_t size, uint64_t address);
/* The last item that starts at or before the address, if it holds the address; else NULL. */
void *ranges_find(const void *items, size_t count, size_t size, uint64_t address);

/* For a struct with `items` and `count`. */
#define RANGES_FIND(list, address)                                                                 \
    ranges_find((list)->items, (list)->count, sizeof *(list)->items, address)
#define RANGES_BEFORE(list, address)                                                               \
    ranges_before((list)->items, (list)->count, sizeof *(list)->items, address)

#endif
