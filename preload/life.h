/* Tells pptop of the calling thread's birth and end. Neither changes errno. */
#ifndef PPTOP_PRELOAD_LIFE_H
#define PPTOP_PRELOAD_LIFE_H

#include "protocol.h"

#include <stdbool.h>

/* Returns with the thread being counted. `born_ns` is when it was asked for, or 0. */
void life_greet(enum message_kind kind, uint64_t born_ns);
/* With `others_die`, waits until pptop has the last figures of the process's other threads. */
void life_farewell(bool others_die);

#endif
