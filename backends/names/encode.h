/* From an event's name to the attributes that perf_event_open takes. */
#ifndef PPTOP_BACKENDS_NAMES_ENCODE_H
#define PPTOP_BACKENDS_NAMES_ENCODE_H

#include "backends/backend.h"
#include "backends/names/sysfs.h"

#include <linux/perf_event.h>

enum encoding_class {
    ENCODING_NONE,     /* a known name that perf_event has no event for */
    ENCODING_SOFTWARE, /* counted by the kernel, all of the time */
    ENCODING_HARDWARE, /* takes turns on the processor's PMU */
};

struct encoding {
    enum encoding_class class;
    struct perf_event_attr attr; /* type, configuration and modes */
    bool native;                 /* a name of libpfm4's, and so of PAPI's */
    const char *cause;           /* why the class is ENCODING_NONE, or NULL */
    double scale;                /* `unit`s per count */
    char unit[32];
};

/* False if no event has that name. `core` is one PMU of a hybrid processor, or else NULL. */
bool encode_event(const struct event *event, const struct pmu *core, struct encoding *encoding,
                  struct error *error);
void encode_list(event_visitor *visit, void *context);

/* One kind of name each. Those without an error are false if the name is not of their kind. */
bool encode_cache(const char *name, struct encoding *encoding);
bool encode_raw(const char *name, uint64_t *config);
bool encode_terms(const char *name, struct encoding *encoding, struct error *error);
bool encode_alias(const char *name, const struct pmu *preferred, struct encoding *encoding);
bool encode_breakpoint(const char *name, struct encoding *encoding, struct error *error);
bool encode_tracepoint(const char *name, struct encoding *encoding);
bool encode_native(const char *name, struct encoding *encoding);
/* If no core has the event, this sets only the encoding's `cause`. */
bool encode_named(const struct named_event *event, const struct pmu *core,
                  struct encoding *encoding);
/* The processor's own event that any code causes; false if none is defined. */
bool encode_retired_operations(struct encoding *encoding);

/* True, with the reason, if no tracepoint can be looked up. */
bool encode_explain_tracefs(struct error *error);
/* For a name that failed: true, with an error, if there is more to say than that it is unknown. */
bool encode_explain_native(const char *name, struct error *error);

void encode_list_caches(event_visitor *visit, void *context);
void encode_list_aliases(event_visitor *visit, void *context);
void encode_list_native(event_visitor *visit, void *context);
/* The processor as libpfm4 knows it; false with the reason if it does not. */
bool encode_native_processor(char *name, size_t size);

#endif
