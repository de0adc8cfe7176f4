/* Which cells are worth another round, and which fit in a time limit at all. */
#ifndef NBC_PLAN_STOPPING_H
#define NBC_PLAN_STOPPING_H

#include <stdbool.h>
#include <stdint.h>

enum {
    STOPPING_ROUNDS_MIN = 8,
    STOPPING_VISITS_MAX = 4096,
};

struct prospect {
    int64_t rounds, visits;
    /* Half the overhead ratio's interval: at the last look, and at the one before.
     * Both must be narrow. One look alone would stop just when luck had made the interval small. */
    double half_width, earlier_half_width;
    double round_ns;  /* what one more round of this cell costs */
    double imbalance; /* 1 on the diagonal, more away from it */
    double lopsided;  /* 0 when the value lies in the middle of its interval, 1 at an end */
    bool wanted;      /* the answer */
};

/* The visits that a cell gets in a round. */
int64_t stopping_repeats(double visit_ns, bool doubtful);

/* Whether a cell should have a verdict, and its interval is too wide to count on one. */
bool stopping_is_doubtful(const struct prospect *cell, double precision);

/* Returns how many cells are wanted. */
int64_t stopping_choose(struct prospect *cells, int64_t count, double precision, double left_ns);

/* Wants as many cells as can have their least number of rounds, from the diagonal outward.
 * Failing that, the cheapest one, if a single round of it fits. Returns how many. */
int64_t stopping_coarsen(struct prospect *cells, int64_t count, double left_ns);

#endif
