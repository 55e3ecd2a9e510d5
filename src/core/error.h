/* Failures that end a command, and notices that do not. Both are text for the user. */
#ifndef PPTOP_CORE_ERROR_H
#define PPTOP_CORE_ERROR_H

#include <stdbool.h>
#include <stddef.h>

/* Each is also the exit status. */
enum error_kind {
    ERROR_USAGE = 2,
    ERROR_SYSTEM = 125, /* could not measure or could not write */
    ERROR_CANNOT_RUN = 126,
    ERROR_NOT_FOUND = 127,
};

/* Says what failed, why, and what to do. */
struct error {
    enum error_kind kind;
    int code; /* the errno given to error_set_code; else 0 */
    char text[1024];
};

/* These return false, so that a failing function can end with `return error_set(...)`. */
bool error_set(struct error *error, enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* An ERROR_SYSTEM whose errno the caller's reaction depends on. */
bool error_set_code(struct error *error, int code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool error_prefix(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* A usage error that quotes `text` and points a caret at `offset`. */
bool error_at(struct error *error, const char *text, size_t offset, const char *problem);

enum { NOTICES_MAX = 100 };

struct notices {
    char *items[NOTICES_MAX];
    size_t count;
};

bool notices_have(const struct notices *notices, const char *text);
/* A notice that is there already is not added again. */
void notices_add(struct notices *notices, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/*
 * For notices of the form "WORDS a, b: CAUSE". Each from `first` on that differs from an earlier
 * one only in its names is removed, and the earlier one gains the names that it lacks.
 */
void notices_merge(struct notices *notices, size_t first);
void notices_free(struct notices *notices);

#endif
