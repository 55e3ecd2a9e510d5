#include "io/report/format.h"

#include <string.h>
#include <strings.h>

const struct format format_prometheus = {.names = {"prometheus", "prom"}, .of_intervals = true};
const struct format format_trace = {.names = {"trace"}, .of_intervals = true};
static const struct format format_folded = {.names = {"folded"}, .of_stacks = true};

const struct format *const format_table[] = {
    &format_text,  &format_csv,      &format_json,      &format_markdown, &format_html,
    &format_trace, &format_perf_csv, &format_perf_json, &format_folded,   &format_prometheus,
    NULL};

const struct format *format_find(const char *word)
{
    for (size_t i = 0; format_table[i]; i++)
        for (const char *const *name = format_table[i]->names; *name; name++)
            if (strcasecmp(word, *name) == 0)
                return format_table[i];
    return NULL;
}

const struct format *format_for(const struct format *format, const char *path)
{
    const char *ending = path ? strrchr(path, '.') : NULL;

    if (!format && ending)
        format = format_find(ending + 1);
    return format ? format : &format_text;
}
