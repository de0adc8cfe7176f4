/* Which cells changed beyond noise between two sets of launches (doc/decisions.md). */
#ifndef NBC_ANALYSIS_COMPARE_H
#define NBC_ANALYSIS_COMPARE_H

#include "analysis/results.h"

enum change {
    CHANGE_SAME,
    CHANGE_WORSE,
    CHANGE_SLOWER,
    CHANGE_BETTER,
    CHANGE_FASTER,
    CHANGE_UNKNOWN,
    CHANGES
};

struct pair {
    struct result before, after; /* a side that lacks the cell has no launches, and NaN metrics */
    double difference;           /* in the overhead ratio */
    double noise;                /* the difference that would count as a change */
    double slowdown;             /* of communication, for each byte */
    enum change change;
    const char *change_name;
    const char *reason; /* why a cell cannot be compared, or "" */
};

struct comparison {
    LIST(struct pair) pairs;
    int64_t counts[CHANGES];
};

/* Release with free(pairs.at). */
void compare_results(const struct results *before, const struct results *after, bool same_ranks,
                     struct comparison *comparison);

int64_t compare_regressions(const struct comparison *comparison);

#endif
