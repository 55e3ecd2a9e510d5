/* The environment that loads libpptop into a launched program. */
#ifndef PPTOP_COLLECT_LAUNCH_INJECT_H
#define PPTOP_COLLECT_LAUNCH_INJECT_H

#include "core/error.h"

/* NAME=VALUE pairs, ending with NULL. Start from all zeroes. */
struct environment {
    char **items;
    size_t count, capacity;
};

void environment_add(struct environment *environment, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void environment_free(struct environment *environment);

enum injection {
    INJECT_PATH_ONLY, /* in PPTOP_LIBRARY, for a program to load by itself */
    INJECT_LIBRARY,   /* also after the user's own LD_PRELOAD */
    INJECT_WITH_ALLOC,
};

/* Fails if there is no library that can be trusted. */
bool inject_library(struct environment *environment, enum injection injection, struct error *error);

#endif
