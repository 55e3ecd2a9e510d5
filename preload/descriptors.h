/* The only descriptors that the library ever holds: those of a thread that calls markers. */
#ifndef PPTOP_PRELOAD_DESCRIPTORS_H
#define PPTOP_PRELOAD_DESCRIPTORS_H

#include "segment.h"

/*
 * Gets the leaders of the thread's counter groups from pptop, and returns their number. Each has
 * a high number, or is -1 if there was none free.
 */
size_t descriptors_fetch(struct segment *segment, uint32_t generation, int fds[COUNTERS_MAX]);

#endif
