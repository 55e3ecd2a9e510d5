#include "cli/messages.h"

#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int print_error(const struct error *error)
{
    struct error copy = *error;
    char *rest = copy.text;

    /* It may quote anything that the user or a target wrote. */
    for (char *line; (line = strsep(&rest, "\n"));) {
        text_clean(line);
        fprintf(stderr, "%s%s\n", line == copy.text ? "pptop: " : "", line);
    }
    return (int)error->kind;
}

void print_message(const char *format, ...)
{
    struct error message = {0};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    print_error(&message);
}

void print_notices(const struct notices *notices, size_t *printed)
{
    for (; *printed < notices->count; ++*printed)
        fprintf(stderr, "pptop: %s\n", notices->items[*printed]);
}
