/* Puts the changes of each process's resident size in the frame, while `rss` is wanted. */
#ifndef PPTOP_COLLECT_WAITS_RESIDENT_H
#define PPTOP_COLLECT_WAITS_RESIDENT_H

#include "collect/threads/thread_table.h"

struct resident_sizes {
    struct thread_table *table;
    struct thread_listener listener;
};

/* `sizes` must outlive the table. With `highest`, it looks between ticks too, and keeps the most.
 */
void resident_listen(struct resident_sizes *sizes, struct thread_table *table, bool highest);
/* Also takes one that is all zeroes. */
void resident_close(struct resident_sizes *sizes);

#endif
