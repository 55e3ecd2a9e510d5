#include "collect/stacks/perf_map.h"

#include "core/memory.h"
#include "core/text.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* No two entries overlap, so that overlapping can count as equal. */
static int compare_ranges(const void *a, const void *b)
{
    const struct range *first = a, *second = b;

    return first->end <= second->start ? -1 : first->start >= second->end;
}

static struct perf_map_entry *find_overlap(const struct perf_map *map, struct range range)
{
    struct perf_map_entry **found = tfind(&range, &map->entries, compare_ranges);

    return found ? *found : NULL;
}

static size_t cost_of(const char *name)
{
    enum { TREE_NODE = 48 };

    return TREE_NODE + sizeof(struct perf_map_entry) + strlen(name) + 1;
}

static void take_line(struct perf_map *map, char *line)
{
    char *after_start, *after_size;
    uint64_t start = strtoull(line, &after_start, 16),
             size = strtoull(after_start, &after_size, 16);
    struct range range = {start, start + size};

    if (range.end <= start || !isblank((unsigned char)*after_start) ||
        !isblank((unsigned char)*after_size))
        return;
    const char *name = text_trim(after_size);
    for (struct perf_map_entry *old; (old = find_overlap(map, range)); free(old)) {
        tdelete(old, &map->entries, compare_ranges);
        map->bytes -= cost_of(old->name);
    }
    bool fits = map->bytes + cost_of(name) <= PERF_MAP_BYTES_MAX;
    map->is_full |= !fits;
    if (!*name || !fits)
        return;
    struct perf_map_entry *entry = mem_alloc(1, sizeof *entry + strlen(name) + 1);
    entry->range = range;
    memcpy(entry->name, name, strlen(name));
    if (!tsearch(entry, &map->entries, compare_ranges))
        abort();
    map->bytes += cost_of(name);
}

void perf_map_feed(struct perf_map *map, const char *bytes, size_t size)
{
    for (const char *end = bytes + size; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        size_t length = (size_t)((newline ? newline : end) - bytes);
        size_t room = sizeof map->line - 1 - map->length, kept = length < room ? length : room;
        memcpy(map->line + map->length, bytes, kept);
        map->length += kept;
        if (!newline)
            return;
        map->line[map->length] = '\0';
        map->length = 0;
        take_line(map, map->line);
        bytes = newline + 1;
    }
}

struct perf_map_entry *perf_map_find(const struct perf_map *map, uint64_t address)
{
    return address < UINT64_MAX ? find_overlap(map, (struct range){address, address + 1}) : NULL;
}

void perf_map_free(struct perf_map *map)
{
    tdestroy(map->entries, free);
    *map = (struct perf_map){0};
}
