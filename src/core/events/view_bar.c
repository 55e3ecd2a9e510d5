#include "core/events/view_bar.h"

#include "core/memory.h"
#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool add_part(struct view_bar *bar, char *text, struct error *error)
{
    struct bar_part part;
    char letter[3];
    int used = 0;

    if (sscanf(text, "%63s %2s%n", part.column, letter, &used) != 2 || letter[1] || *letter < '!' ||
        *letter > '~')
        return error_set(error, ERROR_USAGE,
                         "'%s' is not a part of a bar: write a column, one letter and a label, as "
                         "in 'cpu_pct R running'",
                         text);
    if (bar->count == BAR_PARTS_MAX)
        return error_set(error, ERROR_USAGE, "a bar has at most %d parts; remove some",
                         BAR_PARTS_MAX);
    for (int i = 0; i < bar->count; i++)
        if (bar->items[i].letter == *letter)
            return error_set(error, ERROR_USAGE,
                             "the bar draws both %s and %s with '%c'; give one another letter",
                             bar->items[i].column, part.column, *letter);
    part.letter = *letter;
    text_copy(part.label, sizeof part.label, text[used] ? text_trim(text + used) : part.column);
    bar->items[bar->count++] = part;
    return true;
}

bool view_bar_parse(struct view_bar *bar, const char *text, struct error *error)
{
    char *copy = mem_string(text), *rest = copy;
    bool ok = true;

    bar->count = 0;
    for (char *part; ok && (part = strsep(&rest, ","));) {
        part = text_trim(part);
        ok = !*part || add_part(bar, part, error);
    }
    free(copy);
    return ok;
}
