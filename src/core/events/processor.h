/* A processor, and the [processor] sections that say which definitions apply to it. */
#ifndef PPTOP_CORE_EVENTS_PROCESSOR_H
#define PPTOP_CORE_EVENTS_PROCESSOR_H

#include "core/error.h"

/* All zeroes for none: then only the generic definitions apply. */
struct processor_model {
    char id[48];        /* "GenuineIntel-6-55-4", or an Arm MIDR in eight digits: "0x410fd4f0" */
    bool smt;           /* a core runs two threads */
    bool lacks_metrics; /* the kernel lists no topdown-* events, as in most guests */
};

/* Sets `id` from an ID as in perf's PERF_CPUID, in any letter case; the stepping is optional. */
bool processor_set_id(struct processor_model *processor, const char *text, struct error *error);

struct processor_class {
    char name[41];
    char help[128];                              /* "" for a class that only joins others */
    bool has_id, differs_in_smt, differs_in_pmu; /* how the processor compares with it */
};

/* Start from all zeroes, and set `processor`. */
struct processor_classes {
    struct processor_model processor;
    struct processor_class *items;
    size_t count, capacity;
};

/* Sets one key of a class, which is created if it is new. */
bool processor_classes_set(struct processor_classes *classes, const char *name, const char *key,
                           const char *text, struct error *error);
/*
 * Whether the processor fits any item of a list of classes' names, IDs and globs of IDs. Without a
 * processor the list is not checked, since the built-in classes are then not read.
 */
bool processor_classes_match(const struct processor_classes *classes, const char *list,
                             bool *matches, struct error *error);
/* The help of the last class that it fits and that has one; NULL for an unknown processor. */
const char *processor_classes_describe(const struct processor_classes *classes);

#endif
