/* Stretches of a rank's time, of which the longest since any instant can be found. Starts zeroed.
 */
#ifndef NBC_PROFILE_ACCOUNTING_STRETCHES_H
#define NBC_PROFILE_ACCOUNTING_STRETCHES_H

#include <stdint.h>

enum { STRETCHES_MAX = 64 };

/* A shorter time between calls is no compute, and a shorter call holds nobody up. */
enum { STRETCH_MIN_NS = 2000 };

struct stretch {
    int64_t from_ns, to_ns;
    int32_t site;
};

struct stretches {
    int64_t total_ns;
    int count;
    struct stretch longest[STRETCHES_MAX]; /* those that no later one has outlasted, oldest first */
};

static inline void stretches_add(struct stretches *stretches, struct stretch stretch)
{
    int64_t ns = stretch.to_ns - stretch.from_ns;
    stretches->total_ns += ns;
    for (; stretches->count > 0; stretches->count--) {
        const struct stretch *last = &stretches->longest[stretches->count - 1];
        if (stretches->count < STRETCHES_MAX && last->to_ns - last->from_ns > ns)
            break;
    }
    stretches->longest[stretches->count++] = stretch;
}

/* An empty one if there has been none. */
static inline struct stretch stretches_longest_since(const struct stretches *stretches,
                                                     int64_t since_ns)
{
    struct stretch longest = {since_ns, since_ns, 0};
    for (int i = stretches->count - 1; i >= 0 && stretches->longest[i].from_ns >= since_ns; i--)
        longest = stretches->longest[i];
    return longest;
}

#endif
