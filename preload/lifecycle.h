/* Tells pptop of the calling thread's start and exit. Neither function changes errno. */
#ifndef PPTOP_PRELOAD_LIFECYCLE_H
#define PPTOP_PRELOAD_LIFECYCLE_H

#include "segment.h"

/* Returns with the thread being counted. `created_ns` is 0 for the first thread of a process. */
void lifecycle_start(enum message_kind kind, uint64_t created_ns);
/* With `others_die`, waits until pptop has the last figures of the process's other threads. */
void lifecycle_exit(bool others_die);

#endif
