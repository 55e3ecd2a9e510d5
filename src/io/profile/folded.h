/* Folded stacks, which flame graph tools read: "thread;outer;...;leaf COUNT" on each line. */
#ifndef PPTOP_IO_PROFILE_FOLDED_H
#define PPTOP_IO_PROFILE_FOLDED_H

#include "core/buffer.h"
#include "core/why/thread_profiles.h"

/* For time, COUNT is in sampling periods; otherwise it is in events. */
void folded_write(struct buffer *out, const struct thread_profiles *profiles);

#endif
