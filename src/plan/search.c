#include "plan/search.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define CLOSE 1.04      /* ends a search */
#define CONFIRMED 1.08  /* stands when measured again */
#define ACCEPTABLE 1.35 /* the best that a search may settle for */
#define CLIMB 8         /* the most that a size grows in one step */
#define STEPS 20

/* No memory or network moves a terabyte a second: at that pace, nothing is being moved. */
#define FLAT_BYTES (1 << 22)
#define FLAT_BYTES_PER_NS 1000

static double miss(double ns, double target_ns)
{
    return fmax(ns / target_ns, target_ns / ns);
}

/* A new time for a known size replaces the old. */
static enum search_end try(struct search *search, int64_t bytes, double expected_ns,
                           struct search_point *point)
{
    *point = (struct search_point){bytes, 0};
    enum search_end end = search->measure(search->context, bytes, expected_ns, &point->ns);
    if (end != SEARCH_FOUND)
        return end;
    point->ns = fmax(point->ns, 1);
    struct search_point *slot = NULL;
    LIST_EACH (known, search->known)
        slot = known->bytes == bytes ? known : slot;
    *(slot ? slot : LIST_ADD(search->known)) = *point;
    return end;
}

/* A point with no bytes stands for none. */
struct bracket {
    struct search_point below, above, best;
};

/* Noise only ever adds time. So the largest size seen under the target is trusted, and slow
 * points beneath it are not. The same rule steps over a protocol switch that makes time fall. */
static struct bracket bracket_of(const struct search *search, double target_ns)
{
    struct bracket bracket = {0};
    LIST_EACH (point, search->known)
        if (point->ns < target_ns && point->bytes > bracket.below.bytes)
            bracket.below = *point;
    LIST_EACH (point, search->known)
        if (point->bytes > bracket.below.bytes &&
            (!bracket.above.bytes || point->bytes < bracket.above.bytes))
            bracket.above = *point;
    bool below_is_closer = !bracket.above.bytes ||
                           (bracket.below.bytes &&
                            miss(bracket.below.ns, target_ns) < miss(bracket.above.ns, target_ns));
    bracket.best = below_is_closer ? bracket.below : bracket.above;
    return bracket;
}

static int64_t next_size(const struct search *search, struct bracket bracket, double target_ns)
{
    double low = (double)bracket.below.bytes, high = (double)bracket.above.bytes, bytes;
    if (bracket.above.bytes) {
        double part = (target_ns - bracket.below.ns) / (bracket.above.ns - bracket.below.ns);
        bytes = low + (high - low) * fmin(fmax(part, 0.05), 0.95);
    } else {
        double latency_ns = fmin(search->known.at->ns, bracket.below.ns);
        bytes = low * fmin(CLIMB, (target_ns - latency_ns) / (bracket.below.ns - latency_ns));
    }
    int64_t elements = llround(bytes / (double)search->element_bytes);
    return MAX(elements * search->element_bytes, bracket.below.bytes + search->element_bytes);
}

static enum search_end settle(struct bracket bracket, double target_ns, enum search_end otherwise,
                              struct search_point *found)
{
    *found = bracket.best;
    return otherwise != SEARCH_ABORTED && found->bytes && miss(found->ns, target_ns) <= ACCEPTABLE
               ? SEARCH_FOUND
               : otherwise;
}

enum search_end search_size(struct search *search, double target_ns, struct search_point *found)
{
    enum search_end end =
        search->known.count ? SEARCH_FOUND : try(search, search->element_bytes, 0, found);
    int64_t doubted = 0; /* the upper end that was last measured again */
    int short_of_it = 0;
    for (int step = 0; step < STEPS && end == SEARCH_FOUND; step++) {
        struct bracket bracket = bracket_of(search, target_ns);
        struct search_point below = bracket.below, above = bracket.above;
        if (miss(bracket.best.ns, target_ns) <= CLOSE)
            return settle(bracket, target_ns, SEARCH_FOUND, found);
        if (!above.bytes && below.bytes >= FLAT_BYTES &&
            (double)below.bytes > FLAT_BYTES_PER_NS * below.ns)
            return SEARCH_FLAT;
        int64_t bytes = below.bytes ? next_size(search, bracket, target_ns) : above.bytes;
        bool pinched = above.bytes &&
                       (bytes >= above.bytes || (double)above.bytes < CLOSE * (double)below.bytes);
        if (pinched && doubted == above.bytes)
            return settle(bracket, target_ns, below.bytes ? SEARCH_JUMP : SEARCH_LATENCY, found);
        if (pinched || (short_of_it >= 2 && above.bytes && doubted != above.bytes))
            bytes = doubted = above.bytes;
        end = try(search, bytes,
                  bytes == above.bytes ? above.ns : fmin(target_ns, CLIMB * below.ns), found);
        short_of_it = found->ns < target_ns ? short_of_it + 1 : 0;
    }
    return settle(bracket_of(search, target_ns), target_ns, end == SEARCH_FOUND ? SEARCH_JUMP : end,
                  found);
}

enum search_end search_confirm(struct search *search, double target_ns, struct search_point *found)
{
    struct search_point again;
    enum search_end end = try(search, found->bytes, found->ns, &again);
    if (end == SEARCH_FOUND && miss(again.ns, target_ns) > CONFIRMED) {
        /* Its neighbours were measured at the same moment, and are as doubtful. */
        struct search fresh = *search;
        fresh.known = (__typeof__(fresh.known)){0};
        *LIST_ADD(fresh.known) = search->known.at[0];
        *LIST_ADD(fresh.known) = again;
        end = search_size(&fresh, target_ns, &again);
        free(fresh.known.at);
        if (end == SEARCH_FOUND)
            *found = again;
    }
    return end == SEARCH_ABORTED ? end : SEARCH_FOUND;
}

enum search_end search_time(struct search *search, int64_t bytes, struct search_point *found)
{
    *found = (struct search_point){0};
    LIST_EACH (point, search->known)
        if (point->bytes <= bytes && point->bytes > found->bytes)
            *found = *point;
    enum search_end end =
        found->bytes ? SEARCH_FOUND : try(search, MIN(bytes, search->element_bytes), 0, found);
    while (end == SEARCH_FOUND && found->bytes < bytes) {
        /* Steps are counted back from the goal, so that the last but one is an eighth of it. */
        int64_t next = bytes;
        while (next > CLIMB * found->bytes)
            next = MAX(next / CLIMB / search->element_bytes * search->element_bytes,
                       found->bytes + search->element_bytes);
        double growth = (double)next / (double)found->bytes,
               latency_ns = fmin(search->known.at->ns, found->ns);
        end = try(search, next, latency_ns + growth * (found->ns - latency_ns), found);
    }
    return end;
}
