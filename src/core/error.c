#include "core/error.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
    va_list arguments;

    error->kind = kind;
    error->code = 0;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

bool error_set_code(struct error *error, int code, const char *format, ...)
{
    va_list arguments;

    error->kind = ERROR_SYSTEM;
    error->code = code;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(struct error *error, const char *format, ...)
{
    const struct error cause = *error;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    size_t used = strlen(error->text);
    text_copy(error->text + used, sizeof error->text - used, cause.text);
    return false;
}

bool error_at(struct error *error, const char *text, size_t offset, const char *problem)
{
    enum { BEFORE = 50, SHOWN = 74 };
    size_t start = offset > BEFORE ? offset - BEFORE : 0;

    return error_set(error, ERROR_USAGE, "%s\n  %.*s\n  %*s^", problem, SHOWN, text + start,
                     (int)(offset - start), "");
}

void notices_add(struct notices *notices, const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_clean(text);
    for (size_t i = 0; i < notices->count; i++)
        if (strcmp(notices->items[i], text) == 0)
            return;
    if (notices->count < NOTICES_MAX)
        notices->items[notices->count++] = mem_string(text);
}

void notices_free(struct notices *notices)
{
    while (notices->count > 0)
        free(notices->items[--notices->count]);
}
