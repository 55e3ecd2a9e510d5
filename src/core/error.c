#include "core/error.h"

#include "core/buffer.h"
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

bool notices_have(const struct notices *notices, const char *text)
{
    for (size_t i = 0; i < notices->count; i++)
        if (strcmp(notices->items[i], text) == 0)
            return true;
    return false;
}

void notices_add(struct notices *notices, const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    text_clean(text);
    if (notices->count < NOTICES_MAX && !notices_have(notices, text))
        notices->items[notices->count++] = mem_string(text);
}

struct listing {
    const char *names, *cause; /* the latter is at its ": "; NULL if there is none */
};

static struct listing find_listing(const char *text)
{
    const char *cause = strstr(text, ": "), *comma = strstr(text, ", ");
    const char *names = !cause ? text : comma && comma < cause ? comma : cause;

    while (names > text && names[-1] != ' ')
        names--;
    return (struct listing){names, cause};
}

static bool merge(char **earlier, const char *later)
{
    struct listing old = find_listing(*earlier), new = find_listing(later);
    struct buffer text = {0};

    if (!old.cause || !new.cause || strcmp(old.cause, new.cause) != 0 ||
        old.names - *earlier != new.names - later ||
        strncmp(*earlier, later, (size_t)(new.names - later)) != 0)
        return false;
    /* Each name stands between a space and a comma, so that it is found whole. */
    buffer_format(&text, "%.*s,", (int)(old.cause - *earlier), *earlier);
    for (const char *name = new.names; name < new.cause;) {
        const char *end = strstr(name, ", ");
        char word[1024];
        end = end && end < new.cause ? end : new.cause;
        snprintf(word, sizeof word, " %.*s,", (int)(end - name), name);
        if (!strstr(buffer_string(&text), word))
            buffer_text(&text, word);
        name = end + 2;
    }
    text.length--;
    buffer_text(&text, new.cause);
    free(*earlier);
    *earlier = mem_string(buffer_string(&text));
    buffer_free(&text);
    return true;
}

void notices_merge(struct notices *notices, size_t first)
{
    size_t kept = first;

    for (size_t i = first; i < notices->count; i++) {
        size_t earlier = 0;
        while (earlier < first && !merge(&notices->items[earlier], notices->items[i]))
            earlier++;
        if (earlier < first)
            free(notices->items[i]);
        else
            notices->items[kept++] = notices->items[i];
    }
    notices->count = kept;
}

void notices_free(struct notices *notices)
{
    while (notices->count > 0)
        free(notices->items[--notices->count]);
}
