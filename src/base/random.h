/* A small seeded generator (SplitMix64): the same seed gives the same run on every machine. */
#ifndef NBC_BASE_RANDOM_H
#define NBC_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

/* Scatters the bits of `x`; also serves as a hash. */
static inline uint64_t random_mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
    return x ^ (x >> 31);
}

/* From 0 to bound - 1, for a bound under 2^32. */
static inline int64_t random_below(struct random *random, int64_t bound)
{
    random->state += UINT64_C(0x9E3779B97F4A7C15);
    return (int64_t)(((random_mix(random->state) >> 32) * (uint64_t)bound) >> 32);
}

static inline void random_shuffle(struct random *random, int64_t *items, int64_t count)
{
    for (int64_t i = count - 1; i > 0; i--) {
        int64_t j = random_below(random, i + 1), item = items[i];
        items[i] = items[j];
        items[j] = item;
    }
}

#endif
