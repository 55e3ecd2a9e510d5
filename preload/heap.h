/* The calling thread's allocation figures in the segment. */
#ifndef PPTOP_PRELOAD_HEAP_H
#define PPTOP_PRELOAD_HEAP_H

#include "segment.h"

/*
 * NULL if allocations are not being counted in this process. Without `counting`, that is taken
 * from whether its first thread has figures.
 */
struct heap *heap_of_thread(bool counting);
/* After a fork. */
void heap_forget(void);

#endif
