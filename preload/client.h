/* Messages to pptop. As safe to call as all of segment.h. */
#ifndef PPTOP_PRELOAD_CLIENT_H
#define PPTOP_PRELOAD_CLIENT_H

#include "segment.h"

/* Start from all zeroes. */
struct wait {
    uint64_t idle_ns;   /* slept since pptop last answered anyone */
    uint64_t served_ns; /* the time of that answer */
    long nap_ns;
};

/*
 * Sleeps for a while, or until `*word` is woken or is not `value`. Returns false, with pptop marked
 * as stalled, if that has died or has answered nobody for a second.
 */
bool client_wait(struct segment *segment, struct wait *wait, uint32_t *word, uint32_t value);
/* Fills in the sender, posts the message and waits. False if pptop has not answered. */
bool client_send(struct segment *segment, struct message *message);
/* Converts to pptop's clock, which differs in a time namespace. 0 before pptop's first answer. */
uint64_t client_time(uint64_t own_ns);

#endif
