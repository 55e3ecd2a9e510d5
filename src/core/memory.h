/* Allocation that cannot fail: out of memory, pptop aborts. */
#ifndef PPTOP_CORE_MEMORY_H
#define PPTOP_CORE_MEMORY_H

#include <stddef.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed. */
void *mem_alloc(size_t count, size_t size);
void *mem_resize(void *block, size_t count, size_t size);
char *mem_string(const char *text);
/* Returns `items` with room for at least `needed` of them, doubling `*capacity` as required. */
void *mem_reserve(void *items, size_t *capacity, size_t needed, size_t size);

/* For a struct with `items`, `count` and `capacity`: the address of a new, uninitialised item. */
#define LIST_PUSH(list)                                                                            \
    ((list)->items =                                                                               \
         mem_reserve((list)->items, &(list)->capacity, (list)->count + 1, sizeof *(list)->items),  \
     &(list)->items[(list)->count++])

/* The same for a new item at position `at`, which is evaluated several times. */
#define LIST_INSERT(list, at)                                                                      \
    ((void)LIST_PUSH(list),                                                                        \
     memmove(&(list)->items[(at) + 1], &(list)->items[at],                                         \
             ((list)->count - 1 - (at)) * sizeof *(list)->items),                                  \
     &(list)->items[at])

#endif
