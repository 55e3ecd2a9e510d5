/* Puts host facts in each frame, while waits are sampled. */
#ifndef PPTOP_COLLECT_HOST_HOST_READER_H
#define PPTOP_COLLECT_HOST_HOST_READER_H

#include "collect/threads/thread_table.h"

struct host_reader;

/* Call it just before measuring begins. Free it after the table. */
struct host_reader *host_reader_new(struct thread_table *table);
/* Takes NULL. */
void host_reader_free(struct host_reader *reader);

#endif
