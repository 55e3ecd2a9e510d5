#include "cli/event_patterns.h"

#include "backends/names/encode.h"
#include "core/text.h"

#include <fnmatch.h>
#include <stdio.h>

struct expansion {
    char pattern[EVENT_TEXT_MAX];
    char suffix[EVENT_TEXT_MAX]; /* its modifiers */
    struct buffer *out;
    size_t matches;
};

static void add_match(void *context, const char *name, const char *kind, const char *help)
{
    struct expansion *expansion = context;

    (void)kind, (void)help;
    if (fnmatch(expansion->pattern, name, FNM_CASEFOLD) == 0)
        buffer_format(expansion->out, "%s%s%s", expansion->matches++ ? "," : "", name,
                      expansion->suffix);
}

static bool expand(const char *word, size_t length, struct buffer *out, struct error *error)
{
    struct expansion expansion = {.out = out};
    char *pattern = expansion.pattern;

    snprintf(pattern, sizeof expansion.pattern, "%.*s", (int)length, word);
    char *colon = strchr(pattern, ':');
    if (!colon || !strpbrk(pattern, "*?[")) {
        buffer_bytes(out, word, length);
        return true;
    }
    char *suffix = colon + 1 + strcspn(colon + 1, ":/");
    text_copy(expansion.suffix, sizeof expansion.suffix, suffix);
    *suffix = '\0';
    backend_list_tracepoints(add_match, &expansion);
    if (expansion.matches >= EVENTS_MAX)
        return error_set(error, ERROR_USAGE,
                         "'%s' matches %zu tracepoints, and the limit is %d; narrow the pattern",
                         pattern, expansion.matches, EVENTS_MAX - 1);
    if (expansion.matches > 0)
        return true;
    if (!encode_explain_tracefs(error))
        error_set(error, ERROR_USAGE, "'pptop list tracepoints' shows their names");
    return error_prefix(error, "no tracepoint matches '%s': ", pattern);
}

bool event_patterns_expand(const char *list, struct buffer *out, struct error *error)
{
    static const char separators[] = ",{}() \t\r\n";

    while (*list) {
        size_t length = strcspn(list, separators), gap = strspn(list + length, separators);
        if (!expand(list, length, out, error))
            return false;
        buffer_bytes(out, list + length, gap);
        list += length + gap;
    }
    return true;
}
