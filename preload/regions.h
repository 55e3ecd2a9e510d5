/* What the rest of the library needs of each thread's stack of open regions. */
#ifndef PPTOP_PRELOAD_REGIONS_H
#define PPTOP_PRELOAD_REGIONS_H

#include <stdbool.h>

/* False if the process has no thread-specific key to spare. */
bool regions_init(void);
/* Like pptop_gc_begin, but gives no descriptor to a thread that has not called a marker. */
void regions_begin_hooked_gc(void);
void regions_on_exit(void);
void regions_on_fork_child(void);

#endif
