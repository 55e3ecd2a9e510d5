/* Messages to pptop, over its socket. As safe to call as all of link.h. */
#ifndef PPTOP_PRELOAD_POST_H
#define PPTOP_PRELOAD_POST_H

#include "protocol.h"

#include <stdbool.h>

/* Sleeps a moment. False, with pptop marked as stalled, once nothing has moved for long. */
bool post_be_patient(struct shared *shared, uint64_t start_ns);
/*
 * Fills in who sends the message, and sends it with `fd_count` descriptors. If it `waits`, the
 * descriptors of the answer, up to `room` of them, replace the contents of `answer_fds`.
 * Returns their number, or -1.
 */
int post_send(struct shared *shared, struct message *message, const int *fds, size_t fd_count,
              int *answer_fds, size_t room);
/* Gives up the connection that the process may have kept: in a new child, and before a withdrawal.
 */
void post_close_line(void);

#endif
