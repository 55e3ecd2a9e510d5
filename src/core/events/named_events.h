/* The [event] sections: names for events of the processor's own PMU. */
#ifndef PPTOP_CORE_EVENTS_NAMED_EVENTS_H
#define PPTOP_CORE_EVENTS_NAMED_EVENTS_H

#include "core/error.h"

enum { NAMED_ENCODINGS_MAX = 4 };

struct named_encoding {
    char pmu[32];   /* one kind of core of a hybrid processor; "" for all others */
    char terms[96]; /* as between a PMU's slashes; "" if the event does not exist there */
};

struct named_event {
    char name[64];
    struct named_encoding encodings[NAMED_ENCODINGS_MAX]; /* the first has no `pmu` */
    size_t encoding_count;
    char help[160];
    char missing[256]; /* what to say where it cannot be counted; may be "" */
};

/* Start from all zeroes. */
struct named_events {
    struct named_event *items;
    size_t count, capacity;
};

/* Sets one key of an event, which is created if it is new. */
bool named_events_set(struct named_events *events, const char *name, const char *key,
                      const char *text, struct error *error);
/* In any letter case; NULL if there is none. Valid until the next definition. */
const struct named_event *named_events_find(const struct named_events *events, const char *name);
/* Its terms on that PMU, or "". */
const char *named_event_terms(const struct named_event *event, const char *pmu);

#endif
