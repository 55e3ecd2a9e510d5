/* Acts on what the threads' rings announce: births, new names, execs and exits. */
#ifndef PPTOP_COLLECT_TRACKER_H
#define PPTOP_COLLECT_TRACKER_H

#include "collect/discover.h"

/* Takes the records of a thread's ring. With `hung_up`, the thread may leave the roster. */
void tracker_serve(struct discovery *discovery, struct thread *thread, bool hung_up);

#endif
