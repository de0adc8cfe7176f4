/* Finds the message size that takes a given time. */
#ifndef NBC_PLAN_SEARCH_H
#define NBC_PLAN_SEARCH_H

#include "base/list.h"

#include <stdbool.h>

enum search_end {
    SEARCH_FOUND,
    SEARCH_LATENCY, /* the smallest message takes longer */
    SEARCH_FLAT,    /* time does not grow with size */
    SEARCH_JUMP,    /* time jumps over the target */
    SEARCH_MEMORY,
    SEARCH_DEVICE_MEMORY,
    SEARCH_COUNT,
    SEARCH_ALLOCATION,
    SEARCH_FILE_SIZE,
    SEARCH_FILE_SPACE,
    SEARCH_LAUNCH, /* launching the compute takes longer than its step */
    SEARCH_NO_TIME,
    SEARCH_ABORTED, /* by an error or a signal */
};

struct search_point {
    int64_t bytes;
    double ns;
};

struct search {
    int64_t element_bytes; /* sizes are multiples of it */
    /* Gives a size's typical time and SEARCH_FOUND, or the reason that it cannot. */
    enum search_end (*measure)(void *context, int64_t bytes, double expected_ns, double *ns);
    void *context;
    LIST(struct search_point) known; /* carried from one target to the next; release with free */
};

enum search_end search_size(struct search *search, double target_ns, struct search_point *found);

/* The time of a given size. Climbs to it, so that a size too slow to try is never started. */
enum search_end search_time(struct search *search, int64_t bytes, struct search_point *found);

#endif
