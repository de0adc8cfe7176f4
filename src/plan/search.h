/* Finds the message size that takes a given time. */
#ifndef NBC_PLAN_SEARCH_H
#define NBC_PLAN_SEARCH_H

#include "base/list.h"

#include <stdbool.h>

#include "plan/command.h"

struct search_point {
    int64_t bytes;
    double ns;
};

struct search {
    int64_t element_bytes; /* sizes are multiples of it */
    /* Gives a size's typical time and GAP_NONE, or the reason that it cannot. */
    enum gap_reason (*measure)(void *context, int64_t bytes, double expected_ns, double *ns);
    void *context;
    LIST(struct search_point) known; /* carried from one target to the next; release with free */
};

enum gap_reason search_size(struct search *search, double target_ns, struct search_point *found);

/* The time of a given size. Climbs to it, so that a size too slow to try is never started. */
enum gap_reason search_time(struct search *search, int64_t bytes, struct search_point *found);

#endif
