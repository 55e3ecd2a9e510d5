#include "io/report/format.h"

#include "core/memory.h"

#include <strings.h>

const struct format format_prometheus = {.names = {"prometheus", "prom"}, .of_intervals = true};
const struct format format_trace = {.names = {"trace"}, .of_intervals = true};
static const struct format format_folded = {.names = {"folded"}, .of_stacks = true};

static const struct format *const formats[] = {
    &format_text,  &format_csv,      &format_json,      &format_markdown, &format_html,
    &format_trace, &format_perf_csv, &format_perf_json, &format_folded,   &format_prometheus};

static const struct format *find(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        for (const char *const *name = formats[i]->names; *name; name++)
            if (strcasecmp(word, *name) == 0)
                return formats[i];
    return NULL;
}

bool format_parse(const char *name, const struct format **format, struct error *error)
{
    struct buffer choices = {0};

    *format = find(name);
    if (*format)
        return true;
    for (size_t i = 0; i + 1 < COUNT_OF(formats); i++)
        buffer_format(&choices, "%s%s", i ? ", " : "", *formats[i]->names);
    error_set(error, ERROR_USAGE, "'%s' is no format; choose %s or %s", name,
              buffer_string(&choices), *formats[COUNT_OF(formats) - 1]->names);
    buffer_free(&choices);
    return false;
}

const struct format *format_for(const struct format *format, const char *path)
{
    const char *ending = path ? strrchr(path, '.') : NULL;

    if (!format && ending)
        format = find(ending + 1);
    return format ? format : &format_text;
}
