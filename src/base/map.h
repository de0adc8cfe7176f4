/* A hash table from 63-bit keys to values of one size. It starts empty when zeroed; release it with
 * free(map.at). It never ends the program, so it may be used inside a user's. */
#ifndef NBC_BASE_MAP_H
#define NBC_BASE_MAP_H

#include "base/random.h"

struct map {
    uint64_t *at; /* each key is followed by its value */
    int64_t count, capacity;
    int shift; /* leaves as many of a hash's bits as the capacity takes */
};

/* Fibonacci hashing, for a table of 2^(64 - shift) places. */
static inline size_t map_hash(uint64_t key, int shift)
{
    return (size_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> shift);
}

/* The slot that holds the key, or the empty one that it would take. */
static inline uint64_t *map_slot(const struct map *map, uint64_t key, size_t size)
{
    size_t words = 1 + (size + 7) / 8, mask = (size_t)map->capacity - 1;
    key |= UINT64_C(1) << 63;
    for (size_t i = map_hash(key, map->shift);; i++) {
        uint64_t *slot = map->at + (i & mask) * words;
        if (*slot == key || !*slot)
            return slot;
    }
}

/* The key's value, or NULL. */
static inline void *map_find(const struct map *map, uint64_t key, size_t size)
{
    uint64_t *slot = map->count ? map_slot(map, key, size) : NULL;
    return slot && *slot ? slot + 1 : NULL;
}

/* The key's value, which is zeroed if it is new. NULL when memory runs out. It may move the other
 * values. */
void *map_add(struct map *map, uint64_t key, size_t size);

#define MAP_FIND(type, map, key) ((type *)map_find(map, key, sizeof(type)))
#define MAP_ADD(type, map, key) ((type *)map_add(map, key, sizeof(type)))

/* One key from several numbers: map_key(map_key(a, b), c). */
static inline uint64_t map_key(uint64_t first, uint64_t second)
{
    return random_mix(first + UINT64_C(0x9E3779B97F4A7C15)) + second;
}

#endif
