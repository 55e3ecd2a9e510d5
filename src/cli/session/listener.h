/* A listener gets a session's intervals: an export, the recording, the screen, a command's own. */
#ifndef PPTOP_CLI_SESSION_LISTENER_H
#define PPTOP_CLI_SESSION_LISTENER_H

#include "core/rows/model.h"

/* Valid during the call. */
struct tick {
    const struct frame *frame;
    const struct model *model; /* with the frame applied */
    const struct interval *interval;
    bool is_last; /* never set for a recording, whose end is not known in advance */
};

/*
 * Any function may be NULL. A listener that fails gets no more calls. If the error's code is EPIPE
 * or ETIME, which tell of its reader, the others go on; after any other error measuring stops.
 */
struct listener {
    void *context;
    /* The target has been opened or started. */
    bool (*begin)(void *context, struct error *error);
    bool (*take)(void *context, const struct tick *tick, struct error *error);
    /* Measuring has stopped, or the recording has ended. */
    bool (*end)(void *context, struct error *error);
    bool discards; /* what it writes is thrown away, so it is no reason to go on measuring */
    bool failed;
};

struct listeners {
    struct listener *items;
    size_t count, capacity;
};

enum stage { STAGE_BEGIN, STAGE_TAKE, STAGE_END };

/* Returns whether to go on. `error` is the gravest failure, or its kind is 0. */
bool listeners_call(struct listeners *listeners, enum stage stage, const struct tick *tick,
                    struct error *error);

#endif
