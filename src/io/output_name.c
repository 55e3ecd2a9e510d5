#include "io/output_name.h"

#include "core/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* `*rest` is at the brace, and is moved past its partner. */
static bool put_variable(struct buffer *name, const char **rest, struct error *error)
{
    size_t length = strcspn(*rest, "}");
    struct buffer variable = {0};

    if (**rest != '{' || !(*rest)[length] || length == 1)
        return error_set(error, ERROR_USAGE, "write %%q{NAME} for an environment variable");
    buffer_bytes(&variable, *rest + 1, length - 1);
    *rest += length + 1;
    const char *value = getenv(buffer_string(&variable));
    if (value && *value)
        buffer_text(name, value);
    else
        error_set(error, ERROR_USAGE,
                  "the environment variable %s is not set, or is empty; set it, or use %%p for a "
                  "name that is unique",
                  variable.data);
    buffer_free(&variable);
    return value && *value;
}

static bool put_code(struct buffer *name, const char **rest, struct error *error)
{
    struct utsname system = {0};

    switch (*(*rest)++) {
    case '%':
        buffer_char(name, '%');
        return true;
    case 'p':
        buffer_integer(name, (uint64_t)getpid());
        return true;
    case 'h':
        uname(&system);
        buffer_text(name, system.nodename);
        return true;
    case 'q':
        return put_variable(name, rest, error);
    default:
        return error_set(error, ERROR_USAGE,
                         "a name may hold %%h (host), %%p (pid) and %%q{VAR}; write %%%% for a "
                         "percent sign");
    }
}

char *output_name_expand(const char *pattern, struct error *error)
{
    struct buffer name = {0};

    for (const char *rest = pattern; *rest;) {
        char c = *rest++;
        if (c != '%') {
            buffer_char(&name, c);
        } else if (!put_code(&name, &rest, error)) {
            buffer_free(&name);
            error_prefix(error, "in the file name '%s': ", pattern);
            return NULL;
        }
    }
    return buffer_string(&name);
}
