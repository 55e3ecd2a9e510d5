/* Messages to pptop. As safe to call as all of segment.h. */
#ifndef PPTOP_PRELOAD_CLIENT_H
#define PPTOP_PRELOAD_CLIENT_H

#include "segment.h"

/* Fills in the sender, posts the message and waits. False if pptop has not answered. */
bool client_send(struct segment *segment, struct message *message);
/* Converts to pptop's clock, which differs in a time namespace. 0 before pptop's first answer. */
uint64_t client_time(uint64_t own_ns);

#endif
