#include "core/key_map.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

/* FNV-1a, after spreading the bits of the key. */
uint64_t key_of_bytes(uint64_t key, const void *bytes, size_t size)
{
    key = (key ^ key >> 32) * 0x9e3779b97f4a7c15U;
    key ^= key >> 32;
    for (size_t i = 0; i < size; i++)
        key = (key ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return key;
}

uint64_t key_of_text(uint64_t key, const char *text)
{
    return key_of_bytes(key, text, strlen(text) + 1);
}

static size_t slot_of(const struct key_map *map, uint64_t key)
{
    uint64_t hash = (key ^ key >> 29) * 0x9e3779b97f4a7c15U;
    size_t mask = map->capacity - 1, slot = (hash ^ hash >> 32) & mask;

    while (map->values[slot] && map->keys[slot] != key)
        slot = (slot + 1) & mask;
    return slot;
}

uint32_t key_map_get(const struct key_map *map, uint64_t key)
{
    return map->capacity ? map->values[slot_of(map, key)] : 0;
}

static void put(struct key_map *map, uint64_t key, uint32_t value)
{
    size_t slot = slot_of(map, key);

    map->count += !map->values[slot];
    map->keys[slot] = key;
    map->values[slot] = value;
}

static void grow(struct key_map *map)
{
    struct key_map old = *map;
    size_t capacity = old.capacity ? 2 * old.capacity : 16;

    *map = (struct key_map){mem_alloc(capacity, sizeof *map->keys),
                            mem_alloc(capacity, sizeof *map->values), 0, capacity};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.values[i])
            put(map, old.keys[i], old.values[i]);
    key_map_free(&old);
}

void key_map_set(struct key_map *map, uint64_t key, uint32_t value)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    put(map, key, value);
}

void key_map_clear(struct key_map *map)
{
    if (map->count > 0)
        memset(map->values, 0, map->capacity * sizeof *map->values);
    map->count = 0;
}

void key_map_free(struct key_map *map)
{
    free(map->keys);
    free(map->values);
    *map = (struct key_map){0};
}
