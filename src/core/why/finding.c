#include "core/why/finding.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *const cause_names[CAUSES] = {"cpu",   "lock",  "disk", "network", "pipe",
                                         "child", "sleep", "gc",   "paging",  "contention",
                                         "quota", "steal", "idle", "unknown"};

void sentences_add(struct sentences *sentences, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    va_end(arguments);
    *LIST_PUSH(sentences) = text;
}

void sentences_free(struct sentences *sentences)
{
    for (size_t i = 0; i < sentences->count; i++)
        free(sentences->items[i]);
    free(sentences->items);
}

void finding_free(struct finding *finding)
{
    free(finding->name);
    free(finding->detail);
    sentences_free(&finding->lines);
}
