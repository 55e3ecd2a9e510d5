/* From an event's name to the attributes that perf_event_open takes. */
#ifndef PPTOP_BACKENDS_ENCODE_H
#define PPTOP_BACKENDS_ENCODE_H

#include "backends/backend.h"

#include <linux/perf_event.h>

enum encoding_class {
    ENCODING_NONE,     /* a known name that perf_event has no event for */
    ENCODING_SOFTWARE, /* counted by the kernel, all of the time */
    ENCODING_HARDWARE, /* takes turns on the processor's PMU */
};

struct encoding {
    enum encoding_class class;
    struct perf_event_attr attr; /* type, configuration and modes */
};

/* False if no event has that name. */
bool encode_event(const struct event *event, struct encoding *encoding);
void encode_list(event_visitor *visit, void *context);

bool encode_cache(const char *name, struct encoding *encoding);
void encode_list_caches(event_visitor *visit, void *context);

#endif
