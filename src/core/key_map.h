/* A hash table from numbers to numbers, for look-ups that are too frequent for tsearch. */
#ifndef PPTOP_CORE_KEY_MAP_H
#define PPTOP_CORE_KEY_MAP_H

#include <stddef.h>
#include <stdint.h>

/* Start from all zeroes. */
struct key_map {
    uint64_t *keys;
    uint32_t *values; /* 0 in a free slot */
    size_t count, capacity;
};

static inline uint64_t key_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* A hash that goes on from `key`, for keys that are longer than a number. */
uint64_t key_of_bytes(uint64_t key, const void *bytes, size_t size);
uint64_t key_of_text(uint64_t key, const char *text);

/* 0 if the key is not there. */
uint32_t key_map_get(const struct key_map *map, uint64_t key);
/* `value` is not 0. */
void key_map_set(struct key_map *map, uint64_t key, uint32_t value);
/* Empties it and keeps its memory. */
void key_map_clear(struct key_map *map);
/* Leaves it empty and usable. */
void key_map_free(struct key_map *map);

#endif
