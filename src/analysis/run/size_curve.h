/* One series as a function of message size: what a user is told, and where it changes. */
#ifndef NBC_ANALYSIS_RUN_SIZE_CURVE_H
#define NBC_ANALYSIS_RUN_SIZE_CURVE_H

#include "analysis/run/results.h"

/* For each size, ascending, the cell that lies nearest the diagonal. Release with free(cells.at).
 */
struct size_curve {
    LIST(const struct result *) cells;
};

struct size_curve size_curve_of(const struct results *results, int64_t series);

/* Two sizes, with no result between them, across which overlap starts or stops. */
struct threshold {
    const struct result *below, *above;
};

/* Finds the next threshold down from the one given; start with a zeroed one. */
bool size_curve_next_threshold(const struct size_curve *curve, struct threshold *threshold);

#endif
